// The live page's talk with the server. Gradio supplies `server` and `trigger`.

const visit = { token: "", picture: "", version: -1, finished: false, sample: null, running: null, heard: 0 };
const question = one("#question");
const SILENCE_MILLISECONDS = 10000;
const UNREACHABLE = "The server did not answer. Check that Fourlens is still running, then try again.";

function say(message, bad = false) {
  const toast = one(".toast");
  toast.hidden = !message;
  toast.classList.toggle("bad", bad);
  one("p", toast).textContent = message;
}

function showView(view) {
  if (view.token !== visit.token) visit.version = -1;
  if (view.version < visit.version) return; // overtaken by a later reply
  if (view.picture !== visit.picture) {
    resetZoom();
    state.chosen = null;
  }
  const { token, picture, version, finished, sample } = view;
  Object.assign(visit, { token, picture, version, finished, sample });
  one("#run").textContent = view.recorded ? "Run live" : "Run";
  showParts(view.parts);
  if (view.unread) readPage();
}

// One at a time: reading takes seconds, and a browser has few connections to spare.
let reading = false;

async function readPage() {
  if (reading) return;
  reading = true;
  await receive(server.command({ action: "read", ...address() }).finally(() => (reading = false)));
}

async function receive(request) {
  const reply = await request.catch(() => null);
  if (!reply) return say(UNREACHABLE, true);
  if (reply.question !== undefined) {
    question.value = reply.question;
    state.chosen = null;
  }
  if (reply.view) showView(reply.view);
  if (reply.refusal || reply.notice) say(reply.refusal || reply.notice, Boolean(reply.refusal));
  return reply;
}

const address = () => ({ token: visit.token, picture: visit.picture });
const send = (action, details = {}) => receive(server.command({ action, ...address(), ...details }));

// Changes go one at a time, so that Run follows the upload, mask or correction made just before it.
let lastChange = Promise.resolve();

function inTurn(work) {
  lastChange = lastChange.then(work).catch((error) => console.error(error));
  return lastChange;
}

function change(action, details) {
  say("");
  return inTurn(() => send(action, details));
}

let modelTimer;

async function watchModel() {
  const reply = await server.model_status({}).catch(() => null);
  if (reply) showParts(reply.parts);
  clearTimeout(modelTimer);
  if (!reply || reply.loading) modelTimer = setTimeout(watchModel, 1000);
}

async function endRun(refusal) {
  await send("view");
  visit.running = null;
  if (refusal) say(refusal, true);
  showParts({ progress: "" });
  watchModel();
}

document.addEventListener("fourlens:feed", ({ detail: update }) => {
  if (!visit.running || update?.ticket !== visit.running) return;
  visit.heard = Date.now();
  if (update.ended) endRun(update.refusal);
  else showParts(update.parts);
});

// A broken stream sends no last word, so after a silence the page asks.
setInterval(async () => {
  if (!visit.running || Date.now() - visit.heard < SILENCE_MILLISECONDS) return;
  visit.heard = Date.now();
  const reply = await send("view");
  if (visit.running && !reply?.view?.running) endRun("The connection was lost, and the run with it.");
}, 2000);

async function download(action) {
  const file = (await change(action))?.file;
  if (!file) return;
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([file.text], { type: file.type }));
  link.download = file.name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60000);
}

Object.assign(actions, {
  run() {
    if (visit.running) return;
    say("");
    const ticket = String(Math.random());
    Object.assign(visit, { running: ticket, heard: Date.now() });
    state.chosen = null;
    const details = {
      ticket,
      question: question.value,
      wikipedia: one("#wikipedia").checked,
      challengers: all("[name=challenger]:checked").map((box) => box.value),
    };
    inTurn(() => trigger("compare", { token: visit.token, ...details }));
    modelTimer = setTimeout(watchModel, 1000); // a question makes a failed load start again
  },
  stop: () => inTurn(() => send("stop", { text: visit.running })),
  send: (button) => change(button.dataset.action),
  async example(button) {
    const reply = await change("example", { text: button.dataset.sample });
    if (reply && !reply.refusal && !reply.view.recorded) actions.run();
    paint();
  },
  save: () => download("save"),
  export: () => download("export"),
  dismiss: () => say(""),
  theme: () => document.body.classList.toggle("dark"), // Gradio's own switch, so that its frame follows
  tab(chosen) {
    for (const tab of all("[role=tab]")) {
      tab.setAttribute("aria-selected", tab === chosen);
      one(`#${tab.getAttribute("aria-controls")}`).hidden = tab !== chosen;
    }
  },
});

question.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  actions.run();
  paint();
});

root.addEventListener("change", ({ target }) => {
  if (!target.matches("[data-cell], #page-number")) return;
  const { value } = target;
  target.defaultValue = value; // no longer being typed: the server's word on it stands
  shownParts.delete(target.closest("[data-part]").dataset.part);
  if (target.dataset.cell) change("correct", { number: Number(target.dataset.cell), text: value });
  else change("turn_page", { number: Math.round(Number(value)) });
});

painters.push(() => {
  const running = Boolean(visit.running);
  root.dataset.state = running ? "running" : visit.finished ? "finished" : visit.token ? "idle" : "opening";
  one("#run").hidden = running;
  one("#stop").hidden = !running;
  for (const button of all("[data-needs-run]")) button.disabled = running || !visit.finished;
  press("[data-sample]", (button) => button.dataset.sample === visit.sample);
});

inTurn(async () => {
  const typed = question.value;
  await send("arrive");
  if (typed) question.value = typed;
});
watchModel();

// The live page's talk with the server. Gradio supplies `server` and `trigger`.

const visit = { token: "", picture: "", version: -1, finished: false, sample: null };
Object.assign(visit, { running: null, heard: 0, toldBusy: false }); // of the comparison under way
const question = one("#question");
const UNREACHABLE = "The server did not answer. Check that Fourlens is still running, then try again.";

function say(message, bad = false) {
  const toast = one(".toast");
  visit.toldBusy = false;
  toast.hidden = !message;
  toast.classList.toggle("bad", bad);
  one("p", toast).textContent = message ?? "";
}

// For a screen reader alone.
const announce = (message) => (one(".announcer").textContent = message);

function showView(view) {
  if (view.token !== visit.token) visit.version = -1;
  if (view.version < visit.version) return; // overtaken by a later reply
  if (view.picture !== visit.picture) {
    resetZoom();
    state.chosen = null;
  }
  const { token, picture, version, finished, sample, deck } = view;
  Object.assign(visit, { token, picture, version, finished, sample, deck });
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
  if (reply.lesson) one("#tab-Lesson").click(); // the file that was opened is one
  if (reply.refusal || reply.notice) say(reply.refusal || reply.notice, Boolean(reply.refusal));
  if (reply.busy) visit.toldBusy = true; // true only until the run ends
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

async function download(action) {
  const file = (await change(action))?.file;
  if (file) saveFile(file);
}

function saveFile(file) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([file.text], { type: file.type }));
  link.download = file.name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60000);
}

Object.assign(actions, {
  async send(button) {
    const { action, number, box } = button.dataset;
    const hadFocus = button === document.activeElement;
    await change(action, { number: Number(number ?? 0), box: box ? boxOf(button) : null });
    const nearby = one("[data-draws=mask]") ?? one("#run");
    if (hadFocus && !root.contains(document.activeElement)) nearby.focus({ preventScroll: true });
  },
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

root.addEventListener("change", ({ target }) => {
  if (!target.matches("[data-cell], #page-number")) return;
  const { value } = target;
  target.defaultValue = value; // no longer being typed: the server's word on it stands
  shownParts.delete(target.closest("[data-part]").dataset.part);
  if (target.dataset.cell) change("correct", { number: Number(target.dataset.cell), text: value });
  else change("turn_page", { number: Math.round(Number(value)) });
});

painters.push(() => press("[data-sample]", (button) => button.dataset.sample === visit.sample));

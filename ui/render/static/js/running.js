// Starting, following and stopping a comparison.

const SILENCE_MILLISECONDS = 10000;
const BROKEN = "The connection broke during the run. What had been written by then is kept.";
const STILL_ANSWERING = "It is still answering. Your question stays in the box: ask it afterwards, or press Stop.";
const RESUMED = "resumed"; // the ticket of a run that began before this page was loaded

let modelTimer;

async function watchModel() {
  const reply = await server.model_status({}).catch(() => null);
  if (reply) showParts(reply.parts);
  clearTimeout(modelTimer);
  if (!reply || reply.loading) modelTimer = setTimeout(watchModel, 1000);
}

function announceAnswers() {
  const said = (card) => all(".answer-text, .no-answer, .judgement > :is(b, button)", card).map((node) => node.textContent.replace(/\s+/g, " ").trim()).join(". ");
  announce(all(".card").map((card) => `${one("h3", card).textContent}: ${said(card)}.`).join(" "));
}

function endRun(message, bad) {
  visit.running = null;
  if (message || visit.toldBusy) say(message, bad);
  showParts({ progress: "" });
  if (visit.finished && !message) announceAnswers();
  watchModel();
}

document.addEventListener("fourlens:feed", async ({ detail: update }) => {
  if (!visit.running || update?.ticket !== visit.running) return;
  visit.heard = Date.now();
  if (!update.ended) return showParts(update.parts);
  if (update.answered && question.value === visit.asked) question.value = ""; // ready for a follow-up
  await send("view");
  endRun(update.refusal || update.notice, Boolean(update.refusal));
  if (update.refusal && visit.manner.what_if) openDialog(editor); // with what was typed
});

// A broken stream sends no last word, so after a silence the page asks, until the server knows how it ended.
let asking = false;

setInterval(async () => {
  const ticket = visit.running;
  if (!ticket || asking || Date.now() - visit.heard < SILENCE_MILLISECONDS) return;
  asking = true;
  const reply = await send("view").finally(() => (asking = false));
  if (!reply || reply.view.running || ticket !== visit.running) return;
  if (ticket === RESUMED) endRun("");
  else endRun(reply.refusal || BROKEN, true);
}, 1000);

function startRun(manner = {}) {
  if (visit.running) {
    say(STILL_ANSWERING);
    visit.toldBusy = true;
    return;
  }
  say("");
  announce("Running.");
  root.toggleAttribute("data-cut-off", false);
  const ticket = String(Math.random());
  Object.assign(visit, { running: ticket, heard: Date.now(), asked: question.value, manner });
  forgetChoices(Boolean(manner.what_if));
  const details = {
    ticket,
    question: question.value,
    challengers: all("[name=challenger]:checked").map((box) => box.value),
    follows: one("#follows").checked,
    ...manner,
  };
  inTurn(() => trigger("compare", { token: visit.token, ...details }));
  modelTimer = setTimeout(watchModel, 1000); // a question makes a failed load start again
}

Object.assign(actions, {
  run: () => startRun(),
  stop: () => inTurn(stopRun),
});

// With the network cut the page stops waiting at once, and tells the server when it can.
async function stopRun() {
  const ticket = visit.running ?? "";
  if (await send("stop", { text: ticket })) return;
  endRun(UNREACHABLE, true);
  root.toggleAttribute("data-cut-off", true);
  for (const working of all(".card[data-outcome=''] .no-answer")) working.textContent = "Stopped: no connection";
  shownParts.delete("answers");
  const retry = async () => {
    const reply = await server.command({ action: "stop", ...address(), text: ticket }).catch(() => null);
    if (!reply?.view || reply.view.running) return setTimeout(() => visit.running || retry(), 2000);
    root.toggleAttribute("data-cut-off", false);
    say("");
    receive(Promise.resolve(reply));
  };
  retry();
}

one("#wikipedia").addEventListener("change", ({ target }) => change("wikipedia", { number: Number(target.checked) }));

// Run and Stop share a place, so a held key would undo its own work.
for (const button of all("#run, #stop")) {
  button.addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && event.preventDefault());
}

question.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  actions.run();
  paint();
});

painters.push(() => {
  const running = Boolean(visit.running);
  const [shown, gone] = running ? [one("#stop"), one("#run")] : [one("#run"), one("#stop")];
  shown.hidden = false;
  if (document.activeElement === gone) shown.focus({ preventScroll: true });
  gone.hidden = true;
  for (const button of all("[data-needs-run], .turn, .forks button")) button.disabled = running || !visit.finished;
  root.dataset.state = running ? "running" : visit.finished ? "finished" : visit.token ? "idle" : "opening";
});

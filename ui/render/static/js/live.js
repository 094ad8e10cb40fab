// The live page's talk with the server. Gradio supplies `server` and `trigger`.

const visit = { token: "", picture: "", version: -1, finished: false };
Object.assign(visit, { running: null, heard: 0, toldBusy: false }); // of the comparison under way
const question = one("#question");
const UNREACHABLE = "The server did not answer. Check that Fourlens is still running, then try again.";

const toast = one(".toast");
let toastTimer;

// A notice leaves when there has been time to read it, unless the pointer is on it.
function say(message, bad = false) {
  const leave = () => (toast.matches(":hover") ? say(message, bad) : say(""));
  clearTimeout(toastTimer);
  if (message) toastTimer = setTimeout(leave, (bad ? 8000 : 4000) + 50 * message.length);
  visit.toldBusy = false;
  toast.hidden = !message;
  toast.classList.toggle("bad", bad);
  one("p", toast).textContent = message ?? "";
}

// For a screen reader alone.
const announce = (message) => (one(".announcer").textContent = message);

let pictures = new Map(); // the markup of each page's image, by id: the server sends it once

function showView(view) {
  if (view.token !== visit.token) visit.version = -1;
  if (view.version < visit.version) return; // overtaken by a later reply
  const before = pictures;
  pictures = new Map(view.pictures.map(([id, markup]) => [id, markup ?? before.get(id)]));
  if ([...before.keys()].some((id) => !pictures.has(id))) {
    resetZoom();
    state.chosen = null;
  }
  const { token, picture, page, version, finished, deck, unread } = view;
  const parts = picture === visit.picture ? view.parts : { picture: [...pictures.values()].join(""), ...view.parts };
  Object.assign(visit, { token, picture, page, version, finished, deck, unread });
  one("#wikipedia").checked = view.wikipedia;
  showParts(parts);
  readPages();
}

// One at a time: reading takes seconds, and a browser has few connections to spare.
let reading = false;

async function readPages() {
  if (reading) return;
  reading = true;
  while (visit.unread && (await send("read")));
  reading = false;
}

async function receive(request) {
  const reply = await request.catch(() => null);
  if (!reply) return say(UNREACHABLE, true);
  if (reply.question !== undefined) {
    question.value = reply.question;
    state.chosen = null;
  }
  if (reply.page) leafing.open = String(reply.page);
  if (reply.view) showView(reply.view);
  if (reply.lesson) openTab("Lesson"); // the file that was opened is one
  if (reply.panel) showParts({ lesson: reply.panel });
  if (reply.file) (reply.print ? printHandout : saveFile)(reply.file);
  if (reply.refusal || reply.notice) say(reply.refusal || reply.notice, Boolean(reply.refusal));
  if (reply.busy) visit.toldBusy = true; // true only until the run ends
  return reply;
}

const address = () => ({ token: visit.token, picture: visit.picture });
const send = (action, details = {}) => receive(server.command({ action, ...address(), ...details }));

// Changes go one at a time, so that Run follows the upload, mask or correction made just before it.
const ON_A_PAGE = new Set(["mask", "focus", "rotate", "remove_image"]);
let lastChange = Promise.resolve();

function inTurn(work) {
  lastChange = lastChange.then(work).catch((error) => console.error(error));
  return lastChange;
}

// It is about the page that is open now, whichever is by the time that it goes.
function change(action, details) {
  say("");
  const page = Number(leafing.shown ?? 0);
  const onPage = ON_A_PAGE.has(action) ? { page } : {};
  return inTurn(() => send(action, { ...onPage, ...details }));
}

function openTab(name) {
  root.dataset.tab = name;
  for (const panel of all("[data-panel]")) panel.hidden = panel.dataset.panel !== name;
  for (const tab of all("button[data-tab]")) tab.ariaCurrent = tab.dataset.tab === name ? "page" : null;
  if (name === "Lesson") inTurn(() => tellLesson("view"));
}

function openDialog(dialog) {
  dialog.returnValue = "";
  dialog.showModal();
}

function saveFile(file) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([file.text], { type: file.type }));
  link.download = file.name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60000);
}

const paster = one(".paster");

paster.addEventListener("close", async () => {
  if (!paster.returnValue) return;
  const [asked, answer] = [one("input", paster), one("textarea", paster)];
  const reply = await change("paste", { question: asked.value, text: answer.value });
  if (reply && !reply.refusal) answer.value = "";
});

Object.assign(actions, {
  async send(button) {
    const { action, number, box, page } = button.dataset;
    const hadFocus = button === document.activeElement;
    await change(action, { number: Number(number ?? 0), box: box ? boxOf(button) : null, ...(page && { page }) });
    const nearby = one(".sheet") ? pageMenu : one("#run");
    if (hadFocus && !root.contains(document.activeElement)) nearby.focus({ preventScroll: true });
  },
  async example(button) {
    button.closest("dialog")?.close();
    const reply = await change("example", { text: button.dataset.sample });
    if (reply?.question) actions.run(); // it has no recording
    one(".top").scrollIntoView({ block: "nearest" });
    paint();
  },
  suggested(button) {
    question.value = button.textContent.trim();
    actions.run();
  },
  paste() {
    one("input", paster).value = question.value.trim() || (visit.finished ? all(".question").at(-1).textContent : "");
    openDialog(paster);
  },
  openDialog: (button) => openDialog(one(`dialog.${button.dataset.dialog}`)),
  closeDialog: (button) => button.closest("dialog").close(""),
  dismiss: () => say(""),
  theme: () => document.body.classList.toggle("dark"), // Gradio's own switch, so that its frame follows
  tab: (button) => openTab(button.dataset.tab),
});

root.addEventListener("change", ({ target }) => {
  if (!target.matches("[data-cell]")) return;
  const { value } = target;
  target.defaultValue = value; // no longer being typed: the server's word on it stands
  shownParts.delete(target.closest("[data-part]").dataset.part);
  change("correct", { page: target.closest(".panel").dataset.page, number: Number(target.dataset.cell), text: value });
});

// A page opens at once. Its tools and its reading follow from the server.
let turning = false;

painters.push(() => {
  const number = Number(leafing.shown ?? visit.page);
  if (turning || !visit.token || number === visit.page || state.modes.has("presenting")) return;
  turning = true;
  inTurn(async () => {
    const reply = await send("turn_page", { number: Number(leafing.shown ?? visit.page) });
    if (!reply || reply.refusal) visit.page = Number(leafing.shown); // or it would ask for ever
    turning = false;
    paint();
  });
});

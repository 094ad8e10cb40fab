// Presenter mode: the question, each trace a step at a time ending with its answer, and then the verdicts.
// A deck does that for each of its scenes, and adds asides: a prompt to guess, notes, the score.

const show = {
  at: 0,
  part: 0, // of a slide that is too long for one screen
  parts: 1,
  revealed: new Map(), // the slide at which each column's answer came out
  settledAt: Infinity, // the slide at which the verdicts did
  tabbed: false, // the focus was put on a button by the keyboard, and not left there by a click
  opener: null, // the button that gets the focus back
};

function slides() {
  if (!one(".trace")) return [{ kind: "board" }];
  const ofTrace = (trace) => [...stepsToShow(trace).map((step) => ({ trace, step })), { trace }];
  const notes = one(".aside[data-on=notes]") ? [{ kind: "notes" }] : [];
  return [...questionSlides(), ...all(".trace").flatMap(ofTrace), { kind: "verdicts" }, ...notes];
}

// To guess, the room has to see every page that was asked about. A what-if's pages it has seen already.
function questionSlides() {
  const leaves = all(".leaf");
  const asked = leaves.filter((leaf) => one(".focus", leaf));
  const pages = (asked.length ? asked : leaves).map((leaf) => leaf.dataset.page);
  return (pages.length ? pages : [null]).slice(0, one(".what-if") ? 1 : Infinity).map((page) => ({ kind: "question", page }));
}

// The room has just seen the steps that a what-if keeps, so it starts at the edit.
function stepsToShow(trace) {
  const steps = all("[data-slide]", trace);
  return steps.slice(one(".what-if") ? Math.max(steps.findIndex((step) => one(".edited", step)), 0) : 0);
}

function currentSlide() {
  return state.modes.has("presenting") ? slides()[show.at] : undefined;
}

function reveal({ dataset: { column } }) {
  if (!show.revealed.has(column)) show.revealed.set(column, show.at);
}

function settle() {
  show.settledAt = Math.min(show.settledAt, show.at);
}

// Going back hides whatever came out after that slide. Going back from the first hides everything.
function goTo(index, part = 0) {
  for (const [column, at] of show.revealed) if (at > index) show.revealed.delete(column);
  if (show.settledAt > index) show.settledAt = Infinity;
  const kinds = slides().map(({ kind }) => kind);
  Object.assign(show, { at: Math.min(Math.max(index, 0), kinds.length - 1), part });
  state.chosen = null;
  const { trace, step, kind, page } = slides()[show.at];
  if (page) leafing.open = page;
  if (trace && !step) reveal(trace);
  if (kind === "verdicts" || kind === "notes") show.settledAt = Math.min(show.settledAt, kinds.indexOf("verdicts"));
}

function turnTo(scene, fromItsEnd = false) {
  if (!deck.scenes[scene]) return;
  showScene(scene);
  goTo(-1);
  if (fromItsEnd) goTo(Infinity, Infinity);
}

function startShow(loaded, opener, scene = 0) {
  closeDeck();
  Object.assign(deck, loaded);
  state.modes.add("presenting").delete("enlarged");
  Object.assign(show, { tabbed: false, opener });
  turnTo(scene);
  goTo(-1);
  paint();
  one("[data-do=forward]").focus();
}

function jumpTo(column) {
  const first = slides().findIndex(({ trace }) => trace?.dataset.column === String(column));
  if (first >= 0) goTo(first);
}

Object.assign(actions, {
  present: (button) => startShow(ownDeck(), button, Number(button.dataset.scene ?? 0)),
  leave() {
    state.modes.delete("presenting");
    closeDeck();
    paint();
    (show.opener.closest(".dropdown")?.firstElementChild ?? show.opener).focus();
  },
  forward() {
    if (show.part < show.parts - 1) show.part += 1;
    else if (show.at < slides().length - 1) goTo(show.at + 1);
    else turnTo(deck.at + 1);
  },
  back() {
    const hidesSomething = show.revealed.size || show.settledAt < Infinity;
    if (show.part > 0) show.part -= 1;
    else if (show.at > 0 || hidesSomething) goTo(show.at - 1, Infinity);
    else turnTo(deck.at - 1, true);
  },
  nextScene: () => turnTo(deck.at + 1),
  previousScene: () => turnTo(deck.at - 1),
  verdicts: () => goTo(slides().findIndex(({ kind }) => kind === "verdicts")),
  reveal: (button) => reveal(button.closest(".card")),
  revealAll: settle,
});

// A clicker sends PageDown and PageUp, or arrows.
const PRESENTER_KEYS = {
  ArrowRight: actions.forward,
  ArrowDown: actions.forward,
  PageDown: actions.forward,
  ArrowLeft: actions.back,
  ArrowUp: actions.back,
  PageUp: actions.back,
  Home: () => goTo(-1),
  End: () => goTo(Infinity),
  r: actions.revealAll,
  a: actions.verdicts,
  n: actions.nextScene,
  p: actions.previousScene,
  Escape: actions.leave,
};

document.addEventListener("keydown", (event) => {
  if (!state.modes.has("presenting") || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "Tab") show.tabbed = true;
  let act = PRESENTER_KEYS[event.key] ?? PRESENTER_KEYS[event.key.toLowerCase()];
  if (/^[1-9]$/.test(event.key)) act = () => jumpTo(event.key - 1);
  const pressesButton = show.tabbed && event.target.closest("button, summary");
  if (event.key === " " && !pressesButton) act = event.shiftKey ? actions.back : actions.forward;
  if (!act) return;
  event.preventDefault();
  act();
  paint();
});

root.addEventListener("pointerdown", () => (show.tabbed = false));

// Gives the text the largest of these sizes at which it fits its box, or else the last.
function shrinkToFit(box, sizes) {
  for (const size of sizes) {
    box.style.setProperty("--fit", size);
    if (box.scrollWidth <= box.clientWidth + 1 && box.scrollHeight <= box.clientHeight + 1) return;
  }
}

// What still does not fit flows into further columns, out of sight to the right. Each is a part.
function fitSlide(kind) {
  if (kind !== "board") shrinkToFit(one(".question"), [1, 0.8, 0.65, 0.5, 0.4, 0.33, 0.25]);
  const panel = one(".traces");
  const larger = kind === "verdicts" || kind === "board" ? [1.45, 1.3, 1.15] : [];
  shrinkToFit(panel, [...larger, 1, 0.9, 0.8, 0.7]);
  const { width } = panel.getBoundingClientRect();
  show.parts = width ? Math.round(panel.scrollWidth / width) : 1;
  show.part = Math.min(show.part, show.parts - 1);
  panel.scrollLeft = show.part * width;
}

painters.push(() => {
  const slide = currentSlide();
  if (!slide) return;
  const { trace, step, kind = "trace" } = slide;
  const steps = trace ? all(".step", trace).map((node) => node.dataset.key) : [];
  const reached = step ? steps.slice(0, steps.indexOf(step.dataset.key) + 1) : steps;
  const settled = show.settledAt <= show.at;
  one(".viewer").dataset.showing = kind;
  mark(".viewer", "data-settled", () => settled);
  mark(".viewer", "data-deck", () => deck.scenes.length);
  mark(".box", "data-reached", (box) => reached.includes(box.dataset.key));
  mark(".step", "data-now", (node) => node === step);
  mark(".ending", "data-now", (node) => kind === "verdicts" || (!step && trace?.contains(node)));
  mark(".trace", "data-now", (node) => kind === "verdicts" || node === trace);
  mark(".aside", "data-now", (aside) => aside.dataset.on === kind);
  mark(".card", "data-now", (card) => card.dataset.column === trace?.dataset.column);
  mark(".card", "data-revealed", (card) => settled || show.revealed.has(card.dataset.column));
  fitSlide(kind);
  const part = show.parts > 1 ? `, part ${show.part + 1} of ${show.parts}` : "";
  one(".position").textContent = kind === "board" ? part.slice(2) : `${show.at + 1} / ${slides().length}${part}`;
});

addEventListener("resize", () => currentSlide() && paint());
root.addEventListener("toggle", () => currentSlide() && paint(), true); // an opened prompt makes a slide longer

paint();

// Presenter mode: the question, each trace a step at a time ending with its answer, and then the verdicts.

const show = {
  at: 0,
  part: 0, // of a slide that is too long for one screen
  parts: 1,
  revealed: new Map(), // the slide at which each column's answer came out
  settledAt: Infinity, // the slide at which the verdicts did
  tabbed: false, // the focus was put on a button by the keyboard, and not left there by a click
};

function slides() {
  const ofTrace = (trace) => [...all("[data-slide]", trace).map((step) => ({ trace, step })), { trace }];
  return [{ kind: "question" }, ...all(".trace").flatMap(ofTrace), { kind: "verdicts" }];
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
  const deck = slides();
  Object.assign(show, { at: Math.min(Math.max(index, 0), deck.length - 1), part });
  state.chosen = null;
  const { trace, step, kind } = deck[show.at];
  if (trace && !step) reveal(trace);
  if (kind === "verdicts") settle();
}

function jumpTo(column) {
  const first = slides().findIndex(({ trace }) => trace?.dataset.column === String(column));
  if (first >= 0) goTo(first);
}

Object.assign(actions, {
  present() {
    state.modes.add("presenting").delete("enlarged");
    show.tabbed = false;
    goTo(-1);
    paint();
    one("[data-do=forward]").focus();
  },
  leave() {
    state.modes.delete("presenting");
    paint();
    one("[data-do=present]").focus();
  },
  forward() {
    if (show.part < show.parts - 1) show.part += 1;
    else if (show.at < slides().length - 1) goTo(show.at + 1);
  },
  back() {
    if (show.part > 0) show.part -= 1;
    else goTo(show.at - 1, Infinity);
  },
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
  R: actions.revealAll,
  Escape: actions.leave,
};

document.addEventListener("keydown", (event) => {
  if (!state.modes.has("presenting") || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "Tab") show.tabbed = true;
  let act = PRESENTER_KEYS[event.key];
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
    box.toggleAttribute("data-shrunk", size < 1);
    if (box.scrollWidth <= box.clientWidth + 1 && box.scrollHeight <= box.clientHeight + 1) return;
  }
}

// What still does not fit flows into further columns, out of sight to the right. Each is a part.
function fitSlide(kind) {
  shrinkToFit(one(".question"), [1, 0.8, 0.65, 0.5, 0.4, 0.33, 0.25]);
  const panel = one(".traces");
  const larger = kind === "verdicts" ? [1.45, 1.3, 1.15] : [];
  shrinkToFit(panel, [...larger, 1, 0.99, 0.9, 0.8, 0.7]); // 0.99 only drops the thumbnail
  const { width } = panel.getBoundingClientRect();
  show.parts = width ? Math.round(panel.scrollWidth / width) : 1;
  show.part = Math.min(show.part, show.parts - 1);
  panel.scrollLeft = show.part * width;
}

// Only the thumbnail of one small box shows more than the zoomed image beside it.
function isCloseUp(thumbnail) {
  const [rect, ...others] = all("rect", thumbnail);
  const [width, height] = sheetSize(one(".sheet"));
  return !others.length && rect.width.baseVal.value < width / 8 && rect.height.baseVal.value < height / 8;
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
  mark(".box", "data-reached", (box) => reached.includes(box.dataset.key));
  mark(".step", "data-now", (node) => node === step);
  mark(".ending", "data-now", (node) => kind === "verdicts" || (!step && trace?.contains(node)));
  mark(".trace", "data-now", (node) => kind === "verdicts" || node === trace);
  mark(".card", "data-now", (card) => card.dataset.column === trace?.dataset.column);
  mark(".card", "data-revealed", (card) => settled || show.revealed.has(card.dataset.column));
  mark("[data-now] > .observation .thumbnail", "data-close-up", isCloseUp);
  fitSlide(kind);
  const part = show.parts > 1 ? `, part ${show.part + 1} of ${show.parts}` : "";
  one(".position").textContent = `${show.at + 1} / ${slides().length}${part}`;
});

addEventListener("resize", () => currentSlide() && paint());
root.addEventListener("toggle", () => currentSlide() && paint(), true); // an opened prompt makes a slide longer

paint();

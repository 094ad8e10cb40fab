// Presenter mode: the question, then each trace a step at a time, ending with its answer.

const show = { at: 0, revealed: new Set() };

function slides() {
  const ofTrace = (trace) => [...all("[data-slide]", trace).map((step) => ({ trace, step })), { trace }];
  return [{}, ...all(".trace").flatMap(ofTrace)];
}

function currentSlide() {
  return state.modes.has("presenting") ? slides()[show.at] : undefined;
}

function goTo(index) {
  const deck = slides();
  show.at = Math.min(Math.max(index, 0), deck.length - 1);
  state.chosen = null;
  const { trace, step } = deck[show.at];
  if (trace && !step) show.revealed.add(trace.dataset.column);
  one(".traces").scrollTop = 0;
}

function jumpTo(column) {
  const first = slides().findIndex(({ trace }) => trace?.dataset.column === String(column));
  if (first >= 0) goTo(first);
}

Object.assign(actions, {
  present() {
    state.modes.add("presenting").delete("enlarged");
    show.revealed.clear();
    goTo(0);
    paint();
    one("[data-do=forward]").focus();
  },
  leave() {
    state.modes.delete("presenting");
    paint();
    one("[data-do=present]").focus();
  },
  forward: () => goTo(show.at + 1),
  back: () => goTo(show.at - 1),
  reveal: (button) => show.revealed.add(button.closest(".card").dataset.column),
  revealAll: () => all(".card").forEach((card) => show.revealed.add(card.dataset.column)),
});

// A clicker sends PageDown and PageUp, or arrows.
const PRESENTER_KEYS = {
  ArrowRight: actions.forward,
  ArrowDown: actions.forward,
  PageDown: actions.forward,
  ArrowLeft: actions.back,
  ArrowUp: actions.back,
  PageUp: actions.back,
  Home: () => goTo(0),
  End: () => goTo(Infinity),
  r: actions.revealAll,
  R: actions.revealAll,
  Escape: actions.leave,
};

document.addEventListener("keydown", (event) => {
  if (!state.modes.has("presenting") || event.ctrlKey || event.metaKey || event.altKey) return;
  let act = PRESENTER_KEYS[event.key];
  if (/^[1-9]$/.test(event.key)) act = () => jumpTo(event.key - 1);
  if (event.key === " " && !event.target.closest("button, summary")) act = actions.forward;
  if (!act) return;
  event.preventDefault();
  act();
  paint();
});

painters.push(() => {
  const slide = currentSlide();
  if (!slide) return;
  const { trace, step } = slide;
  const steps = trace ? all(".step", trace).map((node) => node.dataset.key) : [];
  const reached = step ? steps.slice(0, steps.indexOf(step.dataset.key) + 1) : steps;
  mark(".box", "data-reached", (box) => reached.includes(box.dataset.key));
  mark(".step", "data-now", (node) => node === step);
  mark(".ending", "data-now", (node) => !step && trace?.contains(node));
  mark("[data-column]", "data-now", (node) => node.dataset.column === trace?.dataset.column);
  mark(".card", "data-revealed", (card) => show.revealed.has(card.dataset.column));
  mark(".run-head", "data-revealed", () => show.revealed.size === all(".card").length);
  one(".position").textContent = `${show.at + 1} / ${slides().length}`;
});

paint();

// One turn of a thread is shown at a time, or one of its what-ifs. An export carries each in a template.

let turnShown;

function forgetChoices(isFork) {
  Object.assign(state, { chosen: null, pointed: null, boxes: isFork ? "edited" : "react" });
}

actions.showTurn = (button) => {
  const { turn, fork = "0" } = button.dataset;
  const amongForks = button.closest(".forks");
  for (const held of all(`template[data-turn="${turn}"][data-fork="${fork}"]`)) {
    one(`[data-part="${held.dataset.holds}"]`).replaceChildren(held.content.cloneNode(true));
  }
  forgetChoices(fork !== "0");
  if (amongForks) one(".forks [aria-pressed=true]").focus();
};

painters.push(() => {
  const turn = one(".question")?.dataset.turn;
  press(".turn", (button) => button.dataset.turn === turn);
  if (turn !== turnShown) keepInSight(one(".turn[aria-pressed=true]"));
  turnShown = turn;
});

// One page of a case is open at a time. A step or a number that is chosen opens the page of its box.

const leafing = { open: null, shown: null }; // the page that was asked for, and the one in sight
const followed = { key: null, boxes: "" };

const keyInHand = () => state.chosen ?? currentSlide()?.step?.dataset.key;

function openOneOf(leaves) {
  const numbers = leaves.map((leaf) => leaf.dataset.page);
  if (numbers.length && !numbers.includes(leafing.open)) leafing.open = numbers[0];
}

function followKey(key, leaves) {
  if (key !== followed.key) openOneOf(leaves.filter((leaf) => all("[data-lit-by]", leaf).some((node) => litBy(node, key))));
  followed.key = key;
}

// A turn opens on a page that it used, but never under the hands of someone who is working on another.
function followTurn(leaves) {
  if (state.modes.has("presenting")) return;
  const used = leaves.filter((leaf) => one(".box", leaf));
  const boxes = [one(".question")?.textContent, ...used.map((leaf) => leaf.dataset.page)].join();
  const isBusy = state.modes.has("drawing") || document.activeElement?.matches("[data-cell]");
  if (boxes !== followed.boxes && !isBusy) openOneOf(used);
  followed.boxes = boxes;
}

actions.openPage = (button) => (leafing.open = button.dataset.opens);

// Before the step's own handler, so that of a step's several close-ups the one that was clicked wins.
root.addEventListener("click", ({ target }) => target.closest(".close-up") && actions.openPage(target.closest(".close-up")));

painters.push(() => {
  const leaves = all(".leaf");
  followTurn(leaves);
  followKey(keyInHand(), leaves);
  const sheet = leaves.find((leaf) => leaf.dataset.page === leafing.open) ?? leaves[0];
  const number = sheet?.dataset.page;
  for (const leaf of leaves) leaf.classList.toggle("sheet", leaf === sheet);
  press("button[data-opens]", (button) => button.dataset.opens === number);
  mark(".panel", "data-elsewhere", (panel) => sheet && panel.dataset.page !== number);
  if (number === leafing.shown) return;
  leafing.shown = number;
  resetZoom();
  for (const leaf of leaves) leaf.setAttribute("viewBox", [0, 0, ...sheetSize(leaf)].join(" "));
  keepInSight(one(".page-rail [aria-pressed=true]"));
});

// Drawing a box on the image, by pointer or by keys, to mask it or to ask about it.

const drawing = { action: null, start: null, box: null }; // `box` is the one that the keys steer
const FIRST_BOX = [0.4, 0.46, 0.6, 0.54];
const KEY_STEP = 0.01;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

const pageMenu = one(".stage-bar summary"); // it has the focus while the keys steer a box

const clamp = (value, least, most) => Math.min(most, Math.max(least, value));

function setDrawing(action, box = null) {
  Object.assign(drawing, { action, start: null, box });
  state.modes[action ? "add" : "delete"]("drawing");
  state.chosen = null;
  outline(box);
  paint();
}

function finishDrawing(box) {
  const { action } = drawing;
  change(action, { box });
  setDrawing(null);
  if (action === "focus") question.focus({ preventScroll: true });
}

function fractionAt({ clientX, clientY }) {
  const sheet = one(".sheet");
  const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(sheet.getScreenCTM().inverse());
  const [width, height] = sheetSize(sheet);
  return [x / width, y / height].map((value) => clamp(value, 0, 1));
}

function draggedBox(event) {
  const [[x1, y1], [x2, y2]] = [drawing.start, fractionAt(event)];
  return [Math.min(x1, x2), Math.min(y1, y2), Math.max(x1, x2), Math.max(y1, y2)];
}

root.addEventListener("pointerdown", (event) => {
  if (!drawing.action || !event.target.closest(".sheet")) return;
  event.preventDefault();
  one(".sheet").setPointerCapture(event.pointerId);
  drawing.start = fractionAt(event);
});

root.addEventListener("pointermove", (event) => drawing.start && outline(draggedBox(event)));
root.addEventListener("pointercancel", () => drawing.start && setDrawing(drawing.action));
root.addEventListener("pointerup", (event) => drawing.start && finishDrawing(draggedBox(event)));

function steered([left, top, right, bottom], [across, down], resizing) {
  const [x, y] = [across * KEY_STEP, down * KEY_STEP];
  if (resizing) return [left, top, clamp(right + x, left + KEY_STEP, 1), clamp(bottom + y, top + KEY_STEP, 1)];
  const [dx, dy] = [clamp(x, -left, 1 - right), clamp(y, -top, 1 - bottom)];
  return [left + dx, top + dy, right + dx, bottom + dy].map((edge) => clamp(edge, 0, 1));
}

function maskWords(field) {
  change("mask_words", { text: field.value });
  field.value = "";
  pageMenu.focus();
  setDrawing(null);
}

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (!drawing.action) return;
  if (key === "Escape") return setDrawing(null);
  const steers = !target.matches("input, textarea");
  if (key === "Enter" && target.id === "mask-words") maskWords(target);
  else if (key === "Enter" && drawing.box && target === pageMenu) finishDrawing(drawing.box);
  else if (ARROWS[key] && steers) {
    outline((drawing.box = steered(drawing.box ?? FIRST_BOX, ARROWS[key], event.shiftKey)));
    const [left, top, right, bottom] = drawing.box.map((edge) => Math.round(100 * edge));
    announce(`${left} to ${right}% across, ${top} to ${bottom}% down`);
  } else return;
  event.preventDefault();
});

actions.draw = (button) => {
  const action = drawing.action === button.dataset.draws ? null : button.dataset.draws;
  setDrawing(action, action && pageMenu.matches(":focus-visible") ? FIRST_BOX : null);
  if (action) one(".sheet").scrollIntoView({ block: "nearest" });
};

painters.push(() => press("[data-draws]", (button) => button.dataset.draws === drawing.action));

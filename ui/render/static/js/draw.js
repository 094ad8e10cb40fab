// Dragging a box on the image, to mask it or to ask about it.

const drawing = { action: null, start: null };

function setDrawing(action) {
  Object.assign(drawing, { action, start: null });
  state.modes[action ? "add" : "delete"]("drawing");
  state.chosen = null;
  outline(null);
  paint();
}

function fractionAt({ clientX, clientY }) {
  const sheet = one(".sheet");
  const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(sheet.getScreenCTM().inverse());
  const [width, height] = sheetSize(sheet);
  return [x / width, y / height].map((value) => Math.min(1, Math.max(0, value)));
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

root.addEventListener("pointerup", (event) => {
  if (!drawing.start) return;
  const { action } = drawing;
  change(action, { box: draggedBox(event) });
  setDrawing(null);
  if (action === "focus") question.focus({ preventScroll: true });
});

document.addEventListener("keydown", (event) => event.key === "Escape" && drawing.action && setDrawing(null));

actions.draw = ({ dataset: { draws } }) => setDrawing(drawing.action === draws ? null : draws);
actions.mask = (button) => change("mask", { box: boxOf(button) });

painters.push(() => press("[data-draws]", (button) => button.dataset.draws === drawing.action));

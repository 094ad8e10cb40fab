// Moves the image's viewBox to a set of boxes, and keeps the numbered pins one size on screen.

const ZOOM_MILLISECONDS = 380;
const SMALLEST_VIEW = 0.5; // of the image's width: enough to see a cell's neighbours
const MARGIN = 0.1;
const zoom = { now: null, goal: "", frame: 0 }; // `now` is [x, y, width, height], or null for the whole image

const sheetSize = (sheet) => [Number(sheet.dataset.width), Number(sheet.dataset.height)];

// The data-view of a rectangle's group takes in its cells' row labels and column headings, in fractions.
// The view has the shape of the place in which it is shown, so that it fills that.
function viewAround(rects, sheet) {
  const [[width, height], place] = [sheetSize(sheet), sheet.getBoundingClientRect()];
  const boxes = rects.map((rect) => rect.closest("[data-view]").dataset.view.split(" ").map(Number));
  const [left, top] = [0, 1].map((side) => Math.min(...boxes.map((box) => box[side])));
  const [right, bottom] = [2, 3].map((side) => Math.max(...boxes.map((box) => box[side])));
  const shape = place.width / place.height || width / height;
  const across = Math.max(SMALLEST_VIEW * width, (MARGIN + right - left) * width, (MARGIN + bottom - top) * height * shape);
  const [w, h] = [Math.min(across, width), Math.min(across / shape, height)];
  const start = (middle, length, whole) => Math.min(Math.max(middle * whole - length / 2, 0), whole - length);
  return [start((left + right) / 2, w, width), start((top + bottom) / 2, h, height), w, h];
}

function drawView() {
  const sheet = one(".sheet");
  if (!sheet) return;
  const view = zoom.now ?? [0, 0, ...sheetSize(sheet)];
  sheet.setAttribute("viewBox", view.join(" "));
  const { width, height } = sheet.getBoundingClientRect();
  if (width && height) sheet.style.setProperty("--unit", Math.max(view[2] / width, view[3] / height));
}

function zoomTo(rects) {
  const sheet = one(".sheet");
  if (!sheet) return;
  const whole = [0, 0, ...sheetSize(sheet)];
  const goal = rects.length ? viewAround(rects, sheet) : whole;
  one(".stage").toggleAttribute("data-zoomed", goal[2] * goal[3] < 0.99 * whole[2] * whole[3]);
  drawView();
  if (String(goal) === zoom.goal) return;
  zoom.goal = String(goal);
  const from = zoom.now ?? whole;
  const began = performance.now();
  const instant = matchMedia("(prefers-reduced-motion: reduce)").matches;
  const move = () => {
    const progress = instant ? 1 : Math.min(1, (performance.now() - began) / ZOOM_MILLISECONDS);
    const eased = 1 - (1 - progress) ** 3;
    zoom.now = from.map((value, index) => value + (goal[index] - value) * eased);
    drawView();
    if (progress < 1) zoom.frame = requestAnimationFrame(move);
  };
  cancelAnimationFrame(zoom.frame);
  move();
}

function resetZoom() {
  cancelAnimationFrame(zoom.frame);
  Object.assign(zoom, { now: null, goal: "" });
}

if (one(".stage")) new ResizeObserver(drawView).observe(one(".stage"));
addEventListener("beforeprint", () => {
  resetZoom();
  drawView();
  one(".readings")?.toggleAttribute("open", true);
});
addEventListener("afterprint", paint);

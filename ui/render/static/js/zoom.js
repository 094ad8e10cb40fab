// Moves the image's viewBox to a set of boxes, and keeps the numbered pins one size on screen.

const ZOOM_MILLISECONDS = 380;
const SMALLEST_VIEW = 0.42; // of the image's width: enough to see a cell's neighbours
const zoom = { now: null, goal: "", frame: 0 }; // `now` is [x, y, width, height], or null for the whole image

const sheetSize = (sheet) => [Number(sheet.dataset.width), Number(sheet.dataset.height)];

function viewAround(rects, [width, height]) {
  const boxes = rects.map(({ x, y, width, height }) => [x, y, width, height].map((side) => side.baseVal.value));
  const left = Math.min(...boxes.map(([x]) => x));
  const top = Math.min(...boxes.map(([, y]) => y));
  const right = Math.max(...boxes.map(([x, , w]) => x + w));
  const bottom = Math.max(...boxes.map(([, y, , h]) => y + h));
  const needed = 0.2 + Math.max((right - left) / width, (bottom - top) / height);
  const share = Math.min(1, Math.max(SMALLEST_VIEW, needed));
  const start = (middle, whole) => Math.min(Math.max(middle - (whole * share) / 2, 0), whole * (1 - share));
  return [start((left + right) / 2, width), start((top + bottom) / 2, height), width * share, height * share];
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
  const goal = rects.length ? viewAround(rects, sheetSize(sheet)) : whole;
  one(".stage").toggleAttribute("data-zoomed", goal[2] < whole[2]);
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
});
addEventListener("afterprint", paint);

// Steps, boxes and numbers light each other, through the keys described in pieces.html.

const litBy = (node, key) => Boolean(key) && node.dataset.litBy.split(" ").includes(key);

function choose(target) {
  const { key } = target.dataset;
  state.chosen = state.chosen === key ? null : key;
  state.boxes = target.closest(".trace:has(.boxed)")?.dataset.boxes ?? state.boxes;
  paint();
  if (!state.chosen || state.modes.has("presenting")) return;
  const partner = target.matches(".box") ? one(`.step[data-key="${key}"]`) : target.matches("button") && one(".stage");
  if (partner) partner.scrollIntoView({ block: "nearest" });
}

// Outlines a box given as fractions: a value in a table, a suggested mask, a box being drawn.
function outline(box, pointer = one(".sheet .pointer")) {
  const sheet = one(".sheet");
  if (!sheet) return;
  const [width, height] = sheetSize(sheet);
  const [left, top, right, bottom] = box ?? [0, 0, 0, 0];
  const sides = { x: left * width, y: top * height, width: (right - left) * width, height: (bottom - top) * height };
  for (const [name, value] of Object.entries(sides)) pointer.setAttribute(name, Math.max(0, value));
}

// A value that was measured from a mark shows its axis too.
function outlineAxis(reading) {
  one(".pointer.axis")?.remove();
  if (!reading || !one(".sheet")) return;
  const pointer = one(".sheet").appendChild(one(".sheet .pointer").cloneNode());
  pointer.classList.add("axis");
  outline(reading.dataset.axis.split(" ").map(Number), pointer);
}

const boxOf = (node) => node?.dataset.box.split(" ").map(Number);

// The image may have scrolled away by the time the table is in view, so a value shows its own pixels.
function magnify(reading) {
  const loupe = one(".panel:not([data-elsewhere]) .loupe");
  if (!loupe?.toggleAttribute("data-shown", Boolean(reading))) return;
  const [width, height] = sheetSize(one(".sheet"));
  const [left, top, right, bottom] = boxOf(reading);
  const margin = ((bottom - top) * height) / 2;
  const view = [left * width - margin, top * height - margin, (right - left) * width + 2 * margin, 4 * margin];
  loupe.setAttribute("viewBox", view.join(" "));
  const place = reading.getBoundingClientRect();
  loupe.style.left = `${Math.min(Math.max(place.left + place.width / 2, 125), innerWidth - 125)}px`;
  loupe.style.top = `${place.top}px`;
}

addEventListener("scroll", () => magnify(null), { passive: true });

function point(node) {
  if (state.modes.has("drawing")) return;
  magnify(node?.closest(".reading"));
  const boxed = node?.closest("[data-box]");
  outline((boxed?.dataset.boxOn ?? leafing.shown) === leafing.shown ? boxOf(boxed) : null);
  outlineAxis(node?.closest("[data-axis]"));
  const key = node?.closest("[data-key]")?.dataset.key ?? null;
  if (key === state.pointed) return;
  state.pointed = key;
  paint();
}

root.addEventListener("pointerover", (event) => event.pointerType !== "touch" && point(event.target));
root.addEventListener("pointerleave", () => point(null));
root.addEventListener("focusin", (event) => event.target.matches(":focus-visible") && point(event.target));
root.addEventListener("focusout", () => point(null));

root.addEventListener("click", (event) => {
  const target = event.target.closest("[data-key]");
  if (target && !event.target.closest("details, a, [data-do]") && !state.modes.has("drawing")) choose(target);
});

// Up and down go through a column's steps, left and right to the next column's.
function stepBeside(step, key) {
  const [trace, place] = [step.closest(".trace"), all(".step", step.parentNode).indexOf(step)];
  const column = { ArrowLeft: trace.previousElementSibling, ArrowRight: trace.nextElementSibling }[key];
  if (column) return all(".step", column).slice(0, place + 1).at(-1);
  return { ArrowUp: step.previousElementSibling, ArrowDown: step.nextElementSibling }[key];
}

root.addEventListener("keydown", (event) => {
  if (!event.target.matches(".step") || state.modes.has("presenting")) return;
  if (event.key === "Enter") choose(event.target);
  const next = stepBeside(event.target, event.key);
  next?.focus();
  if (next) event.preventDefault();
});

document.addEventListener("keydown", (event) => {
  if (event.key !== "Escape" || !state.chosen) return;
  event.stopImmediatePropagation(); // one Escape closes one thing
  state.chosen = null;
  paint();
});

actions.release = () => (state.chosen = null);
actions.skipToSteps = () => (one("[data-paradigm=react] .step") ?? one(".step"))?.focus();

painters.push(() => {
  const key = keyInHand();
  mark("[data-lit-by]", "data-lit", (node) => litBy(node, key) || litBy(node, state.pointed));
  mark("[data-shown-by]", "data-shown", (node) => node.dataset.shownBy === state.chosen);
  press("button[data-key]", (button) => button.dataset.key === state.chosen);

  const spotlights = all(".spotlight");
  const offered = spotlights.map((spotlight) => spotlight.dataset.of);
  const whose = [state.boxes, "react"].find((layer) => offered.includes(layer)) ?? offered[0];
  mark("[data-layer]", "data-shown", (layer) => layer.dataset.layer === whose);
  const inHand = spotlights.findLast((node) => litBy(node, key)) ?? spotlights.findLast((node) => node.dataset.of === whose);
  mark(".spotlight", "data-shown", (node) => node === inHand && !one(".chain[data-shown]"));

  const lit = all(".sheet [data-lit-by]").filter((node) => litBy(node, key));
  zoomTo(lit.flatMap((node) => all(".region", node)));
});

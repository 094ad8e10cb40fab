// What the viewer remembers, and how clicks find their handlers.
// The scripts are joined into one function scope, in the order given in scene.py.

const root = document.getElementById("fourlens");
const one = (selector, within = root) => within.querySelector(selector);
const all = (selector, within = root) => [...within.querySelectorAll(selector)];

const state = {
  pointed: null, // the key under the pointer
  chosen: null, // the key that was clicked
  boxes: "react", // whose boxes the image shows
  modes: new Set(),
};

// Updates replace markup, so whatever the reader has done to it is painted on again from `state`.
const painters = [];
const paint = () => painters.forEach((painter) => painter());

function mark(selector, attribute, test) {
  for (const node of all(selector)) node.toggleAttribute(attribute, Boolean(test(node)));
}

function press(selector, test) {
  for (const node of all(selector)) node.setAttribute("aria-pressed", Boolean(test(node)));
}

// Within its own list: scrollIntoView would move the whole page too.
function keepInSight(item) {
  const list = item?.closest("ol, .page-rail");
  if (!list) return;
  const [inner, outer] = [item, list].map((node) => node.getBoundingClientRect());
  const shift = (start, end) => Math.min(inner[start] - outer[start], 0) || Math.max(inner[end] - outer[end], 0);
  list.scrollBy(shift("left", "right"), shift("top", "bottom"));
}

// Handlers, by the name in a button's data-do.
const actions = {
  toggle({ dataset: { mode } }) {
    if (!state.modes.delete(mode)) state.modes.add(mode);
  },
  theme() {
    const scheme = getComputedStyle(root).colorScheme;
    const dark = scheme === "dark" || (scheme !== "light" && matchMedia("(prefers-color-scheme: dark)").matches);
    root.style.colorScheme = dark ? "light" : "dark";
  },
  print: () => window.print(),
};

root.addEventListener("click", (event) => {
  const button = event.target.closest("[data-do]");
  // What a double click's second half lands on is no longer what was meant.
  if (!button || (event.detail > 1 && "once" in button.dataset)) return;
  actions[button.dataset.do](button);
  paint();
});

// A menu closes when one of its buttons is pressed, and when the pointer or the focus goes elsewhere.
function closeMenus(but) {
  for (const menu of all(".dropdown[open]")) {
    if (menu === but) continue;
    if (menu.contains(document.activeElement)) one("summary", menu).focus({ preventScroll: true });
    menu.open = false;
  }
}

document.addEventListener("click", ({ target }) => closeMenus(!target.closest("button") && target.closest(".dropdown")), true);
document.addEventListener("keyup", ({ key, target }) => key === "Tab" && closeMenus(target.closest(".dropdown")));
document.addEventListener("keydown", ({ key }) => key === "Escape" && closeMenus());

painters.push(() => {
  root.dataset.modes = [...state.modes].join(" ");
  press("[data-mode]", (button) => state.modes.has(button.dataset.mode));
});

// Brings the page up to date with new markup, leaving focus, scrolling and open <details> alone.

const shownParts = new Map();

function patchNode(old, fresh) {
  if (old.nodeName !== fresh.nodeName) return old.replaceWith(fresh);
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
    return;
  }
  const beingTyped = old === document.activeElement && old.value !== old.defaultValue;
  for (const { name } of [...old.attributes]) {
    if (name !== "open" && !fresh.hasAttribute(name)) old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  patchChildren(old, fresh);
  if (old.matches("input, textarea") && !beingTyped && old.value !== old.defaultValue) old.value = old.defaultValue;
}

function patchChildren(old, fresh) {
  const [olds, news] = [[...old.childNodes], [...fresh.childNodes]];
  news.forEach((node, index) => (olds[index] ? patchNode(olds[index], node) : old.append(node)));
  olds.slice(news.length).forEach((node) => node.remove());
}

// `parts` maps a data-part name to markup that the server has escaped.
function showParts(parts) {
  for (const [name, html] of Object.entries(parts)) {
    if (shownParts.get(name) === html) continue;
    shownParts.set(name, html);
    const template = document.createElement("template");
    template.innerHTML = html.trim();
    patchChildren(deck.parked.get(name) ?? one(`[data-part="${name}"]`), template.content);
  }
  paint();
}

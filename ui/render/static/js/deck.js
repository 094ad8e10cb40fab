// A deck is several scenes for Present: the turns and branches of a run, or a whole lesson.
// A scene lends its markup to the viewer's parts. What they held is parked, and comes back on leaving.

const deck = {
  markup: [], // escaped by the server; scenes share what they have in common
  scenes: [], // each maps a part's name to its place in `markup`
  at: 0,
  parked: new Map(),
};

const viewerPart = (name) => one(`.viewer [data-part="${name}"]`);

function showScene(index) {
  const before = deck.parked.size ? deck.scenes[deck.at] : {};
  deck.at = index;
  for (const [name, place] of Object.entries(deck.scenes[index])) {
    const part = viewerPart(name);
    if (!deck.parked.has(name)) {
      deck.parked.set(name, document.createDocumentFragment());
      deck.parked.get(name).append(...part.childNodes);
    }
    if (before[name] !== place) part.innerHTML = deck.markup[place];
  }
  resetZoom();
}

function closeDeck() {
  for (const [name, nodes] of deck.parked) viewerPart(name).replaceChildren(nodes);
  if (deck.parked.size) resetZoom();
  deck.parked.clear();
  Object.assign(deck, { markup: [], scenes: [], at: 0 });
}

// An exported file carries its own.
const ownDeck = () => JSON.parse(one("script.deck")?.textContent ?? "null");

"""Names for several values at once: a blood gas, the ventilator's settings, a full blood count."""

from tools.page.content import Cell, Page
from tools.page.lookup.labels import signs_on
from tools.page.text.drugs import drug_in
from tools.page.text.ranges import is_aside
from tools.page.text.signs import key_of, terms_of
from tools.page.text.vocabulary import PANELS

_FILLER = {"the", "a", "all", "of", "from", "result", "value", "reading", "panel", "sample", "taken", "s"}
_PANEL_OF = {key_of(name): names for names in PANELS for name in names.split(",")}


def panel_named(page: Page, name: str) -> list[Cell] | None:
    """The members' cells. None if the name is no panel's."""
    key = "".join(term.text for term in terms_of(name) if term.text not in _FILLER)
    cells = [cell for cell in page.cells if (cell.text or not cell.legible) and not is_aside(cell.column)]
    if key in ("infusion", "drip"):
        return [cell for cell in cells if drug_in(cell.label)]
    if key not in _PANEL_OF:
        return None
    own, _, shared = (part.split() for part in PANELS[_PANEL_OF[key]].partition("|"))
    signs = signs_on(page)
    columns = {cell.column for cell in cells if signs[cell.label] in own}
    return [cell for cell in cells if signs[cell.label] in own + shared and cell.column in columns]

"""A number with a source can still rest on a poor reading. This carries that doubt to the answer."""

from collections.abc import Iterator

from agent.evidence.ledger import OWN_READING
from agent.run import Evidence, Flag
from tools.page.content import Page
from tools.page.lookup.telling import needs_a_look


def in_doubt(evidence: list[Evidence], page: Page | None) -> Iterator[Flag]:
    doubted = {cell.box: cell for cell in (page.cells if page else ()) if needs_a_look(cell)}
    for item in evidence:
        if cell := next((doubted[box] for box in item.regions if box in doubted), None):
            reason = f"{cell.name}, which is in doubt. {cell.doubt}"
        elif _seen_by_model(item):
            reason = "the model's own look at the picture. No recognised text confirms it."
        else:
            continue
        yield Flag(kind="in_doubt", message=f"{item.text} rests on {reason}", step=item.step)


def _seen_by_model(item: Evidence) -> bool:
    return OWN_READING in item.detail or any(map(_seen_by_model, item.operands))

"""A number with a source can still rest on a poor reading. This carries that doubt to the answer."""

from collections.abc import Iterator

from agent.evidence.ledger import OWN_READING
from agent.run import Evidence, Flag, Step
from tools.page.content import Page
from tools.page.lookup.rivals import rivals_of
from tools.page.lookup.telling import needs_a_look, statement


def in_doubt(evidence: list[Evidence], page: Page | None) -> Iterator[Flag]:
    doubted = {cell.box: cell for cell in (page.cells if page else ()) if needs_a_look(cell)}
    for item in evidence:
        if cell := next((doubted[box] for box in item.regions if box in doubted), None):
            reason = f"{cell.name}, which is in doubt. {cell.doubt}"
        elif any(OWN_READING in link.detail for link in item.chain()):
            reason = "the model's own look at the picture. No recognised text confirms it."
        else:
            continue
        yield Flag(kind="in_doubt", message=f"{item.text} rests on {reason}", step=item.step)


def caveats(evidence: list[Evidence], steps: list[tuple[int, Step]]) -> Iterator[Flag]:
    """Doubts that a tool stated about a result as a whole, if the answer rests on that result."""
    used = {link.step for item in evidence for link in item.chain() if link.step is not None}
    calls = [(index, step) for index, step in steps if step.tool not in (None, "finish")]
    if calls and not used:
        used = {calls[-1][0]}  # an answer in words
    stated = {step.caveat: index for index, step in reversed(calls) if step.caveat and index in used}
    for caveat, index in stated.items():
        yield Flag(kind="in_doubt", message=f"The answer rests on a result in doubt. {caveat}", step=index)


def ambiguous(evidence: list[Evidence], page: Page | None, question: str) -> Iterator[Flag]:
    """The answer takes one bed, day or row, where the question fits another as well."""
    if page is None:
        return
    used = {box for item in evidence for box in item.regions}
    for item in evidence:
        for cell in (cell for cell in page.cells if cell.box in item.regions):
            rivals = rivals_of(page, cell, question)
            if unused := [rival for rival in rivals if rival.box not in used and rival.text != cell.text]:
                others = "; ".join(statement(rival).rstrip(".") for rival in unused[:3])
                message = f"{item.text} rests on {cell.name}, but the question also fits {others}."
                yield Flag(kind="ambiguous", message=message, step=item.step)
                break

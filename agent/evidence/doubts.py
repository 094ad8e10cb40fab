"""Doubts that no comparison with the question shows: of the reading, of an absence, and the model's own."""

import re
from collections.abc import Iterator, Sequence

from agent.evidence.implied import context_of
from agent.evidence.ledger import OWN_READING
from agent.questions.asked import Asked, Thing, key_for
from agent.run import Evidence, Flag, Step
from tools.clinical.measures import measure_named
from tools.clinical.news2_score import INPUTS as NEWS2_INPUTS
from tools.page.content import Cell, Page
from tools.page.lookup.absent import is_poorly_read
from tools.page.lookup.rivals import rivals_of
from tools.page.lookup.telling import OUTSIDE, needs_a_look, statement
from tools.page.ocr.tokens import PLOTTED
from tools.page.text.signs import inputs_of, terms_of

SURE_FROM = 0.3  # chosen on evals/sets/tuning



def poor_readings(evidence: list[Evidence], steps: Sequence[Step], asked: Asked) -> Iterator[Flag]:
    doubted = {cell.box: cell for cell in asked.page.cells if needs_a_look(cell)}
    used = {box for item in evidence for box in item.regions}
    for item in evidence:
        if cell := next((doubted[box] for box in item.regions if box in doubted), None):
            message = f"{item.text} rests on {cell.name}, which is in doubt. {cell.doubt}"
            yield Flag(kind="in_doubt", message=message, step=item.step)
        elif any(OWN_READING in link.detail for link in item.chain()):
            message = f"{item.text} rests on the model's own look at the picture. No recognised text confirms it."
            yield Flag(kind="in_doubt", message=message, step=item.step)
        for cell in (cell for cell in asked.page.cells if cell.box in item.regions):
            rivals = rivals_of(asked.page, cell, asked.text)
            if unused := [rival for rival in rivals if rival.box not in used and rival.text != cell.text]:
                others = "; ".join(statement(rival).rstrip(".") for rival in unused[:3])
                message = f"{item.text} rests on {cell.name}, but the question also fits {others}."
                yield Flag(kind="ambiguous", message=message, step=item.step)
                break
    for step in steps:
        own = [] if evidence else [f"{c.name}: {c.doubt}" for c in step.cells if needs_a_look(c) and c.text]
        for why in filter(None, [step.caveat, *own[:1], "The model read it." * (step.seen_by_model and not evidence)]):
            yield Flag(kind="in_doubt", message=f"The answer rests on a result in doubt. {why}")


def withheld(asked: Asked) -> str:
    """Why a value that the question needs could not be read: masked, blotted, or outside the region."""
    needed, page = _needed(asked), asked.page
    if unread := [cell for cell in needed if not cell.text and cell.doubt not in (None, PLOTTED)]:
        return statement(unread[0]).rstrip(".")
    if page.outside and not any(cell.text for cell in needed):
        beyond = _needed(Asked(asked.text, Page(cells=[*page.cells, *page.outside])))
        return f"{beyond[0].name if len(beyond) == 1 else beyond[0].label} is {OUTSIDE}" if beyond else ""
    return ""


def not_absent(asked: Asked, failed: Sequence[Step]) -> str:
    """Why "not recorded" is only "could not find". Empty if a well-read page has no such thing."""
    page = asked.page
    if not page.cells or page.lines and is_poorly_read(context_of(page), page):
        return "the page was not read well enough to say that it is not there"
    sought = {term.text for step in failed for term in terms_of(step.argument) if len(term.text) > 3}
    names = {thing.key for step in failed for thing in Asked(step.argument, page).things}
    is_copied = sought and sought <= {term.text for term in terms_of(asked.text)} | {"last", "first"}
    if failed and not is_copied and not names & {thing.key for thing in _inputs(asked) + asked.things}:
        return "it did not look for what the question names"
    rows = [asked.cells([thing], asked.places) for thing in _inputs(asked)]
    if any(not any(cell.text or cell.doubt for cell in row) for row in rows):
        return ""
    if any(measure_named(thing.name) and thing.name in s.observation for s in failed for thing in asked.things):
        return ""  # the tool has named the input that the page lacks
    if rows:
        return f"the page has {rows[0][0].name if len(rows[0]) == 1 else rows[0][0].label}"
    printed = {term.text for line in (*page.lines, *page.cells) for term in terms_of(line.text)}
    printed |= {term.text for label in page.labels for term in terms_of(label)}
    if not sought:
        return "nothing looked for it"
    return f"the page does mention “{min(sought)}”" if sought <= printed else ""


def unsure(steps: Sequence[tuple[int, Step]]) -> Iterator[Flag]:
    """The least likely token, unless its rival is the same word or the step is a menu's or a person's."""
    doubts = [
        (call.least_probability, index, call.wavered)
        for index, step in steps
        if not step.offered and step.edited != "thought"
        for call in step.calls
        if call.least_probability is not None and call.least_probability < SURE_FROM
        if not _is_one_word(call.wavered)
    ]
    for probability, index, wavered in sorted(doubts)[:1]:
        message = f"The model wavered{f': {wavered}' * bool(wavered)}. It gave its choice {probability:.0%}."
        yield Flag(kind="unsure", message=message, step=index)


def _is_one_word(wavered: str) -> bool:
    """ “MAP” or “Map”, “pulse” or “HR”."""
    keys = [key_for(word) for word in re.findall("“(.*?)”", wavered)]
    return len(keys) == 2 and keys[0] == keys[1]


def _inputs(asked: Asked) -> list[Thing]:
    """What it names, with its inputs in place of a measure that is not printed."""
    found = []
    for thing in asked.things:
        signs = NEWS2_INPUTS if thing.key == "news2" else inputs_of(thing.name)
        is_derived = signs and not asked.cells([thing])
        found += [thing._replace(name=sign) for sign in signs] if is_derived else [thing]
    return found


def _needed(asked: Asked) -> list[Cell]:
    return asked.cells(_inputs(asked), [clock.time for clock in asked.clocks])

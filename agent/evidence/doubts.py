"""Doubts that no comparison with the question shows: of the reading, of an absence, and the model's own."""

import re
from collections.abc import Iterator, Mapping, Sequence

from agent.evidence.implied import called
from agent.evidence.ledger import OWN_READING
from agent.questions.asked import Asked, Thing, has, key_for
from agent.run import Evidence, Flag, Step
from tools.clinical.news2_score import INPUTS as NEWS2_INPUTS
from tools.page.content import PLOTTED, Page
from tools.page.lookup.choosing import rivals_of
from tools.page.lookup.find import cells_named
from tools.page.lookup.telling import NOT_RECORDED, OUTSIDE, needs_a_look, statement
from tools.page.text.drugs import drug_in
from tools.page.text.meaning import similarities
from tools.page.text.signs import inputs_of, keys_in, sign_of, terms_of
from tools.toolbox import READ_ARTICLES

SURE_FROM = 0.4  # chosen on evals/sets/tuning
_ALIKE_FROM = 0.5  # in meaning, as "cheese" is to "mature cheddar"
_OWN_LOOK = "the model's own look at the picture. No recognised text confirms it."


def poor_readings(evidence: list[Evidence], steps: Sequence[Step], page: Page) -> Iterator[str]:
    """An answer in words rests on all that its steps read."""
    doubted = {c.box: f"{c.name}, which is in doubt. {c.doubt}" for c in page.cells if needs_a_look(c)}
    uses = [(n.text, n.regions, any(OWN_READING in link.detail for link in n.chain())) for n in evidence]
    for what, boxes, is_a_look in uses or [("It", step.regions, step.seen_by_model) for step in steps]:
        if why := next((doubted[box] for box in boxes if box in doubted), _OWN_LOOK * is_a_look):
            yield f"{what} rests on {why}"
    yield from (f"The answer rests on a result in doubt. {step.caveat}" for step in steps if step.caveat)
    if any(step.tool in READ_ARTICLES for step in steps):
        yield "It rests on an article, and nothing can check that it took the right fact from there."


def ambiguous(evidence: list[Evidence], asked: Asked) -> Iterator[str]:
    """The answer takes one bed, day or row, where the question fits another as well."""
    page, used = asked.page, {box: item for item in reversed(evidence) for box in item.regions}
    for cell in (cell for cell in asked.cells() if cell.box in used):
        rivals = [r for r in rivals_of(page, cell, asked.text) if r.box not in used and r.text != cell.text]
        if others := "; ".join(statement(rival).rstrip(".") for rival in rivals[:3]):
            yield f"{used[cell.box].text} rests on {cell.name}, but the question also fits {others}."
            return


def withheld(asked: Asked) -> str:
    """Why a value that the question needs could not be read: masked, blotted, or outside the region."""
    page, times = asked.page, [clock.time for clock in asked.clocks]
    needed = asked.cells(_inputs(asked), times)
    if unread := [cell for cell in needed if not cell.text and cell.doubt not in (None, PLOTTED)]:
        return statement(unread[0]).rstrip(".")
    if page.outside and not any(cell.text for cell in needed):
        whole = Asked(asked.text, Page(cells=[*page.cells, *page.outside]))
        if beyond := whole.cells(_inputs(whole), times):
            return f"{beyond[0].label if beyond[1:] else beyond[0].name} is {OUTSIDE}"
    return ""


def not_absent(asked: Asked, answer: str, calls: Mapping[int, Step]) -> str:
    """Why "not recorded" is only "could not find". Empty if a well-read page has no such thing."""
    page, failed = asked.page, [s for s in calls.values() if s.error or NOT_RECORDED in s.observation]
    if not page.cells or has("cannot|can't|could not|unable|failed", answer) and NOT_RECORDED not in answer:
        return "nothing shows that it is not there"
    if called("crop", "zzzz", page).answers != [NOT_RECORDED]:  # what crop says of a label that no page has
        return "the page was not read well enough to say that it is not there"
    if any(" was not found, but " in step.observation for step in failed):
        return "the page has something like it"
    if alike := next(_stand_ins(page, " ".join(step.observation for step in failed)), ""):
        return f"the page has {alike}, which may be it"
    sought = " ".join(step.argument for step in failed)
    is_named = {t.key for t in Asked(sought, page).things} & {t.key for t in _inputs(asked) + asked.things}
    lacks_weight = has("weight", sought) and has(r"kg|kilo", asked.text) and not cells_named(page, "weight")
    if lacks_weight or is_named and any(step.observation.startswith("That needs the") for step in failed):
        return ""  # the page lacks a weight or a strength that the sum needs
    if failed and not is_named and (asked.things or not _words(sought) <= _words(asked.text)):
        return "it did not look for what the question names"
    for thing in (t for t in asked.things if not any(c.text for c in asked.cells([t], asked.places[:1]))):
        found = called("crop", " at ".join([thing.name, *asked.places[:1]]), page)  # it may be a measure
        if found.error or found.answers == [NOT_RECORDED]:
            return ""
    if asked.things:
        return f"the page has {asked.things[0].name}"
    is_printed = _words(sought) <= _words(" ".join([*page.labels, *(line.text for line in page.lines)]))
    is_plain = sought and {*Asked(sought, page).operations} <= {"the latest"}
    return (
        "" if is_plain and (sign_of(sought) or not is_printed) else "the page may have it under another name"
    )


def _stand_ins(page: Page, observed: str) -> Iterator[str]:
    """What is printed that may be the missing thing. One known sign or drug is never another."""
    labels = [label for label in page.labels if not (sign_of(label) or drug_in(label))]
    for name in re.findall(rf"(\w[^:.]*?)(?: at \S+)? is {NOT_RECORDED} on this page", observed):
        for label, closeness in zip(labels, similarities(name, labels), strict=True):
            yield from [label] * (closeness >= _ALIKE_FROM or set() < keys_in(label) < keys_in(name))
        if sign_of(name) == "weight":  # it needs no label
            yield from re.findall(r"\b[\d.]+ ?(?:kg|lb)\b(?!/)", " ".join(line.text for line in page.lines))


def unsure(steps: Mapping[int, Step]) -> Iterator[Flag]:
    """The least likely token, unless the step is a menu's or a person's, or the choice changed nothing."""
    doubts = [
        (call.least_probability, index, call.wavered)
        for index, step in steps.items()
        for call in step.calls
        if not step.offered and "thought" not in step.edits and call.least_probability is not None
        if not _is_idle(step, index == min(steps), *re.findall("“(.*?)”", call.wavered)[:2])
    ]
    for probability, index, wavered in sorted(doubt for doubt in doubts if doubt[0] < SURE_FROM)[:1]:
        message = f"The model wavered{f': {wavered}' * bool(wavered)}. It gave its choice {probability:.0%}."
        yield Flag(kind="unsure", message=message, step=index)


def _is_idle(step: Step, is_first: bool, word: str = "", rival: str = "") -> bool:
    """Two names for one thing, two ways to cut a word, or a thought's wording once the goal is set."""
    is_only_thought = word.isalpha() and word in step.thought and word not in f"{step.tool} {step.argument}"
    if is_only_thought and not is_first:
        return True
    return bool(rival) and key_for(word) == key_for(rival) or rival[1:].isalpha() and word.startswith(rival)


def _words(text: str) -> set[str]:
    return {term.text for term in terms_of(text) if len(term.text) > 2} - {"last", "first"}


def _inputs(asked: Asked) -> list[Thing]:
    """What it names, with its inputs in place of a measure that is not printed."""
    found = []
    for thing in asked.things:
        signs = NEWS2_INPUTS if thing.key == "news2" else inputs_of(thing.name)
        found += [thing._replace(name=sign) for sign in signs if not asked.cells([thing])] or [thing]
    return found

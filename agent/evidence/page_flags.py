"""Flags from the page: an answer that is not what the row and column named in the question hold."""

import re
from collections.abc import Iterator

from agent.evidence.asked import Asked
from agent.evidence.facts import Fact, exactly, in_other_units, rounded
from agent.evidence.withheld import owns_up
from agent.run import Evidence, Flag
from agent.text.answers import directions_in, says_missing
from agent.text.numbers import Number, numbers_in
from tools.page.text.signs import sign_of, signs_in
from tools.page.text.times import DATE, column_at, times_in

_WANTS_NO_NUMBER = re.compile(
    r"^\W*(?:is|are|was|were|does|did|has|have|should)\b|\b(?:when|what time|which|whether|class|category)\b",
    re.IGNORECASE,
)


def against_page(
    asked: Asked, question: str, answer: str, evidence: list[Evidence], *, alone: bool
) -> Iterator[Flag]:
    """`alone` is false if the answer covers other questions too, which its numbers may be meant for."""
    claims = [
        (number, item)
        for number, item in zip(numbers_in(answer), evidence, strict=True)
        if not any(number.equals(given.value) for given in numbers_in(question)) or len(evidence) == 1
    ]
    if asked.kind == "trend":
        yield from _trend(asked, answer if alone else _said_of(asked, answer))
    elif asked.kind == "value" and (dates := [cell for cell in asked.cells if DATE.search(cell.text)]):
        if alone and re.search(r"\bdate\b", question, re.I) and not DATE.search(answer):
            message = f"The answer gives no date; by the page, {dates[0].name} is {dates[0].text}."
            yield Flag(kind="unsupported", message=message)
    elif asked.absent and alone and not says_missing(answer):
        for _, item in claims[:1]:
            yield from _elsewhere(item, f"nothing was read for {asked.name}")
    elif asked.answers and not _gives(asked, [number for number, _ in claims]):
        yield from _another_value(asked, question, answer, [item for _, item in claims], alone)
    elif asked.trend and alone:
        # Its size is right. A minus sign says "fell", unless the question set up the subtraction.
        plain = not directions_in(question) and not re.search(r"minus|subtract|than|differ", question, re.I)
        negative = plain and any(number.value < 0 for number, _ in claims)
        yield from _trend(asked, "falling" if negative else answer)


def _gives(asked: Asked, numbers: list[Number]) -> bool:
    def among(facts: list[Fact]) -> bool:
        converted = asked.kind != "derived" and any(in_other_units(number, facts, []) for number in numbers)
        return converted or any(exactly(number, facts) or rounded(number, facts) for number in numbers)

    # Of a pressure, either half may be asked for; but one right half does not excuse a wrong one.
    if asked.kind == "value" and len(asked.answers) == len(numbers) == 2 and len(asked.cells) == 1:
        return all(among([fact]) for fact in asked.answers)
    return among(asked.answers)


def _another_value(
    asked: Asked, question: str, answer: str, claims: list[Evidence], alone: bool
) -> Iterator[Flag]:
    first = asked.answers[0].evidence
    cell = next((cell for cell in asked.cells if [cell.box] == first.regions[:1]), None)
    holds = f"{first.value:.4g}" if first.source == "calculated" or cell is None else cell.text
    wants_words = _WANTS_NO_NUMBER.search(question)
    page_says = f"by the page, {asked.name} is {holds}"
    if not alone:
        row = {cell.box for cell in asked.cells if asked.kind != "derived"}
        claims = [item for item in claims if row.intersection(item.regions) and _is_a_reading(item)]
    if claims:
        wrong = next((item for item in claims if item.regions != first.regions), claims[-1])
        if asked.kind in ("highest", "lowest"):
            yield Flag(kind="contradiction", message=f"The answer says {wrong.text}, but {page_says}.")
        elif not _WANTS_NO_NUMBER.match(question):
            yield from _elsewhere(wrong, page_says)
    elif not alone:
        return
    elif says_missing(answer) or owns_up(answer):
        yield Flag(kind="contradiction", message=f"The answer finds no value, but {page_says}.")
    elif asked.kind in ("highest", "lowest") and wants_words and (times := times_in(answer)):
        boxes = [box for fact in asked.answers for box in fact.evidence.regions]
        columns = [cell.column for cell in asked.cells if cell.box in boxes]
        if not any(column_at(columns, time.time) for time in times):
            message = f"The answer says {times[0].time}, but {page_says}, at {columns[0]}."
            yield Flag(kind="contradiction", message=message)
    elif not wants_words and first.value != 0 and not _repeats(answer, asked):
        yield Flag(kind="unsupported", message=f"The answer gives no value; {page_says}.")


def _is_a_reading(item: Evidence) -> bool:
    """A sum that yields a new number may answer another part, or the parts together."""
    return item.source != "calculated" or item.value in [operand.value for operand in item.operands]


def _repeats(answer: str, asked: Asked) -> bool:
    """The value may also stand in the question, as a limit that it equals."""
    return any(exactly(number, asked.answers) for number in numbers_in(answer))


def _elsewhere(item: Evidence, but: str) -> Iterator[Flag]:
    if item.source != "unsupported":  # that has a flag of its own
        verb = "is from" if item.source != "calculated" else "comes from"
        yield Flag(kind="other_cell", message=f"{item.text} {verb} {item.detail}, but {but}.", step=item.step)


def _said_of(asked: Asked, answer: str) -> str:
    """The clauses that name the row and give a direction, or else the whole answer."""
    clauses = re.split(r"[;\n]|\. |, (?:and|but|while) ", answer)
    own = [text for text in clauses if sign_of(asked.name) in [mention.sign for mention in signs_in(text)]]
    return "; ".join(filter(directions_in, own)) or answer


def _trend(asked: Asked, answer: str) -> Iterator[Flag]:
    claimed = directions_in(answer)
    if asked.trend != "fluctuating" and claimed and asked.trend not in claimed:
        message = f"The answer says {claimed[0]}, but by the page it is {asked.trend} ({asked.name})."
        yield Flag(kind="contradiction", message=message)
    elif not claimed and says_missing(answer):
        yield Flag(kind="contradiction", message=f"The answer finds no trend, but the page has {asked.name}.")

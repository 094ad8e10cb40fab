"""Flags from the trace alone: where a thought or an answer parts ways with what the tools said."""

import re
from collections.abc import Iterator

from agent.evidence.ledger import CONSTANTS, Ledger, source_of
from agent.evidence.withheld import owns_up
from agent.run import Evidence, Flag, Step
from agent.text.answers import directions_in, says_missing
from agent.text.numbers import Number, numbers_in
from tools.page.text.signs import signs_in

_LIMIT_BEFORE = re.compile(
    r"(?:[<>≤≥]=?|\b(?:above|below|under|over|than|exceed\w*"
    r"|threshold(?: of)?|range(?: of| is)?:?|normal:?)\b) ?$",
    re.IGNORECASE,
)
_RANGE = re.compile(r"[\d.]+ ?[-–] ?[\d.]+")


def is_a_limit(number: Number, text: str) -> bool:
    """Whether it is quoted as a threshold or a range, and not given as a finding."""
    start, end = number.span
    in_range = any(match.start() <= start and end <= match.end() for match in _RANGE.finditer(text))
    open_ended = re.match(r"\+| or (?:more|less|above|below|higher|lower|over)", text[end:])
    return in_range or bool(open_ended or _LIMIT_BEFORE.search(text[max(0, start - 20) : start]))


def misquoted(text: str, last: Step, ledger: Ledger, index: int | None, *, is_answer: bool) -> Iterator[Flag]:
    """`text` follows the observation of `last`, and gives another number or direction in place of its own."""
    speaker = "answer" if is_answer else "thought"
    written, reported = numbers_in(text), numbers_in(last.observation)
    found = last.answers[0] if last.answers else ""
    results = numbers_in(found) if len(last.cells) < 2 or _calculates(last) else []
    results = results or [n for n in reported if last.value is not None and n.rounds(last.value)][-1:]
    traced = [(number, ledger.trace(number)) for number in written if not is_a_limit(number, text)]
    for result in results:
        if any(number.rounds(result.value) or number.rounds(-result.value) for number in written):
            continue
        for number, evidence in traced:
            # A thought may well mention another cell that the model can see for itself.
            own = evidence.source == "unsupported" or (is_answer and evidence.source == "page")
            alone = is_answer and len(traced) == len(results) == 1 and evidence.source == "unsupported"
            if own and (alone or _near_miss(number, result)):
                message = f"The tool said {result.text}; the {speaker} says {number.text}."
                yield Flag(kind="contradiction", message=message, step=index)
                return
    observed, claimed = re.search(r"\btrend (rising|falling)", last.observation), directions_in(text)
    subjects = {mention.sign for mention in signs_in(text)} - {m.sign for m in signs_in(last.observation)}
    if observed and claimed and observed[1] not in claimed and not subjects and "?" not in text:
        message = f"The tool said {observed[1]}; the {speaker} says {claimed[0]}."
        yield Flag(kind="contradiction", message=message, step=index)


def unseen_operands(step: Step, operands: list[Evidence], index: int) -> Iterator[Flag]:
    if unseen := list(dict.fromkeys(operand.text for operand in operands if operand.source == "unsupported")):
        verb = "appears" if len(unseen) == 1 else "appear"
        message = f"{step.tool} was given {', '.join(unseen)}, which {verb} nowhere before it."
        yield Flag(kind="unseen_operand", message=message, step=index)


def ignored_error(answer: str, last: Step, evidence: list[Evidence], index: int) -> Iterator[Flag]:
    """An answer that owns up to the failure, or rests wholly on earlier results, has not ignored it."""
    from_tools = bool(evidence) and all(item.step is not None for item in evidence)
    result = any(item.source == "calculated" for item in evidence) or not _calculates(last)
    if last.error and not (says_missing(answer) or owns_up(answer)) and not (from_tools and result):
        message = f"The answer came straight after {last.tool} failed, and does not say so."
        yield Flag(kind="ignored_error", message=message, step=index)


def _calculates(step: Step) -> bool:
    return source_of(step) == "calculated"


def _near_miss(number: Number, result: Number) -> bool:
    """Close in size, or the same but for one digit or for their order."""
    if number.value in CONSTANTS:
        return False
    ours, theirs = (re.sub(r"\D", "", each.text) for each in (number, result))
    one_slip = len(ours) == len(theirs) > 2 and (
        sum(a != b for a, b in zip(ours, theirs, strict=True)) == 1 or sorted(ours) == sorted(theirs)
    )
    return one_slip or abs(number.value - result.value) <= 0.15 * abs(result.value)

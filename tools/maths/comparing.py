"""Comparisons of readings with numbers, ranges and words. Each result says why it holds or does not."""

import operator
import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from decimal import Decimal

from tools.maths.arithmetic import alike, numeric, settled
from tools.maths.clock import is_charted, moment_of, on_the_clock
from tools.maths.compound_units import powers_of, spelt
from tools.maths.readings import Reading, cells_of
from tools.page.text.signs import key_of, terms_of
from tools.tool import ToolError

COMPARISONS = {
    ">=": (operator.ge, "at least"),
    "<=": (operator.le, "at most"),
    "==": (operator.eq, "equal to"),
    "!=": (operator.ne, "other than"),
    ">": (operator.gt, "above"),
    "<": (operator.lt, "below"),
}
_IN_TIME = {">=": "at or after", "<=": "at or before", ">": "after", "<": "before"}
_SAME_WORDS = (
    {"sr", "nsr", "sinus", "sinusrhythm", "normalsinusrhythm"},
    {"af", "afib", "atrialfibrillation"},
    {"air", "ra", "roomair"},
    {"hfnc", "hfno", "nhf", "highflow", "optiflow"},
    {"ps", "psv", "pressuresupport"},
)


def compare(sign: str, left: Reading, right: Reading) -> Reading:
    """Against a range, "above" means its top and "below" its bottom."""
    if right.is_word and sign in ("==", "!="):
        return is_word(left, right.text, wanted=sign != "!=")
    if bounded := _at_both_ends(left, lambda end: compare(sign, end, right)):
        return bounded
    shown = right.stated()
    if right.limits:
        low, high = right.limits
        ends = (high, low) if sign.startswith(">") else (low, high)
        right = replace(right, number=next(end for end in ends if end is not None), limits=None)
    test, word = COMPARISONS[sign]
    holds = test(*(settled(numeric(item).number) for item in alike(left, right)))
    if left.is_at_least and holds != test(Decimal("inf"), right.number):
        raise ToolError(f"It is {left.stated()}, so it cannot be told whether it is {word} {shown}.")
    reason = f"{left.stated()} is {'' if holds else 'not '}{word} {shown}"
    subject = left if left.cells or not right.cells else right
    return replace(subject, cells=cells_of([left, right]), holds=holds, reason=reason, earlier=())


def compare_times(sign: str, left: Reading, right: Reading, beside: Iterable[str]) -> Reading | None:
    """None unless both are times or dates."""
    ours, theirs = moment_of(left, beside), moment_of(right, beside)
    if not (ours and theirs and (gap := on_the_clock("-", left, right, beside))):
        return None
    first, second = (item.time if item.is_time else item.text for item in (left, right))
    lead = gap.number
    if not (ours.day and theirs.day or is_charted(left, right)):
        lead = Decimal((ours.minute or 0) - (theirs.minute or 0))
        if abs(lead) > 12 * 60:
            raise ToolError(f"Midnight may lie between {first} and {second}, so their order cannot be told.")
    test, word = COMPARISONS[sign]
    holds = test(lead, 0)
    reason = f"{first} is {'' if holds else 'not '}{_IN_TIME.get(sign, word)} {second}"
    return replace(left, cells=gap.cells, holds=holds, reason=reason)


def within(reading: Reading, limit: Reading, *, wanted: bool = True) -> Reading:
    if not limit.limits:
        raise ToolError(f"{limit.amount()} is no range. Compare with < or >.")
    if bounded := _at_both_ends(reading, lambda end: within(end, limit, wanted=wanted)):
        return bounded
    low, high = limit.limits
    number = alike(limit, numeric(reading))[1].number
    place = "below" if low is not None and number < low else "within"
    place = "above" if high is not None and number > high else place
    reason = f"{reading.stated()} is {place} {limit.text}"
    return replace(
        reading,
        cells=cells_of([reading, limit]),
        holds=(place == "within") == wanted,
        reason=reason,
        earlier=(),
    )


def _at_both_ends(reading: Reading, test: Callable[[Reading], Reading]) -> Reading | None:
    """A result such as <5 or >90 settles a comparison if all that it may stand for does."""
    bound = re.fullmatch(r"([<>]) ?(\d+(?:\.\d+)?)", reading.text)
    if not (bound and reading.is_word and reading.cells):
        return None
    edge, unit = Decimal(bound[2]), reading.cells[0].unit
    scales = ("0", "0.999999") if bound[1] == "<" else ("1.000001", "1e6")
    known = replace(
        reading, unit=spelt(powers_of(unit)), text=f"{reading.text} {unit}".strip(), is_word=False
    )
    low, high = (test(replace(known, number=edge * Decimal(scale))) for scale in scales)
    return replace(low, is_word=True) if (low.holds, low.reason) == (high.holds, high.reason) else None


def is_word(reading: Reading, word: str, *, wanted: bool = True) -> Reading:
    holds = _says(reading.amount(), word) == wanted
    return replace(reading, holds=holds, reason=f"it is {reading.stated()}")


def join(word: str, left: Reading, right: Reading) -> Reading:
    if left.holds is None or right.holds is None:
        raise ToolError("Ask for one thing at a time, or join comparisons, like HR > 90 and SpO2 < 95.")
    holds = (all if word == "and" else any)([left.holds, right.holds])
    reason = f"{left.reason}, and {right.reason}"
    return replace(left, cells=cells_of([left, right]), holds=holds, reason=reason)


def as_number(reading: Reading) -> Reading:
    """In a sum, a comparison counts 1 or 0."""
    if reading.holds is None:
        return reading
    return replace(reading, number=Decimal(reading.holds), unit="", text="", is_word=False, holds=None)


def _says(printed: str, word: str) -> bool:
    ours, theirs = ([term.text for term in terms_of(text)] for text in (printed, word))
    keys = {key_of(printed), key_of(word)}
    pairs = ((printed, theirs), (word, ours))
    is_short_for = any(key_of(short) == "".join(term[0] for term in long) for short, long in pairs)
    is_part = bool(theirs) and set(theirs) <= set(ours) and not {"no", "not"} & set(ours) - set(theirs)
    return len(keys) == 1 or is_part or is_short_for or any(keys <= same for same in _SAME_WORDS)

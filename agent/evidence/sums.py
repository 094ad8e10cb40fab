"""The arithmetic that a model writes out in its own words, checked with the calculator."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from agent.text.numbers import Number, numbers_in, only_quantities
from tools.calc import TOOL as CALC
from tools.maths.units import UNIT
from tools.tool import Context

_LONGEST = 160  # characters of one expression
_EQUALS = r"(?:[=≈]|\\approx|\b(?:is|equals|gives|makes)\b)(?:\s|about|approximately|roughly|[*~$₹€£+])*$"
_GOES_ON = re.compile(r"\s*(?:[-+/×÷^²x]|\*(?!\*)|\\times)\s*[\d(]")
_REWRITES = [
    (r"\\(?:text|mathrm)\{([^{}]*)\}", r"\1"),
    (r"\\d?frac\{([^{}]*)\}\{([^{}]*)\}", r"(\1)/(\2)"),
    (r"\\times|\\cdot|\btimes\b|\bmultiplied by\b", "×"),
    (r"\\div|\bdivided by\b", "/"),
    (r"\bminus\b|[−–]", "-"),
    (r"\bplus\b", "+"),
    (r" squared\b", "²"),
    (r"\{,\}", ","),
    (r"\\left|\\right|\\[,;! ()\[\]]|[$₹€£]", ""),
    (rf"(?i)(?<=\d) *(?:{UNIT}|bpm|INR)(?:/{UNIT})?(?:²|\^2)?", ""),
]
_EXPRESSION = re.compile(r"(?:[\d\s.+\-*/×÷·^²³(){}%]|(?<=\d),(?=\d)|(?<![A-Za-z])x(?![A-Za-z]))+$")


class Sum(NamedTuple):
    expression: str
    value: float  # what it really comes to
    claimed: Number


def sums_in(text: str) -> Iterator[Sum]:
    """Every `expression = number`, in order."""
    blanked = only_quantities(text)
    for number in numbers_in(text):
        start, end = number.span
        before = blanked[max(0, start - _LONGEST) : start]
        equals = re.search(_EQUALS, before)
        if equals and not _GOES_ON.match(text, end):
            left = before[: equals.start()].rstrip().rpartition("\n")[2]
            if worked := _work_out(left):
                yield Sum(*worked, number)


def _work_out(text: str) -> tuple[str, float] | None:
    for pattern, replacement in _REWRITES:
        text = re.sub(pattern, replacement, text)
    match = _EXPRESSION.search(text)
    expression = re.split(r"\.\s", match[0])[-1].strip(" *").removeprefix("- ") if match else ""
    while expression.count("(") > expression.count(")"):
        expression = expression.partition("(")[2]
    if not re.search(r"[\d)%] *[-+*/×÷·^²³x(]", expression):
        return None
    value = CALC(expression, Context()).value
    return None if value is None else (expression.strip(), value)

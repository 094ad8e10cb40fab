"""Find the numbers in a text, as people and models write them."""

import math
import re
from dataclasses import dataclass

from tools.maths.compound_units import WRITTEN_UNIT, powers_of, spelt
from tools.maths.numbers import GROUPED, spellings
from tools.maths.units import UNIT, unit_named
from tools.page.text.times import DATE, MONTH, MONTHS

_MONTH = rf"(?=[A-Z][a-z])(?i:{MONTH})\b"  # with its capital: "91 may be high" has no date
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_HALF = r" ?[ap]\.?m\b"
# Stricter than the times of a question: in an answer, "12.30" and "1500" are more often amounts.
_MOMENT = re.compile(
    rf"{DATE.pattern}|(?-i:\b{_DAY}(?: of)? {_MONTH}(?:,? \d{{4}})?|\b{_MONTH} {_DAY}\b)"
    rf"|(?<![\d.])(?:[01]?\d|2[0-4])(?:[:h][0-5]\d(?::[0-5]\d)?(?:{_HALF})?"
    rf"|(?:\.[0-5]\d)?(?:{_HALF}| o'clock))(?!\d)"
    r"|(?<![\d.,])(?:0\d[0-5]\d|(?<=\bat )[12]\d[03]0|[12]\d[03]0(?= ?(?:h|hrs)\b)|(?<=\bat )\d\d?\.[03]0)"
    r"(?![.,]?\d| ?(?:%|(?:m?[gl]|mcg|units)\b))",
    re.IGNORECASE,
)
_NOT_A_QUANTITY = re.compile(
    r"^[ \t*#]*\d\d?[.)][* ]+(?=[^\W\d])"  # a list's numbering
    r"|\b(?:[Ss]tep|[Tt]ype|[Cc]lass|[Ss]cale|COVID)[ -]\d+\b(?![.,]\d)"
    r"|(?<=[a-z])\^\{?[23]\b"  # kg/m^2
    r"|\b(?!(?:Rs|RM|Rp|USD|EUR|GBP|INR|HR|BP|RR|x|ft)\d)"
    r"[A-Za-z]+\d+(?![.,]?\d)[A-Za-z\d]*",  # SpO2, NEWS2, HbA1c, m2
    re.MULTILINE,
)
_NUMBER = re.compile(
    r"(?P<minus>(?<![\w)%°/.\-−])[-−])?"
    rf"(?:(?P<commas>{GROUPED}(?:\.\d+)?)"
    r"|(?P<dots>[1-9]\d{0,2}(?:(?:\.\d{3})+,\d+|(?:\.\d{3}){2,}(?!\d)))"
    r"|(?P<spaces>[1-9]\d{0,2}(?:[\u00a0\u202f\u2009']\d{3})+(?:[.,]\d+)?(?!\d))"
    r"|(?P<plain>(?<!\d,)\d+,\d\d?(?![,.]?\d)|0,\d+|\d+(?:\.\d+)?|(?<![\w.])\.\d+))",
    re.ASCII,
)
_PAIR = re.compile(r"\d{2,3}/\d{2,3}")
_UNIT_AFTER = re.compile(rf"[ *]{{0,3}}({UNIT})(?! the\b)", re.IGNORECASE)
_WHOLE_UNIT = re.compile(rf"[ *]{{0,3}}(?!in\b|[ap]\.?m\b)({WRITTEN_UNIT})", re.IGNORECASE)
_LIMIT_BEFORE = re.compile(
    r"(?:[<>≤≥]=?|\b(?:above|below|under|over|than|exceed\w*"
    r"|threshold(?: of)?|range(?: of| is)?:?|normal:?)\b) ?$",
    re.IGNORECASE,
)
_RANGE = re.compile(r"[\d.]+ ?[-–] ?[\d.]+")


@dataclass(frozen=True)
class Number:
    text: str
    span: tuple[int, int]
    value: float
    decimals: int = 0
    unit: str = ""  # one that can be converted, if it follows the number
    other: float | None = None  # the other way to read it: "60.000" is sixty thousand on many receipts
    pair: str = ""  # the "128/82" that it is half of

    def equals(self, value: float) -> bool:
        return math.isclose(self.value, value) or (self.other is not None and math.isclose(self.other, value))

    def rounds(self, value: float) -> bool:
        """Whether this is `value`, perhaps written with fewer digits."""
        step = 10.0**-self.decimals
        digits = f"{abs(self.value):.0f}"
        if self.decimals == 0 and len(digits) > 3:  # 89,200 for 89,180, but never 100 for 104
            step = 10.0 ** (len(digits) - max(len(digits.rstrip("0")), 3))
        return self.equals(value) or abs(self.value - value) <= step * 0.500001


def numbers_in(text: str) -> list[Number]:
    """The quantities. Times, dates, list numbering and the digits in names such as SpO2 are left out."""
    found = (_number(match, text) for match in _NUMBER.finditer(only_quantities(text)))
    return [number for number in found if abs(number.value) < 1e300]


def amounts_in(text: str) -> list[tuple[str, str]]:
    """Each number that has a unit, as written, with the whole of that unit: 5 and mg/kg/h."""
    units = ((number, _WHOLE_UNIT.match(text, number.span[1])) for number in numbers_in(text))
    return [(number.text, spelt(powers_of(unit[1]))) for number, unit in units if unit]


def is_a_limit(number: Number, text: str) -> bool:
    """Whether it is quoted as a threshold or a range, and not given as a finding."""
    start, end = number.span
    in_range = any(match.start() <= start and end <= match.end() for match in _RANGE.finditer(text))
    open_ended = re.match(r"\+| or (?:more|less|above|below|higher|lower|over)", text[end:])
    return in_range or bool(open_ended or _LIMIT_BEFORE.search(text[max(0, start - 20) : start]))


def only_quantities(text: str) -> str:
    """The text at the same length, with every digit that is no quantity blanked."""
    for pattern in (_MOMENT, _NOT_A_QUANTITY):
        text = pattern.sub(lambda match: "_" * len(match[0]), text)
    return text


def moments_in(text: str) -> list[str]:
    """The times and dates, as written."""
    return [match[0] for match in _MOMENT.finditer(text)]


def dates_in(text: str) -> dict[tuple[int, ...], str]:
    """Each by its day, month and year in any order and spelling, since 03/04 may be either way round."""
    found = {}
    for date in (match[0] for match in DATE.finditer(text)):
        months = [number for number, name in enumerate(MONTHS, 1) if name in date.lower()]
        found[tuple(sorted(months + [int(digits) % 100 for digits in re.findall(r"\d+", date)]))] = date
    return found


def _number(match: re.Match[str], text: str) -> Number:
    written = match[match.lastgroup or 0]
    digits = spellings(re.sub(r"[^\d.,]", " ", written))[0]
    sign = -1 if match["minus"] else 1
    other = None
    if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", written):
        other = sign * float(written.replace(".", "").replace(",", "."))
    unit = _UNIT_AFTER.match(text, match.end())
    decimals = len(digits.partition(".")[2])
    around = _PAIR.finditer(text, max(0, match.start() - 4), match.end() + 4)
    pair = next((pair[0] for pair in around if pair.start() <= match.start() < pair.end()), "")
    symbol = unit_named(unit[1]) if unit else ""
    return Number(match[0], match.span(), sign * float(digits), decimals, symbol, other, pair)

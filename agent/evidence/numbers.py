"""Find the numbers in a text, as people and models write them."""

import math
import re
from dataclasses import dataclass

_MONTH = (
    r"(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?|Sep(?:t|tember)?"
    r"|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?)\b\.?"
)
_DAY = r"\d{1,2}(?:st|nd|rd|th)?"
_MOMENT = re.compile(
    rf"(?<![\d.,])(?:\d{{4}}[-/]\d\d?[-/]\d\d?|\d\d?(?P<mark>[-/.])\d\d?(?P=mark)(?:\d{{4}}|\d\d)"
    rf"|{_DAY}(?: of)?[ -]{_MONTH}(?:,?[ -]\d{{4}})?|\b{_MONTH} {_DAY}(?:,? \d{{4}})?"
    r"|(?:[01]?\d|2[0-4])(?:[:h][0-5]\d(?::[0-5]\d)?(?: ?[apAP]\.?[mM]\b)?"
    r"|(?:\.[0-5]\d)? ?(?:[apAP]\.?[mM]\b|o'clock))"
    r"|0\d[0-5]\d(?![.,]\d)|(?<=\b[aA]t )(?:1\d|2[0-3])[03]0(?![.,]\d)|(?:1\d|2[0-3])[03]0(?= ?(?:h|hrs)\b))(?!\d)"
)
_NOT_A_QUANTITY = re.compile(
    r"^[ \t*#]*(?:Step )?\d{1,2}[.):][* ]+(?=[^\W\d])"  # a list's numbering
    r"|\b(?:[Ss]tep|[Tt]ype|[Cc]lass|[Ss]cale|NEWS|COVID)[ -]\d+\b(?![.,]\d)"
    r"|(?<=[a-z])\^\{?[23]\b"  # kg/m^2
    r"|\b(?!(?:Rs|RM|Rp|USD|EUR|GBP|INR|HR|BP|RR|x)\d)[A-Za-z]+\d+(?![.,]?\d)(?:[A-Za-z]+\d*)*",  # SpO2, HbA1c
    re.MULTILINE,
)
_NUMBER = re.compile(
    r"(?P<minus>(?<![\w)%°/.\-−])[-−])?"
    r"(?:(?P<commas>[1-9]\d{0,2}(?:(?:,\d\d)*,\d{3}|(?:,\d{3})+)(?:\.\d+)?(?!\d))"
    r"|(?P<dots>[1-9]\d{0,2}(?:(?:\.\d{3})+,\d+|(?:\.\d{3}){2,}(?!\d)))"
    r"|(?P<spaces>[1-9]\d{0,2}(?:[\u00a0\u202f\u2009']\d{3})+(?:[.,]\d+)?(?!\d))"
    r"|(?P<plain>(?<!\d,)\d+,\d{1,2}(?![,.]?\d)|0,\d+|\d+(?:\.\d+)?|(?<![\w.])\.\d+))",
    re.ASCII,
)


@dataclass(frozen=True)
class Number:
    text: str
    span: tuple[int, int]
    value: float
    decimals: int = 0
    other: float | None = None  # the other way to read it: "60.000" is sixty thousand on many receipts

    def equals(self, value: float) -> bool:
        return any(
            math.isclose(own, value, rel_tol=1e-9) for own in (self.value, self.other) if own is not None
        )

    def rounds(self, value: float) -> bool:
        """Whether this is `value`, perhaps written with fewer digits."""
        step = 10.0**-self.decimals
        digits = f"{abs(self.value):.0f}"
        if self.decimals == 0 and len(digits) > 3:  # 89,200 for 89,180, but never 100 for 104
            step = 10.0 ** (len(digits) - max(len(digits.rstrip("0")), 3))
        return self.equals(value) or abs(self.value - value) <= step / 2 + 1e-9


def numbers_in(text: str) -> list[Number]:
    """The quantities. Times, dates, list numbering and the digits in names such as SpO2 are left out."""
    for pattern in (_MOMENT, _NOT_A_QUANTITY):
        text = pattern.sub(lambda match: "_" * len(match[0]), text)
    found = (_number(match) for match in _NUMBER.finditer(text))
    return [number for number in found if abs(number.value) < 1e300]


def moments_in(text: str) -> list[str]:
    """The times and dates, as written."""
    return [match[0] for match in _MOMENT.finditer(text)]


def _number(match: re.Match[str]) -> Number:
    written = match[match.lastgroup or 0]
    if match["commas"]:
        digits = written.replace(",", "")
    elif match["dots"]:
        digits = written.replace(".", "").replace(",", ".")
    else:
        digits = re.sub(r"[^\d.]", "", written.replace(",", "."))
    sign = -1 if match["minus"] else 1
    other = None
    if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", written):
        other = sign * float(written.replace(".", "").replace(",", "."))
    return Number(match[0], match.span(), sign * float(digits), len(digits.partition(".")[2]), other)

"""Reads vital signs from a tool's argument, and refuses values that no patient can have."""

import re
from decimal import Decimal

from tools.maths.numbers import read_number
from tools.tool import ToolError

POSSIBLE = {
    "rr": ("respiratory rate", 0, 120),
    "spo2": ("SpO2", 20, 100),
    "sbp": ("systolic pressure", 20, 370),
    "dbp": ("diastolic pressure", 5, 300),
    "hr": ("heart rate", 5, 350),
    "temp": ("temperature", 13, 47),
}
_SPELLINGS = {
    "rr": r"rr|resp(?:s|irations?|iratory)?(?:[ _]rate)?",
    "scale": r"(?:sp[o0]2[ _])?scale",
    "spo2": r"s[pa][o0]2|(?:(?:o2|oxygen)[ _])?sat(?:uration)?s?",
    "oxygen": r"(?:(?:on|supplemental|air[ _]or)[ _])?(?:oxygen|o2|fio2)",
    "sbp": r"sbp|sys(?:tolic)?(?:[ _](?:bp|(?:blood[ _])?pressure))?",
    "dbp": r"dbp|dia(?:stolic)?(?:[ _](?:bp|(?:blood[ _])?pressure))?",
    "bp": r"(?:ni|a)?bp|(?:blood[ _])?pressure",
    "hr": r"hr|pulse(?:[ _]rate)?|heart[ _]?rate",
    "acvpu": r"ac?vpu|consciousness|loc",
    "temp": r"temp(?:erature)?(?:_[cf])?",
    "age": "age",
    "pregnant": "pregnan(?:t|cy)",
}
# A name opens the argument or a part of it, or has a sign after it: "oxygen=on oxygen" holds one name.
_NAME = re.compile(
    r"(?<![\w=:])(?<![=:] )(?<!\bno )(?<![=:]on )(?:"
    + "|".join(f"(?P<{sign}>{spellings})" for sign, spellings in _SPELLINGS.items())
    + r")(?:_(?:mmhg|bpm))?(?![a-z_])(?:[\"']? ?[=:] ?| (?=\w))",
    re.IGNORECASE,
)
_FIGURE = r"-?\d+(?:\.\d+|,\d(?!\d))?"  # in 128,82 the comma separates


def named_values(text: str) -> tuple[dict[str, str], str]:
    """The values of `hr=104, BP 128/82`, by sign, and the text that stands before the first name."""
    names = list(_NAME.finditer(text))
    values: dict[str, str] = {}
    for name, end in zip(names, [*(name.start() for name in names[1:]), len(text)], strict=False):
        sign, value = str(name.lastgroup), text[name.end() : end].strip(" ,;\"'{}")
        if name[sign].lower().endswith("_f") and "f" not in value.lower():
            value += " °F"
        if values.setdefault(sign, value) != value:
            raise ToolError(f"{sign} is given twice. Give one value.")
    return values, text[: names[0].start() if names else len(text)].strip(" ,;\"'{")


def figures(text: str) -> list[Decimal]:
    """The numbers in a pulse or a pressure, which may carry their usual units and no other."""
    if stray := re.search(
        r"[^\W\d]+", re.sub(r"mm ?hg|bpm|beats|per|min(?:ute)?|over|and", "", text.lower())
    ):
        raise ToolError(f"I cannot read '{stray[0][:20]}'. Give pressures in mmHg and a pulse per minute.")
    return [read_number(figure) for figure in re.findall(_FIGURE, text)]


def checked(sign: str, number: Decimal) -> Decimal:
    name, lowest, highest = POSSIBLE[sign]
    if not lowest <= number <= highest:
        raise ToolError(f"{number:f} is not a possible {name} ({lowest} to {highest}). Check the value.")
    return number


def checked_pressure(systolic: Decimal, diastolic: Decimal) -> tuple[Decimal, Decimal]:
    if checked("sbp", systolic) <= checked("dbp", diastolic):
        raise ToolError(f"{systolic:f}/{diastolic:f} is not possible: the systolic is the higher, and first.")
    return systolic, diastolic

"""An expected answer that is a number, with or without its unit: 91, 91 bpm, $4.50."""

import re
from typing import NamedTuple

from evals.scoring.numbers import Readings, readings, tidy
from tools.maths.units import UNIT, UNITS, unit_named
from tools.page.text import units as printed

_COUNTED = r"points?|months?|times|readings?|(?:mcg|mg|ml)/kg/(?:min|hr?)|kg/m\^?2|x? ?10\^\d+/l"
_ANY_UNIT = rf"(?:{UNIT}|{printed.UNIT}|{printed.CURRENCY}|{_COUNTED}|percent)"
_AMOUNT = re.compile(rf"(?i)(?:{printed.CURRENCY} ?)?([-+]?[\d.](?:[\d., ]*\d)?) ?({_ANY_UNIT})?\.?")
_LONGEST = 60


class Amount(NamedTuple):
    readings: Readings
    unit: str


def amount_of(answer: str) -> Amount | None:
    if found := readings(answer):
        return Amount(found, "")
    match = _AMOUNT.fullmatch(tidy(answer)) if len(answer) < _LONGEST else None
    if not match or re.fullmatch(r"\d*1st|\d+0s|\d[a-fkm]", match[0]):  # 21st, the 1990s, bed 4c
        return None
    return Amount(found, match[2] or "") if (found := readings(match[1])) else None


def is_in_another_unit(answer: str, wanted: Amount) -> bool:
    """Whether the right number has a wrong unit of the same kind: 92 lb for 92 kg."""
    own = unit_named(wanted.unit)
    given = {
        unit_named(unit)
        for number, unit in re.findall(rf"(?i)(\d+(?:[.,]\d+)*) ?({UNIT})", answer if own else "")
        if set(readings(number)) & set(map(abs, wanted.readings)) and unit != "in"
    }
    return bool(own) and own not in given and any(u and UNITS[u].kind == UNITS[own].kind for u in given)

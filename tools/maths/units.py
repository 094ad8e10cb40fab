"""The units that the tools know, their spellings, and quantities written with them."""

import re
import unicodedata
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from tools.maths.numbers import NUMBER, read_number
from tools.tool import ToolError


class Unit(NamedTuple):
    symbol: str
    kind: str
    size: str  # in the kind's base unit, as an exact decimal or fraction
    spellings: str  # a pattern; letter case is ignored
    zero: str = "0"  # its reading at the base unit's zero


_METRE, _LITRE = "met(?:re|er)s?", "lit(?:re|er)s?"
UNITS = {
    unit.symbol: unit
    for unit in (
        Unit("°C", "temperature", "1", r"(?:(?:°|deg(?:rees?)?) ?)?(?:celsius|centigrade|c)"),
        Unit("°F", "temperature", "5/9", r"(?:(?:°|deg(?:rees?)?) ?)?(?:fahrenheit|f)", zero="32"),
        Unit("K", "temperature", "1", "kelvins?|(?-i:K)", zero="273.15"),
        Unit("mmol/L", "glucose", "18.016", rf"(?:mmol|millimoles?) ?(?:/|per) ?(?:{_LITRE}|l)"),
        Unit("mg/dL", "glucose", "1", rf"(?:mg|milligrams?) ?(?:/|per) ?(?:deci{_LITRE}|dl)"),
        Unit("mmHg", "pressure", "133.322387415", rf"mm ?hg|milli{_METRE} of mercury|torr"),
        Unit("kPa", "pressure", "1000", "kpa|kilopascals?"),
        Unit("cmH2O", "pressure", "98.0665", rf"cm ?h2o|centi{_METRE} of water"),
        Unit("psi", "pressure", "6894.757293168", "psi"),
        Unit("atm", "pressure", "101325", "atm|atmospheres?"),
        Unit("kg", "mass", "1", "kgs?|kilo(?:gram(?:me)?)?s?"),
        Unit("lb", "mass", "0.45359237", "lbs?|pounds?"),
        Unit("g", "mass", "0.001", "gram(?:me)?s?|gm?"),
        Unit("st", "mass", "6.35029318", "stones?|st"),
        Unit("oz", "mass", "0.028349523125", "oz|ounces?"),
        Unit("mg", "mass", "1e-6", "mg|milligram(?:me)?s?"),
        Unit("mcg", "mass", "1e-9", "mcg|[uμ]g|microgram(?:me)?s?"),
        Unit("cm", "length", "0.01", f"cms?|centi{_METRE}"),
        Unit("m", "length", "1", f"{_METRE}|m"),
        Unit("in", "length", "0.0254", 'inch(?:es)?|in|"'),
        Unit("ft", "length", "0.3048", "ft|feet|foot|'"),
        Unit("mm", "length", "0.001", f"mm|milli{_METRE}"),
        Unit("km", "length", "1000", f"km|kilo{_METRE}"),
        Unit("mi", "length", "1609.344", "miles?|mi"),
        Unit("mL", "volume", "0.001", f"mls?|cc|milli{_LITRE}"),
        Unit("L", "volume", "1", f"{_LITRE}|l"),
        Unit("dL", "volume", "0.1", f"dl|deci{_LITRE}"),
        Unit("US fl oz", "volume", "0.0295735295625", r"(?:us )?(?:fl\.? ?oz|fluid ounces?)"),
        Unit("h", "time", "3600", "hours?|hrs?|h"),
        Unit("min", "time", "60", "minutes?|mins?"),
        Unit("s", "time", "1", "seconds?|secs?|s"),
        Unit("days", "time", "86400", "days?|d"),
        Unit("weeks", "time", "604800", "weeks?|wks?"),
        Unit("years", "time", "31557600", "years?|yrs?"),  # of 365.25 days
    )
}
SMALLER_PART = {"ft": "in", "st": "lb", "lb": "oz", "m": "cm", "h": "min", "min": "s", "weeks": "days"}
UNIT = "(?:" + "|".join(unit.spellings for unit in UNITS.values()) + r")(?![^\W\d_])"

_QUANTITY = re.compile(rf"(?<![\d.])(-?)(?!(?<=h)2o)({NUMBER})(?:[ ,-]{{0,2}}({UNIT}))?", re.IGNORECASE)
_LOOKALIKES = str.maketrans("º˚’′‘”″“−–", "°°'''\"\"\"--")
_LONGEST_ARGUMENT = 300


class Quantity(NamedTuple):
    number: Decimal
    unit: str  # a key of UNITS; empty if none was written
    text: str  # tidied, and in two parts if it was written so: 5 ft 10 in
    start: int
    end: int


def tidy(argument: str) -> str:
    """One spelling for each degree sign, prime, dash and space."""
    if len(argument) > _LONGEST_ARGUMENT:
        raise ToolError(f"That is too long. Give only the values, in under {_LONGEST_ARGUMENT} characters.")
    return plain(argument)


def plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text.translate(_LOOKALIKES)).replace("''", '"').split())


def unit_named(spelling: str) -> str:
    """The symbol for a spelling, or "" if it is not a unit."""
    return next((unit.symbol for unit in UNITS.values() if re.fullmatch(unit.spellings, spelling, re.I)), "")


def converted(number: Decimal, unit: str, target: str) -> Decimal:
    old, new = UNITS[unit], UNITS[target]
    exact = (Fraction(number) - Fraction(old.zero)) * Fraction(old.size) / Fraction(new.size)
    exact += Fraction(new.zero)
    return Decimal(exact.numerator) / exact.denominator


def quantities_in(text: str) -> list[Quantity]:
    """Every number in tidied text, with its unit. `5'10"` and `14 st 7 lb` are one quantity each."""
    found: list[Quantity] = []
    for match in _QUANTITY.finditer(text):
        number, unit = read_number(match[2]), unit_named(match[3] or "")
        last = found[-1] if found else None
        if last and (part := SMALLER_PART.get(last.unit)):
            gap = text[last.end : match.start(2)].strip()
            bare_inches = part == "in" and not unit and "," not in gap and number < 12
            if gap in ("", ",", ".", "-", "and") and (unit == part or bare_inches):
                total = converted(last.number, last.unit, part) + number
                found[-1] = Quantity(total, part, f"{last.text} {number:f} {part}", last.start, match.end())
                continue
        number = -number if match[1] else number
        found.append(Quantity(number, unit, f"{number:f} {unit}".strip(), match.start(), match.end()))
    return found

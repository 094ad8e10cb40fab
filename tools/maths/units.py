"""Units as people spell them, and quantities written with them. Pint knows their sizes."""

import re
import threading
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal
from fractions import Fraction
from functools import cache, lru_cache
from typing import Any, NamedTuple

from tools.maths.numbers import NUMBER, read_number
from tools.tool import ToolError

_PINT_IN_USE = threading.Lock()


class Unit(NamedTuple):
    symbol: str
    kind: str
    in_pint: str
    spellings: str  # a pattern; letter case is ignored


_METRE, _LITRE = "met(?:re|er)s?", "lit(?:re|er)s?"
UNITS = {
    unit.symbol: unit
    for unit in (
        Unit("°C", "temperature", "degC", r"(?:(?:°|deg(?:rees?)?) ?)?(?:celsius|centigrade|c)"),
        Unit("°F", "temperature", "degF", r"(?:(?:°|deg(?:rees?)?) ?)?(?:fahrenheit|f)"),
        Unit("K", "temperature", "kelvin", "kelvins?|(?-i:K)"),
        Unit("mmol/L", "glucose", "glucose_millimolar", rf"(?:mmol|millimoles?) ?(?:/|per) ?(?:{_LITRE}|l)"),
        Unit("mg/dL", "glucose", "mg/dL", rf"(?:mg|milligrams?) ?(?:/|per) ?(?:deci{_LITRE}|dl)"),
        Unit("mmHg", "pressure", "mmHg", rf"mm ?hg|milli{_METRE} of mercury|torr"),
        Unit("kPa", "pressure", "kPa", "kpa|kilopascals?"),
        Unit("cmH2O", "pressure", "cmH2O", rf"cm ?h2o|centi{_METRE} of water"),
        Unit("psi", "pressure", "psi", "psi"),
        Unit("atm", "pressure", "atm", "atm|atmospheres?"),
        Unit("kg", "mass", "kg", "kgs?|kilo(?:gram(?:me)?)?s?"),
        Unit("lb", "mass", "lb", "lbs?|pounds?"),
        Unit("g", "mass", "g", "gram(?:me)?s?|gm?"),
        Unit("st", "mass", "stone", "stones?|st"),
        Unit("oz", "mass", "oz", "oz|ounces?"),
        Unit("mg", "mass", "mg", "mg|milligram(?:me)?s?"),
        Unit("mcg", "mass", "microgram", "mcg|[uμ]g|microgram(?:me)?s?"),
        Unit("cm", "length", "cm", f"cms?|centi{_METRE}"),
        Unit("m", "length", "m", f"{_METRE}|m"),
        Unit("in", "length", "inch", 'inch(?:es)?|in|"'),
        Unit("ft", "length", "ft", "ft|feet|foot|'"),
        Unit("mm", "length", "mm", f"mm|milli{_METRE}"),
        Unit("km", "length", "km", f"km|kilo{_METRE}"),
        Unit("mi", "length", "mile", "miles?|mi"),
        Unit("mL", "volume", "mL", f"mls?|cc|milli{_LITRE}"),
        Unit("L", "volume", "L", f"{_LITRE}|l"),
        Unit("dL", "volume", "dL", f"dl|deci{_LITRE}"),
        Unit("US fl oz", "volume", "fluid_ounce", r"(?:us )?(?:fl\.? ?oz|fluid ounces?)"),
        Unit("h", "time", "hour", "hours?|hrs?|h"),
        Unit("min", "time", "minute", "minutes?|mins?"),
        Unit("s", "time", "s", "seconds?|secs?|s"),
        Unit("days", "time", "day", "days?|d"),
        Unit("weeks", "time", "week", "weeks?|wks?"),
        Unit("years", "time", "year", "years?|yrs?"),  # of 365.25 days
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


@lru_cache(maxsize=1024)
def unit_named(spelling: str) -> str:
    """The symbol for a spelling, or "" if it is not a unit."""
    return next((unit.symbol for unit in UNITS.values() if re.fullmatch(unit.spellings, spelling, re.I)), "")


@contextmanager
def registry() -> Iterator[Any]:
    """One column at a time: two that loaded it at once would mix the quantities of two registries."""
    with _PINT_IN_USE:
        yield _registry()


@cache
def _registry() -> Any:
    """In fractions, so that 98.6 °F is exactly 37 °C. It is slow to load, and most sums do without it."""
    from pint import UnitRegistry

    units: Any = UnitRegistry(non_int_type=Fraction)  # type: ignore[arg-type]
    units.define("glucose_millimolar = 18.016 mg/dL")
    return units


def converted(number: Decimal, unit: str, target: str) -> Decimal:
    if unit == target:
        return number
    with registry() as units:
        exact = units.convert(Fraction(number), UNITS[unit].in_pint, UNITS[target].in_pint)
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

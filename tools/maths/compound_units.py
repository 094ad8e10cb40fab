"""Units such as mcg/kg/min, kept as they are written. One that Pint does not know can only cancel itself."""

import re
from collections import Counter
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from typing import Any

from tools.maths.units import UNIT, UNITS, plain, registry, unit_named

CURRENCY = r"[$€£₹¥]|(?<![a-z])(?:rs\.?|inr|usd|eur|gbp)"
_MORE = {  # symbol: its spellings, and its name in Pint
    "mmol": ("mmol|millimoles?", "mmol"),
    "µmol": ("[uμµ]mol|micromol(?:es?)?", "umol"),
    "nmol": ("nmol", "nmol"),
    "mol": ("mol", "mol"),
    "ng": ("ng|nanograms?", "ng"),
    "µL": ("[uμµ]l", "uL"),
    "bpm": ("bpm|brpm|rpm", "1/minute"),
    "beats": ("beats?", "count"),
    "breaths": ("breaths?|br", "count"),
    "mEq": ("meq", ""),
    "units": ("units?|iu|u", ""),
    "₹": (r"rs\.?|inr|rupees?", ""),
    "$": ("usd|dollars?", ""),
    "€": ("eur|euros?", ""),
    "£": ("gbp", ""),
    **{f"{word}s": (f"{word}s?", "") for word in ("dose", "tablet", "drop", "month")},
    "kcal": ("kcal", "kcal"),
    "mph": ("mph", "mile/hour"),
    "kph": ("kph|kmh", "km/hour"),
}
_SPELLINGS = "|".join(spellings for spellings, _ in _MORE.values())
_ONE = rf"(?!['\"])(?:{UNIT}|(?:{_SPELLINGS}|microg|°|{CURRENCY})(?![a-z]))(?!\(|\d)"
WRITTEN_UNIT = rf"(?:{_ONE}|(?=/{_ONE}))(?:(?: ?/ ?| per ){_ONE}(?:\^2)?)*"
_BODY_WEIGHT = ("kg", "lb", "st")
_ONE_OF = {"days": "day", "weeks": "week", "years": "year", "doses": "dose", "tablets": "tablet"}
_SQUARES = {2: "²", 3: "³"}

Powers = dict[str, int]


@lru_cache(maxsize=1024)
def powers_of(unit: str) -> Powers:
    powers: Powers = {}
    for place, side in enumerate(re.split("/| per ", unit)):
        for piece in filter(None, map(str.strip, side.split("·"))):
            raised = re.fullmatch(r"([a-zA-Z]+)\^?([²³23])", piece)
            name, power = (raised[1], int(plain(raised[2]))) if raised else (piece, 1)
            powers[_symbol(name)] = powers.get(_symbol(name), 0) + power * (-1 if place else 1)
    return {symbol: power for symbol, power in powers.items() if power}


def spelt(powers: Powers) -> str:
    def raised(symbol: str) -> str:
        size = abs(powers[symbol])
        return symbol if size == 1 else symbol + _SQUARES.get(size, f"^{size}")

    above = "·".join(raised(symbol) for symbol in powers if powers[symbol] > 0)
    return "/".join([above, *(_ONE_OF.get(s, raised(s)) for s in powers if powers[s] < 0)])


def product(left: str, right: str, exponent: int = 1) -> tuple[Decimal, str]:
    """The unit of left × right^exponent, with like units merged, and the factor that merging them takes."""
    if not right:
        return Decimal(1), left
    powers = Counter(powers_of(left))
    powers.update({symbol: power * exponent for symbol, power in powers_of(right).items()})
    scale, merged = Decimal(1), Counter[str]()
    for symbol, power in sorted(powers.items(), key=lambda item: item[0] not in _BODY_WEIGHT):
        # In mg/kg the two masses are of different things.
        like = [other for other in merged if not (other in _BODY_WEIGHT and symbol not in _BODY_WEIGHT)]
        like += [other for other in merged if other in _BODY_WEIGHT and merged[other] > 0 > power]
        kept = next((other for other in like if power and merged[other] and factor(symbol, other)), symbol)
        scale *= (factor(symbol, kept) or Decimal(1)) ** power
        merged[kept] += power
    return scale, spelt({symbol: merged[symbol] for symbol in powers if merged[symbol]})


def factor(unit: str, target: str) -> Decimal | None:
    """How many of `target` make one `unit`; None if they measure different things."""
    if powers_of(unit) == powers_of(target):
        return Decimal(1)
    exact = _exact_factor(unit, target)
    return None if exact is None else Decimal(exact.numerator) / exact.denominator


@lru_cache(maxsize=4096)
def _exact_factor(unit: str, target: str) -> Fraction | None:
    powers = Counter(powers_of(unit))
    powers.subtract(powers_of(target))
    names = {symbol: _in_pint(symbol) for symbol, power in powers.items() if power}
    if not all(names.values()):
        return None
    with registry() as units:
        ratio: Any = units.Quantity(Fraction(1))
        for symbol, name in names.items():
            ratio = ratio * units.Quantity(Fraction(1), name) ** powers[symbol]
        return Fraction(ratio.m_as("")) if ratio.dimensionless else None


def _in_pint(symbol: str) -> str:
    if symbol in UNITS:  # scales of temperature differ by more than a factor
        return "" if UNITS[symbol].kind == "temperature" else UNITS[symbol].in_pint
    return _MORE.get(symbol, ("", ""))[1]


def _symbol(spelling: str) -> str:
    more = (symbol for symbol, (pattern, _) in _MORE.items() if re.fullmatch(pattern, spelling, re.I))
    return unit_named(plain(re.sub("(?i)^microg$", "mcg", spelling))) or next(more, spelling)

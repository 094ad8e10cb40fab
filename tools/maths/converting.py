"""Conversions that need more than a factor: a syringe's strength, a weight, a frequency, a molar mass."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from decimal import Decimal
from functools import reduce
from itertools import product
from typing import NamedTuple

from tools.maths import compound_units
from tools.maths.arithmetic import combine, in_unit, numeric
from tools.maths.readings import Reading
from tools.page.text.signs import sign_of
from tools.tool import ToolError

# Grams a mole, and the charge where it is reported in mEq. Phosphate is reported as phosphorus.
_SUBSTANCES = {
    "glucose": ("180.16", 0),
    "creatinine": ("113.12", 0),
    "lactate": ("89.07", 1),
    "bilirubin": ("584.66", 0),
    "cholesterol": ("386.65", 0),
    "ldl": ("386.65", 0),
    "hdl": ("386.65", 0),
    "uric_acid": ("168.11", 0),
    "calcium": ("40.08", 2),
    "ionised_calcium": ("40.08", 2),
    "magnesium": ("24.305", 2),
    "phosphate": ("30.97", 0),
    "sodium": ("22.99", 1),
    "potassium": ("39.10", 1),
    "chloride": ("35.45", 1),
    "bicarbonate": ("61.02", 1),
}
_MAY_BE_MISSING = {"a weight": "kg", "a strength": "mg/mL", "a time": "h", "a molar mass": "g/mol"}


class Link(NamedTuple):
    """Something by which a reading may be multiplied or divided. It is found only if it is needed."""

    name: str  # empty for a constant, which the result does not mention
    units: tuple[str, ...]  # that it may have
    find: Callable[[], Reading]


class Used(NamedTuple):
    sign: str
    name: str
    value: Reading


def convert(reading: Reading, unit: str, on_the_page: list[Link]) -> tuple[Reading, list[Used]]:
    """With the fewest links that make the units fit."""
    if not numeric(reading).unit:
        is_a_fraction = unit == "%" and (reading.number <= 1 or len(reading.cells) != 1)
        return replace(reading, number=reading.number * (100 if is_a_fraction else 1), unit=unit, text=""), []
    if direct := in_unit(reading, unit):
        return direct, []
    links = [*on_the_page, *_links_of(reading)]
    for signs in _ways(reading.unit, unit, [link.units for link in links]):
        used = [
            Used(s, link.name, replace(link.find(), time=""))
            for s, link in zip(signs, links, strict=True)
            if s
        ]
        result = reduce(lambda so_far, one: combine(one.sign, so_far, one.value), used, reading)
        if fitted := in_unit(result, unit):
            return fitted, used
    signs = next(_ways(reading.unit, unit, [(one,) for one in _MAY_BE_MISSING.values()]), ())
    missing = [name for sign, name in zip(signs, _MAY_BE_MISSING, strict=False) if sign]
    without = f" without {' and '.join(missing)}" if 0 < len(missing) < 3 else ""
    raise ToolError(f"The units differ: {reading.unit} cannot be turned into {unit}{without}.")


def _ways(unit: str, target: str, links: list[tuple[str, ...]]) -> Iterator[tuple[str, ...]]:
    """For each link: multiply by it, divide by it, or leave it out. The simplest ways come first."""
    for signs in sorted(product(("*", "/", ""), repeat=len(links)), key=lambda signs: len("".join(signs))):
        for units in product(*(units if sign else ("",) for sign, units in zip(signs, links, strict=True))):
            joined = unit
            for sign, other in zip(signs, units, strict=True):
                joined = compound_units.product(joined, other, 1 if sign == "*" else -1)[1]
            if compound_units.factor(joined, target):
                yield signs


def _links_of(reading: Reading) -> Iterator[Link]:
    def known(name: str, number: Decimal | str | int, unit: str) -> Link:
        return Link(name, (unit,), lambda: Reading(Decimal(number), unit))

    if reading.hours and "/" not in reading.unit:
        yield known("over", reading.hours, "h")
    if reading.unit.endswith("/day"):
        yield known("", 1, "day")
    signs = set(map(sign_of, [reading.substance] if reading.substance else (c.label for c in reading.cells)))
    if len(signs) == 1 and (substance := _SUBSTANCES.get(signs.pop() or "")):
        yield known("", substance[0], "g/mol")
        if substance[1]:
            yield known("", substance[1], "mEq/mmol")

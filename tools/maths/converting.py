"""Conversions that need more than a factor: a syringe's strength, a weight, the hours, a molar mass."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from decimal import Decimal
from itertools import product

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
Link = tuple[str, tuple[str, ...], Callable[[], Reading]]  # its name, the units it may have, how it is found


def convert(
    reading: Reading, unit: str, on_the_page: list[Link]
) -> tuple[Reading, list[tuple[str, str, Reading]]]:
    """With the fewest links that make the units fit, and the sign, name and value of each."""
    if not numeric(reading).unit:
        if unit == "%" and (reading.number <= 1 or len(reading.cells) != 1):
            return replace(reading, number=reading.number * 100, unit=unit, text=""), []
        return replace(reading, unit=unit, text=""), []
    if direct := in_unit(reading, unit):
        return direct, []
    links = [*on_the_page, *_links_of(reading)]
    for powers in sorted(product((1, -1, 0), repeat=len(links)), key=lambda powers: sum(map(abs, powers))):
        chosen = [(link, power) for link, power in zip(links, powers, strict=True) if power]
        if any(compound_units.factor(joined, unit) for joined in _units_with(reading.unit, chosen)):
            result, used = reading, list[tuple[str, str, Reading]]()
            for (name, _, find), power in chosen:
                link = replace(find(), time="")
                used.append(("*" if power > 0 else "/", name, link))
                result = combine(used[-1][0], result, link)
            if fitted := in_unit(result, unit):
                return fitted, used
    raise ToolError(
        f"The units differ: {reading.unit} cannot be turned into {unit}{_wanting(reading, unit)}."
    )


def _units_with(unit: str, chosen: list[tuple[Link, int]]) -> Iterator[str]:
    for units in product(*(link[1] for link, _ in chosen)):
        joined = unit
        for other, (_, power) in zip(units, chosen, strict=True):
            joined = compound_units.product(joined, other, power)[1]
        yield joined


def _links_of(reading: Reading) -> Iterator[Link]:
    if reading.hours and "/" not in reading.unit:
        yield "over", ("h",), lambda: Reading(reading.hours or Decimal(0), "h")
    if reading.unit.endswith("/day"):
        yield "", ("day",), lambda: Reading(Decimal(1), "day")
    signs = {sign_of(cell.label) for cell in reading.cells} or {sign_of(reading.substance)}
    if len(signs) == 1 and (substance := _SUBSTANCES.get(signs.pop() or "")):
        yield "", ("g/mol",), lambda: Reading(Decimal(substance[0]), "g/mol")
        if substance[1]:
            yield "", ("mEq/mmol",), lambda: Reading(Decimal(substance[1]), "mEq/mmol")


def _wanting(reading: Reading, unit: str) -> str:
    needs = {"a weight": "kg", "a strength": "mg/mL", "a time": "h", "a molar mass": "g/mol"}
    for count in (1, 2):
        for powers in product((1, -1, 0), repeat=len(needs)):
            chosen = [((n, (u,), Reading), p) for (n, u), p in zip(needs.items(), powers, strict=True) if p]
            fits = len(chosen) == count and compound_units.factor(
                next(_units_with(reading.unit, chosen)), unit
            )  # type: ignore[arg-type]
            if fits:
                return f" without {' and '.join(link[0] for link, _ in chosen)}"
    return ""

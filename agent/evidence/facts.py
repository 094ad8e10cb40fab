"""A number whose origin is known, and the ways in which a later number can be the same one."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import product

from agent.run import Evidence, Source
from agent.text.numbers import Number, moments_in, numbers_in
from tools.maths.units import UNITS, converted, plain, quantities_in, unit_named
from tools.page.box import Box
from tools.page.content import Cell, Page
from tools.page.text.signs import sign_of
from tools.tool import ToolError

_DEEPEST_CHAIN = 8  # every operand is saved with its own operands, so a long chain would grow without end


@dataclass(frozen=True)
class Fact:
    evidence: Evidence
    unit: str = ""
    pair: str = ""

    @property
    def value(self) -> float:
        return self.evidence.value


def facts_in(
    text: str, source: Source, detail: str = "", regions: Iterable[Box] = (), step: int | None = None
) -> list[Fact]:
    origin = Evidence(value=0, source=source, detail=detail, regions=list(regions), step=step)
    years = re.findall(r"(?:19|20)\d\d(?=[^\d;])|(?<=[^\d;])\d{4}", ";".join(moments_in(text)))
    numbers = numbers_in(text) + numbers_in("; ".join(years))
    return [
        Fact(origin.model_copy(update={"value": n.value, "text": n.text}), n.unit, n.pair) for n in numbers
    ]


def facts_of(cell: Cell, source: Source = "page", step: int | None = None) -> list[Fact]:
    detail = cell.name
    if cell.corrected_from is not None:
        detail += f" (corrected by the presenter; read as {cell.was})"
    elif cell.axis:
        detail += f", about {cell.text}, measured from a mark against its axis"
    facts = facts_in(cell.text, source, detail, regions_of(cell), step)
    if len(facts) == 2 and (whole := _in_one_unit(cell, facts)):
        return [*facts, whole]
    return [replace(fact, unit=fact.unit or _unit_of(cell, fact.value)) for fact in facts]


def regions_of(cell: Cell) -> list[Box]:
    return [cell.box, cell.axis] if cell.axis and cell.corrected_from is None else [cell.box]


def calculated(value: float, detail: str, operands: Iterable[Evidence], step: int | None = None) -> Evidence:
    operands = [_pruned(operand, _DEEPEST_CHAIN) for operand in operands]
    regions = list(dict.fromkeys(box for operand in operands for box in operand.regions))
    origin = Evidence(value=value, text=f"{value:.6g}", source="calculated", detail=detail, step=step)
    return origin.model_copy(update={"operands": operands, "regions": regions})


def cell_behind(item: Evidence, page: Page) -> Cell | None:
    return next((cell for cell in page.cells if [cell.box] == item.regions[:1]), None)


def exactly(number: Number, facts: Iterable[Fact]) -> Evidence | None:
    return next((fact.evidence for fact in facts if any(map(number.equals, _readings(fact)))), None)


def rounded(number: Number, facts: Iterable[Fact]) -> Evidence | None:
    for fact in facts:
        if any(map(number.rounds, _readings(fact))):
            detail = ", ".join(filter(None, [fact.evidence.detail, f"rounded from {fact.evidence.text}"]))
            return fact.evidence.model_copy(update={"detail": detail})
    return None


def in_other_units(number: Number, facts: Iterable[Fact], units: Iterable[str] = ()) -> Evidence | None:
    """`units` are those that the number may be in if it has none of its own."""
    for fact, unit in product(facts, [number.unit] if number.unit else units):
        if fact.unit and fact.unit != unit and UNITS[fact.unit].kind == UNITS[unit].kind:
            value = float(converted(Decimal(repr(fact.value)), fact.unit, unit))
            if number.rounds(value):
                return calculated(value, f"{fact.evidence.text} {fact.unit} in {unit}", [fact.evidence])
    return None


def _readings(fact: Fact) -> tuple[float, ...]:
    # A change of -5 is "a fall of 5", and a balance of -400 is added as "- 400".
    return (fact.value, -fact.value) if fact.evidence.source in ("calculated", "question") else (fact.value,)


def _unit_of(cell: Cell, value: float) -> str:
    degrees = "°F" if value > 50 else "°C"
    return unit_named(plain(cell.unit)) or (degrees if sign_of(cell.label) == "temp" else "")


def _in_one_unit(cell: Cell, parts: list[Fact]) -> Fact | None:
    """5 ft 10 in, as 70 in."""
    try:
        [whole] = quantities_in(plain(f"{cell.text} {cell.unit}"))
    except (ValueError, ToolError):
        return None
    return Fact(calculated(float(whole.number), whole.text, [part.evidence for part in parts]), whole.unit)


def _pruned(evidence: Evidence, room: int) -> Evidence:
    """At most `room` levels, narrowing as it goes down. The regions still hold the whole chain."""
    below = room - (1 if len(evidence.operands) <= 2 else 3)
    operands = [_pruned(operand, below) for operand in evidence.operands] if below > 0 else []
    return evidence.model_copy(update={"operands": operands, "span": None})

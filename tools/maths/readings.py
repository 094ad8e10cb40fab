"""A number that remembers its unit, its time and its cells; and the names under which rows are kept."""

from dataclasses import dataclass
from decimal import Decimal
from typing import cast

from tools.page.content import Cell

ROW_NAMES = ("x", "y", "z", "u", "v", "w")
_MEMORY_KEY = "rows"


@dataclass(frozen=True)
class Reading:
    number: Decimal
    unit: str = ""
    time: str = ""  # empty once it mixes several times
    cells: tuple[Cell, ...] = ()  # every cell that it rests on
    hours: Decimal | None = None  # since the reading before it
    holds: bool | None = None  # set by a comparison
    reason: str = ""  # that comparison, in words


def named_rows(memory: dict[str, object]) -> dict[str, list[Reading]]:
    return cast(dict[str, list[Reading]], memory.setdefault(_MEMORY_KEY, {}))


def left_out(memory: dict[str, object]) -> dict[str, list[str]]:
    """For each named row, the times at which something is written that gave no reading."""
    return cast(dict[str, list[str]], memory.setdefault("left out", {}))


def name_row(readings: list[Reading], memory: dict[str, object]) -> str:
    """A row that is read again keeps its name."""
    rows = named_rows(memory)
    fresh = ROW_NAMES[len(rows)] if len(rows) < len(ROW_NAMES) else f"r{len(rows) + 1}"
    name = next((name for name, known in rows.items() if known == readings), fresh)
    rows[name] = readings
    return name

"""A number that remembers its unit, its time and its cells; and the names under which rows are kept."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from decimal import Decimal
from typing import cast

from tools.maths.numbers import rounded, written
from tools.page.content import Cell
from tools.page.text.units import CURRENCY_SIGNS

ROW_NAMES = ("x", "y", "z", "u", "v", "w")


@dataclass(frozen=True)
class Reading:
    number: Decimal
    unit: str = ""
    time: str = ""  # or a chart's category; empty once it mixes several
    cells: tuple[Cell, ...] = ()  # every cell that it rests on
    hours: Decimal | None = None  # since the reading before it
    minute: int | None = None  # since the page's first midnight
    text: str = ""  # in place of the number and unit, until a sum changes them: 128/82 mmHg, AF
    substance: str = ""  # where no cell says what it is a concentration or a dose of
    is_word: bool = False
    is_difference: bool = False  # a rise of 1 °C is a rise of 1.8 °F, not of 33.8
    is_ratio: bool | None = None  # a quotient, whose 0.72 is 72%; False once it is multiplied by 100
    is_at_least: bool = False  # a score with inputs missing
    is_time: bool = False  # its time is what was asked for
    limits: tuple[Decimal | None, Decimal | None] | None = None  # of a range or a target
    earlier: tuple["Reading", ...] = ()  # a report's previous results, oldest first
    before: "Reading | None" = None  # of a running total, the one that it adds to
    holds: bool | None = None  # set by a comparison
    reason: str = ""  # that comparison, in words

    def amount(self, digits: int = 3) -> str:
        if self.text:
            return self.text
        if self.unit in CURRENCY_SIGNS:
            return f"{'-' * (self.number < 0)}{self.unit}{rounded(abs(self.number), 2)}"
        number = written(self.number, digits)
        unit = self.unit.removesuffix("s" * (self.unit == "readings" and self.number == 1))
        return f"{number}{'' if unit == '%' else ' '}{unit}".strip()

    def stated(self, digits: int = 3) -> str:
        return self.amount(digits) + (f" at {self.time}" if self.time else "")


Row = list[Reading]
Value = Reading | Row


def as_row(value: Value) -> Row:
    return value if isinstance(value, list) else [value]


def cells_of(readings: Iterable[Reading]) -> tuple[Cell, ...]:
    return tuple({(c.label, c.box): c for reading in readings for c in reading.cells}.values())


def each(function: Callable[..., Reading], *values: Value) -> Value:
    """Apply it at every time that all the rows have. Two rows meet by time, never by position."""
    rows = [value for value in values if isinstance(value, list)]
    if not rows:
        return function(*values)
    by_time = [{item.time: item for item in value} if isinstance(value, list) else {} for value in values]
    results = []
    for item in rows[0]:
        partners = [
            item if value is rows[0] else times.get(item.time) if isinstance(value, list) else value
            for value, times in zip(values, by_time, strict=True)
        ]
        if None not in partners:
            results.append(function(*partners))
    return results


def named_rows(memory: dict[str, object]) -> dict[str, tuple[Row, list[str]]]:
    """Each with the times at which something is written that gave no reading."""
    return cast(dict[str, tuple[Row, list[str]]], memory.setdefault("rows", {}))


def name_row(readings: Row, gaps: list[str], memory: dict[str, object]) -> str:
    """A row that is read again keeps its name."""
    rows = named_rows(memory)
    fresh = ROW_NAMES[len(rows)] if len(rows) < len(ROW_NAMES) else f"r{len(rows) + 1}"
    name = next((name for name, (known, _) in rows.items() if known == readings), fresh)
    rows[name] = readings, gaps
    return name

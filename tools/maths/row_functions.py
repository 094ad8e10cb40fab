"""What calc can do with a whole row. Each result keeps the cells that decided it."""

import statistics
from collections.abc import Callable, Iterable
from dataclasses import replace
from decimal import Decimal
from functools import partial
from itertools import pairwise

from tools.maths.readings import Reading
from tools.page.content import Cell
from tools.tool import ToolError

Row = list[Reading]
Value = Reading | Row


def cells_of(readings: Iterable[Reading]) -> tuple[Cell, ...]:
    return tuple({id(cell): cell for reading in readings for cell in reading.cells}.values())


def held(row: Row) -> Row:
    """After a comparison, the readings for which it holds; otherwise all of them."""
    return [replace(reading, holds=None) for reading in row if reading.holds is not False]


def some(row: Row) -> Row:
    if not (found := held(row)):
        raise ToolError("No reading meets that condition.")
    return found


def whole(number: Reading) -> int:
    if abs(number.number) > 10**6 or number.number != int(number.number):
        raise ToolError("A place in a row is a whole number, like nth(x, 2).")
    return int(number.number)


def at_index(row: Row, index: int) -> Reading:
    if not -len(row) <= index < len(row):
        raise ToolError(f"There are only {len(row)} readings.")
    return row[index]


def _nth(row: Row, place: Reading) -> Reading:
    """Counted from 1, or back from -1."""
    if not (number := whole(place)):
        raise ToolError("nth counts from 1, or back from -1.")
    return at_index(some(row), number - (number > 0))


def _end(row: Row, count: Reading | None = None, *, last: bool) -> Value:
    row = some(row)
    if count is None:
        return row[-1 if last else 0]
    size = max(whole(count), 1)
    at_index(row, size - 1)
    return row[-size:] if last else row[:size]


def _sorted(row: Row) -> Row:
    cells = cells_of(row)
    return [replace(reading, cells=cells) for reading in sorted(some(row), key=lambda item: item.number)]


def _extreme(row: Row, *, pick: Callable[..., Decimal]) -> Reading:
    """A tie names every time at which it was reached."""
    number = pick(reading.number for reading in some(row))
    tied = [reading for reading in some(row) if reading.number == number]
    times = " and ".join(reading.time for reading in tied if reading.time)
    return replace(tied[0], time=times, cells=cells_of(row))


def _summary(row: Row, *, function: Callable[[list[Decimal]], Decimal]) -> Reading:
    return Reading(function([reading.number for reading in some(row)]), row[0].unit, cells=cells_of(row))


def _count(row: Row) -> Reading:
    count = len(held(row))
    return Reading(Decimal(count), "reading" if count == 1 else "readings", cells=cells_of(row))


def _sum(row: Row) -> Reading:
    is_condition = any(reading.holds is not None for reading in row)
    return _count(row) if is_condition else _summary(row, function=lambda numbers: sum(numbers, Decimal(0)))


def _hours(row: Row) -> Reading:
    spans = [reading.hours for reading in some(row)]
    if None in spans:
        raise ToolError("These readings have no times of day. Give the hours as a number.")
    return Reading(sum(filter(None, spans), Decimal(0)), "hours", cells=cells_of(row))


def _diff(row: Row) -> Row:
    return [
        Reading(later.number - earlier.number, later.unit, later.time, cells_of([earlier, later]))
        for earlier, later in pairwise(some(row))
    ]


def _verdict(row: Row, *, decided_by: bool) -> Reading:
    """One reading that holds settles `any`, and one that does not settles `all`."""
    if not row or any(reading.holds is None for reading in row):
        raise ToolError("any and all take a comparison, like any(x > 100).")
    every = f"{'none' if decided_by else 'each'} of {len(row)} readings"
    otherwise = Reading(Decimal(0), holds=not decided_by, reason=f"it holds for {every}")
    return replace(next((item for item in row if item.holds == decided_by), otherwise), cells=cells_of(row))


ROW_FUNCTIONS: dict[str, Callable[..., Value]] = {
    **dict.fromkeys(("mean", "avg", "average"), partial(_summary, function=statistics.mean)),
    **dict.fromkeys(("count", "len"), _count),
    "median": partial(_summary, function=statistics.median),
    "stdev": partial(_summary, function=statistics.stdev),
    "sum": _sum,
    "min": partial(_extreme, pick=min),
    "max": partial(_extreme, pick=max),
    "first": partial(_end, last=False),
    "last": partial(_end, last=True),
    "nth": _nth,
    "sorted": _sorted,
    "diff": _diff,
    "hours": _hours,
    "any": partial(_verdict, decided_by=True),
    "all": partial(_verdict, decided_by=False),
}

"""What calc can do with a whole row. Each result keeps the cells that decided it."""

import statistics
from collections.abc import Callable
from dataclasses import replace
from decimal import Decimal
from functools import partial
from itertools import groupby, pairwise

from tools.maths.arithmetic import alike, combine, numeric
from tools.maths.compound_units import powers_of
from tools.maths.readings import Reading, Row, Value, as_row, cells_of
from tools.tool import ToolError

NONE_MEETS = "No reading meets that condition."
_TAKE_A_COUNT = ("first", "last", "nth", "highest", "lowest")


def call(name: str, arguments: list[Value]) -> Value:
    first, *rest = arguments
    if isinstance(first, Reading) and first.earlier and (name in _TAKE_A_COUNT or not rest):
        first = [*first.earlier, first]
    if name not in _TAKE_A_COUNT:
        return ROW_FUNCTIONS[name]([item for argument in (first, *rest) for item in as_row(argument)])
    if len(rest) > 1 or (name == "nth" and not rest):
        raise ToolError(f"{name} does not take that. Write like last(HR, 3) or nth(HR, 2).")
    return ROW_FUNCTIONS[name](as_row(first), *map(whole, rest))


def held(row: Row) -> Row:
    """After a comparison, the readings for which it holds; otherwise all of them."""
    return [replace(reading, holds=None) for reading in row if reading.holds is not False]


def some(row: Row) -> Row:
    if not (found := held(row)):
        raise ToolError(NONE_MEETS)
    return found


def whole(number: Value) -> int:
    if isinstance(number, list) or abs(number.number) > 10**6 or number.number != int(number.number):
        raise ToolError("A place in a row is a whole number, like nth(HR, 2).")
    return int(number.number)


def at_index(row: Row, index: int) -> Reading:
    if not -len(row) <= index < len(row):
        raise ToolError(f"There are only {len(row)} readings.")
    return row[index]


def at_moments(row: Row, word: str, moments: Row) -> Value:
    """One row at, before or after the times that another has picked out."""
    tests = {time: test for test in some(moments) for time in test.time.split(" and ")}
    if word in ("when", "where", "while", "at"):
        found = [replace(r, cells=cells_of([r, tests[r.time]])) for r in row if r.time in tests]
    else:
        moment = some(moments)[0]
        if moment.minute is None or any(item.minute is None for item in row):
            raise ToolError(f"{word} needs readings with times of day.")
        sides = {"before": (-1,), "until": (-1, 0), "since": (0, 1), "after": (1,)}[word]
        gaps = [(item.minute or 0) - moment.minute for item in row]
        found = [r for r, gap in zip(row, gaps, strict=True) if (gap > 0) - (gap < 0) in sides]
    if not found:
        name = row[0].cells[0].label if row and row[0].cells else "That"
        raise ToolError(f"{name} has no reading {'at' if word[0] == 'w' else word} {', '.join(tests)}.")
    return found[0] if len(found) == 1 else found


def _numbers(row: Row) -> Row:
    """In one unit."""
    row = [*map(numeric, some(row))]
    first = next((item for item in row if item.unit), row[0])
    return [replace(alike(first, item)[1], unit=first.unit) for item in row]


def _nth(row: Row, place: int) -> Reading:
    """Counted from 1, or back from -1."""
    if not place:
        raise ToolError("Places count from 1, or back from -1.")
    return at_index(some(row), place - (place > 0))


def _end(row: Row, count: int | None = None, *, last: bool) -> Value:
    row = some(row)
    if count is None:
        return row[-1 if last else 0]
    size = max(count, 1)
    at_index(row, size - 1)
    return row[-size:] if last else row[:size]


def _sorted(row: Row) -> Row:
    cells = cells_of(row)
    return [replace(reading, cells=cells) for reading in sorted(_numbers(row), key=lambda item: item.number)]


def _extreme(row: Row, place: int = 1, *, sign: int) -> Reading:
    """A tie names every time at which it was reached."""
    number = _nth(_sorted(row), -sign * place).number
    tied = [reading for reading in _numbers(row) if reading.number == number]
    times = " and ".join(dict.fromkeys(reading.time for reading in tied if reading.time))
    return replace(tied[0], time=times, cells=cells_of(row))


def _summary(row: Row, *, function: Callable[[list[Decimal]], Decimal]) -> Reading:
    readings = _numbers(row)
    spans = {item.hours for item in readings}
    number, hours = function([item.number for item in readings]), spans.pop() if len(spans) == 1 else None
    kind = readings[0]
    summary = Reading(number, kind.unit, cells=cells_of(row), hours=hours)
    return replace(summary, is_difference=kind.is_difference, is_ratio=kind.is_ratio)


def _count(row: Row) -> Reading:
    if len(row) == 1 and row[0].is_word and row[0].holds is None and ", " in row[0].text:
        raise ToolError(f"That is one entry, which may list several: {row[0].text}.")
    count = len(held(row))
    is_timed = any(item.minute is not None for item in row)
    return Reading(Decimal(count), "readings" * is_timed, cells=cells_of(row))


def gained(item: Reading) -> Reading:
    """What a running total grew by. Any other reading is itself."""
    if not item.before:
        return item
    return replace(item, number=combine("-", item, item.before).number, text="", before=None)


def total(row: Row) -> Reading:
    """Hourly rates add up to an amount."""
    if any(reading.holds is not None for reading in row):
        return _count(row)
    row = [*map(gained, row)]
    if all(item.hours and {"h", "min"} & set(powers_of(item.unit)) and item.unit[0] != "/" for item in row):
        row = [combine("*", item, Reading(item.hours or Decimal(0), "h")) for item in row]
    hours = _hours(row).number if all(item.hours for item in row) else None
    return replace(_summary(row, function=lambda numbers: sum(numbers, Decimal(0))), hours=hours)


def _hours(row: Row) -> Reading:
    spans = [reading.hours for reading in held(row)]
    if None in spans:
        raise ToolError("These readings have no times of day. Use count(), or give the hours as a number.")
    hours = sum(filter(None, spans), Decimal(0))
    return Reading(hours, "hour" if hours == 1 else "hours", cells=cells_of(row))


def _longest(row: Row) -> Reading:
    runs = [_hours([*run]) for _, run in groupby(row, lambda item: item.holds)]
    return replace(max(runs, key=lambda run: run.number), cells=cells_of(row))


def _spread(row: Row) -> Reading:
    return replace(_summary(row, function=lambda numbers: max(numbers) - min(numbers)), is_difference=True)


def _share(row: Row) -> Reading:
    return Reading(Decimal(100 * len(held(row))) / len(row), "%", cells=cells_of(row))


def _diff(row: Row) -> Row:
    return [
        replace(combine("-", later, earlier), time=later.time, minute=later.minute)
        for earlier, later in pairwise(_two_or_more(row))
    ]


def _change(row: Row) -> Reading:
    return replace(combine("-", _two_or_more(row)[-1], some(row)[0]), time="")


def _percent_change(row: Row) -> Reading:
    change = _change(row)
    return replace(change, number=100 * change.number / some(row)[0].number, unit="%")


def _two_or_more(row: Row) -> Row:
    if len(some(row)) < 2:
        raise ToolError("There is only one reading, so there is no change.")
    return some(row)


def _changes(row: Row) -> Row:
    return [replace(b, holds=b.amount() != a.amount()) for a, b in pairwise(_two_or_more(row))]


def _when(row: Row) -> Value:
    if not all(item.time for item in row):
        raise ToolError("That has no time. Write like when(HR > 100) or when(max(HR)).")
    times = [replace(item, is_time=True, cells=cells_of(row)) for item in some(row)]
    return times[0] if len(times) == 1 else times


def _verdict(row: Row, *, decided_by: bool) -> Reading:
    """One reading that holds settles `any`, and one that does not settles `all`."""
    if not row or any(reading.holds is None for reading in row):
        raise ToolError("any and all take a comparison, like any(HR > 100).")
    every = f"{'none' if decided_by else 'each'} of {len(row)} readings"
    otherwise = Reading(Decimal(0), holds=not decided_by, reason=f"it holds for {every}")
    return replace(next((item for item in row if item.holds == decided_by), otherwise), cells=cells_of(row))


ROW_FUNCTIONS: dict[str, Callable[..., Value]] = {
    **dict.fromkeys(("mean", "avg", "average"), partial(_summary, function=statistics.mean)),
    **dict.fromkeys(("count", "len"), _count),
    **dict.fromkeys(("sum", "total"), total),
    **dict.fromkeys(("max", "highest"), partial(_extreme, sign=1)),
    **dict.fromkeys(("min", "lowest"), partial(_extreme, sign=-1)),
    **dict.fromkeys(("spread", "range"), _spread),
    "median": partial(_summary, function=statistics.median),
    "stdev": partial(_summary, function=statistics.stdev),
    "first": partial(_end, last=False),
    "last": partial(_end, last=True),
    "nth": _nth,
    "sorted": _sorted,
    "diff": _diff,
    "change": _change,
    "percent_change": _percent_change,
    "changes": _changes,
    "hours": _hours,
    "longest": _longest,
    "share": _share,
    "when": _when,
    "any": partial(_verdict, decided_by=True),
    "all": partial(_verdict, decided_by=False),
}

"""A stretch of a row: "after 10:00", "from 8 am to noon", "in the last 4 hours"."""

import re
from collections.abc import Sequence
from decimal import Decimal
from itertools import accumulate, groupby, pairwise
from math import inf
from typing import NamedTuple

from tools.page.content import Cell
from tools.page.text.times import column_at, minutes, time_of, times_in
from tools.tool import ToolError

_DAY = 1440
_NUMBERS = "one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
# Our own conventions. An observation gives the times that were really taken in.
_PARTS_OF_THE_DAY = {"night": (20, 8), "morning": (6, 12), "afternoon": (12, 18), "evening": (18, 24)}
_WINDOW = re.compile(
    r",? (?P<text>(?:from|between) (?P<start>.+?)(?: (?:to|and|until|till) | ?[-–] ?)(?P<end>.+)"
    r"|(?:at )?(?P<first>\d\d?:\d\d)(?: to | ?[-–] ?)(?P<second>\d\d?:\d\d)"
    r"|(?:(?:in|over|for|during|across|within) )?(?:the )?(?P<side>last|past|previous|first) "
    rf"(?:(?P<hours>\d{{1,3}}|{'|'.join(_NUMBERS)})[ -]?(?:h|hrs?|hours?)|hour)"
    rf"|(?:over|this |last |at |(?:in|during|through|over) the )(?P<part>{'|'.join(_PARTS_OF_THE_DAY)})"
    r"|(?P<word>after|since|from|before|prior to|until|till|up to|up until|by) "
    r"(?P<time>.+?)(?: on(?:wards?)?)?)$",
    re.IGNORECASE,
)


class Window(NamedTuple):
    text: str
    start: str = ""
    end: str = ""
    strict: bool = False  # "after" and "before" leave out the time that they name
    hours: int = 0  # at the row's end; if negative, at its start
    part: str = ""  # of the day

    def said(self, cells: list[Cell]) -> str:
        return f"{self.text} ({cells[0].column} to {cells[-1].column})" if self.part and cells else self.text

    def of(self, row: list[Cell]) -> list[Cell]:
        columns = [cell.column for cell in row]
        clock = elapsed(columns)
        if (self.hours or self.part) and not clock:
            raise ToolError("These readings have no times of day, so their hours cannot be counted.")
        if self.part:
            return _latest_stretch(row, clock, *_PARTS_OF_THE_DAY[self.part])
        places = clock or list(range(len(columns)))
        low = _place(self.start, columns, clock) if self.start else -inf
        high = _place(self.end, columns, clock) if self.end else inf
        if self.hours:
            low, high = (
                (places[-1] - self.hours * 60, inf) if self.hours > 0 else (-inf, places[0] - self.hours * 60)
            )
        if high < low:
            raise ToolError(
                f"On this page {self.end} comes before {self.start}. Give the earlier time first."
            )
        return [
            cell
            for cell, place in zip(row, places, strict=True)
            if (low < place < high if self.strict else low <= place <= high)
        ]


def split_window(argument: str, columns: Sequence[str] = ()) -> tuple[str, Window | None]:
    """What stands before the window, and the window. Its ends are times, or else among `columns`."""
    argument = " ".join(argument.split())
    found = _WINDOW.search(argument[:200])
    if not found:
        return argument, None
    ends = [end for end in found.group("start", "end", "time") if end]
    has_times = re.search(r"(?i)\d|noon|mid|clock|[ap]\.?m\b", found["text"])
    if ends and not has_times and not all(column_at(columns, end) for end in ends):
        return argument, None  # "Weight before dialysis" is a label
    label, text, word = argument[: found.start()], found["text"], (found["word"] or "").lower()
    if found["part"]:  # "at 3 in the morning" is a time
        return (
            (argument, None)
            if re.search(r"(?i)\bat \w", label)
            else (label, Window(text, part=found["part"].lower()))
        )
    if found["side"]:
        said = (found["hours"] or "1").lower()
        hours = max(int(said) if said.isdigit() else _NUMBERS.index(said) + 1, 1)
        return label, Window(text, strict=True, hours=-hours if found["side"].lower() == "first" else hours)
    if not word:
        both = [time.time for time in times_in(text)]  # in "from 2 to 5 pm", the pm is shared
        start, end = found["start"] or found["first"], found["end"] or found["second"]
        return label, Window(text, both[0] if len(both) == 2 and start.isdigit() else start, end)
    start, end = (found["time"], "") if word in ("after", "since", "from") else ("", found["time"])
    return label, Window(text, start, end, strict=word in ("after", "before", "prior to"))


def elapsed(columns: list[str]) -> list[int]:
    """Each column's minutes since the first midnight; empty unless all are times of day."""
    times = [time_of(column) or next((found.time for found in times_in(column)), "") for column in columns]
    if not times or not all(times):
        return []
    gaps = [(minutes(later) - minutes(earlier)) % _DAY or _DAY for earlier, later in pairwise(times)]
    return list(accumulate(gaps, initial=minutes(times[0])))


def hours_covered(row: list[Cell]) -> dict[str, Decimal]:
    """A reading covers the time since the column before it; the first covers as much as the second.

    A volume has gathered since the last one, over any blank columns.
    """
    columns = [cell.column for cell in row]
    gaps = [Decimal(later - earlier) / 60 for earlier, later in pairwise(elapsed(columns))]
    hours = dict(zip(columns, gaps[:1] + gaps, strict=False))
    for before, cell in pairwise(row if hours and row[0].unit.lower() == "ml" else ()):
        hours[cell.column] += 0 if before.text else hours[before.column]
    return hours


def _latest_stretch(row: list[Cell], clock: list[int], start: int, end: int) -> list[Cell]:
    def is_inside(pair: tuple[Cell, int]) -> bool:
        return (pair[1] - start * 60) % _DAY <= (end - start) * 60 % _DAY

    stretches = [
        [cell for cell, _ in run]
        for inside, run in groupby(zip(row, clock, strict=True), is_inside)
        if inside
    ]
    return max(reversed(stretches), key=len, default=[])


def _place(time: str, columns: list[str], clock: list[int]) -> float:
    """A time that heads no column falls between them, on whichever day is nearest."""
    if column := column_at(columns, time):
        return clock[columns.index(column)] if clock else columns.index(column)
    named = times_in(f"at {time}")
    if not named or not clock:
        raise ToolError(f"'{time[:40]}' is no time on this page. Write like row[HR after 10:00].")
    days = range(-1, clock[-1] // _DAY + 2)
    middle = (clock[0] + clock[-1]) / 2
    return min((minutes(named[0].time) + day * _DAY for day in days), key=lambda at: abs(at - middle))

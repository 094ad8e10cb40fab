"""A stretch of a row: "after 10:00", "from 8 am to noon", "in the last 4 hours"."""

import re
from decimal import Decimal
from itertools import accumulate, pairwise
from math import inf
from typing import NamedTuple

from tools.page.content import Cell
from tools.page.text.times import column_at, minutes, time_of, times_in
from tools.tool import ToolError

_DAY = 1440
_WINDOW = re.compile(
    r",? (?P<text>(?:from|between) (?P<start>.+?) (?:to|and|until|till) (?P<end>.+)"
    r"|(?:(?:in|over|for) )?(?:the )?(?:last|past) (?P<hours>\d{1,3}) ?(?:h|hrs?|hours?)"
    r"|(?P<word>after|since|from|before|until|till|up to) (?P<time>.+?)(?: on(?:wards?)?)?)$",
    re.IGNORECASE,
)


class Window(NamedTuple):
    text: str
    start: str = ""
    end: str = ""
    strict: bool = False  # "after" and "before" leave out the time that they name
    hours: int = 0

    def of(self, row: list[Cell]) -> list[Cell]:
        columns = [cell.column for cell in row]
        clock = elapsed(columns)
        if self.hours and not clock:
            raise ToolError("These readings have no times of day, so their hours cannot be counted.")
        places = clock or list(range(len(columns)))
        low = _place(self.start, columns, clock) if self.start else -inf
        high = _place(self.end, columns, clock) if self.end else inf
        if self.hours:
            low = places[-1] - self.hours * 60
        if high < low:
            raise ToolError(
                f"On this page {self.end} comes before {self.start}. Give the earlier time first."
            )
        return [
            cell
            for cell, place in zip(row, places, strict=True)
            if (low < place < high if self.strict else low <= place <= high)
        ]


def split_window(argument: str) -> tuple[str, Window | None]:
    """What stands before the window, and the window."""
    argument = " ".join(argument.split())
    found = _WINDOW.search(argument[:200])
    if not found or not re.search(r"\d|noon|mid|clock|[ap]\.?m\b", found["text"], re.IGNORECASE):
        return argument, None  # "Weight before dialysis" is a label
    label, text, word = argument[: found.start()], found["text"], (found["word"] or "").lower()
    if found["hours"]:
        return label, Window(text, strict=True, hours=max(int(found["hours"]), 1))
    if not word:
        return label, Window(text, found["start"], found["end"])
    start, end = (found["time"], "") if word in ("after", "since", "from") else ("", found["time"])
    return label, Window(text, start, end, strict=word in ("after", "before"))


def elapsed(columns: list[str]) -> list[int]:
    """Each column's minutes since the first midnight; empty unless all are times of day."""
    times = [time_of(column) or next((found.time for found in times_in(column)), "") for column in columns]
    if not times or not all(times):
        return []
    gaps = [(minutes(later) - minutes(earlier)) % _DAY or _DAY for earlier, later in pairwise(times)]
    return list(accumulate(gaps, initial=minutes(times[0])))


def hours_covered(row: list[Cell]) -> dict[str, Decimal]:
    """A reading covers the time since the column before it; the first covers as much as the second."""
    columns = [cell.column for cell in row]
    gaps = [Decimal(later - earlier) / 60 for earlier, later in pairwise(elapsed(columns))]
    return dict(zip(columns, gaps[:1] + gaps, strict=False))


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

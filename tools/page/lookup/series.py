"""One label's cells over time, or a chart's series, within the window that a request names."""

import re
from collections.abc import Sequence
from decimal import Decimal
from itertools import accumulate, compress, groupby, pairwise
from math import inf
from typing import NamedTuple

from tools.maths.clock import clock_sum
from tools.page.content import Cell, Page, columns_of
from tools.page.lookup import choosing
from tools.page.lookup.choosing import twins_of
from tools.page.lookup.find import label_spelt, look_up, wanted_in
from tools.page.lookup.labels import FULL_STOP, more_unread
from tools.page.lookup.limits import limit_asked
from tools.page.lookup.medicines import medicine_named
from tools.page.text.drugs import generics_in
from tools.page.text.ranges import is_aside, role_of
from tools.page.text.times import (
    HOURS,
    TOTALS,
    column_at,
    days_between,
    is_date,
    is_timed,
    minutes,
    span_of,
    time_of,
    times_in,
)
from tools.page.text.totals import items_on
from tools.tool import ToolError

_DAY = 1440
# Our own conventions. An observation gives the times that were really taken in.
_PARTS_OF_THE_DAY = {"night": (20, 8), "morning": (6, 12), "afternoon": (12, 18), "evening": (18, 24)}
_WINDOW = re.compile(
    r",? (?P<text>(?:from|between) (?P<start>.+?)(?: (?:to|and|until|till) | ?[-–] ?)(?P<end>.+)"
    r"|(?:at )?(?P<first>\d\d?:\d\d)(?: to | ?[-–] ?)(?P<second>\d\d?:\d\d)"
    r"|(?:(?:in|over|for|during|across|within) )?(?:the )?(?P<side>last|past|previous|first) "
    rf"(?:(?P<hours>\d{{1,3}}|{'|'.join(HOURS)})[ -]?(?:h|hrs?|hours?)|hour)"
    rf"|(?:over|this |last |at |(?:in|during|through|over) the )(?P<part>{'|'.join(_PARTS_OF_THE_DAY)})"
    r"|(?P<word>after|since|from|before|prior to|until|till|up to and including|up to|up until|by) "
    r"(?!(?:breakfast|lunch|dinner|supper|bed) (?:on|at) )(?P<time>.+?)(?: on(?:wards?)?)?)$",
    re.IGNORECASE,
)
_CONDITION = re.compile(r"(?i)(?<= )(after|before|since|until|while|during|except|excluding|without) .*")
_NO_EVENT = {"the", "a", "her", "his", "she", "he", "was", "is", "were", "being", "on", "in", "into", "to"}


class Window(NamedTuple):
    """A stretch of a row: "after 10:00", "from 8 am to noon", "in the last 4 hours"."""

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
            reach = self.hours * 60
            low, high = (places[-1] - reach, inf) if reach > 0 else (-inf, places[0] - reach)
        if high < low:
            order = f"{self.end} comes before {self.start}"
            raise ToolError(f"On this page {order}. Give the earlier time first.")
        if span_of(columns[0]) and not self.hours:  # each is placed by its start
            return list(compress(row, (low <= place < high for place in places)))
        inside = (low < place < high if self.strict else low <= place <= high for place in places)
        return list(compress(row, inside))


def split_window(argument: str, columns: Sequence[str] = ()) -> tuple[str, Window | None]:
    """What stands before the window, and the window. Its ends are times, or else among `columns`."""
    argument = " ".join(argument.split())
    found = _WINDOW.search(argument[:200])
    if not found:
        span = re.fullmatch(r"(.+?),? (?:at |in )?((\S+?)(?: to |[-–])(\S+))", argument[:200])  # Apr to Jun
        named = {column_at(columns, end) for end in span.group(3, 4)} if span else set()
        is_span = span and len(named - {None}) == 2 and span[2] not in columns and not is_date(span[2])
        return (span[1], Window(span[2], span[3], span[4])) if span and is_span else (argument, None)
    ends = [end for end in found.group("start", "end", "time") if end]
    has_times = re.search(r"(?i)\d|noon|\bmid-?(?:day|night)|clock|\b[ap]\.?m\b", found["text"])
    if ends and not has_times and not all(column_at(columns, end) for end in ends):
        return argument, None  # "Weight before dialysis" is a label
    label, text, word = argument[: found.start()], found["text"], (found["word"] or "").lower()
    if found["part"]:  # "at 3 in the morning" is a time
        is_a_time = re.search(r"(?i)\bat \w", label)
        return (argument, None) if is_a_time else (label, Window(text, part=found["part"].lower()))
    if found["side"]:
        label += " in" * bool(re.match(r"(?i)fluids? in ", argument))  # that "in" is half of the name
        said = (found["hours"] or "1").lower()
        hours = max(int(said) if said.isdigit() else HOURS.index(said) + 1, 1)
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
    days = days_between([column.rpartition(" ")[0] for column in columns])
    for at, count in enumerate(days if days and min(days) >= 0 else ()):
        gaps[at] = max(gaps[at], minutes(times[at + 1]) - minutes(times[at]) + count * _DAY)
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

    runs = [list(run) for inside, run in groupby(zip(row, clock, strict=True), is_inside) if inside]
    return [cell for cell, _ in max(reversed(runs), key=len, default=[])]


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


class Request(NamedTuple):
    label: str
    column: str
    window: Window | None


class Series(NamedTuple):
    title: str
    whole: list[Cell]
    cells: list[Cell]  # those in the window
    untimed: list[str]  # headings that were misread, and so have no place in time
    twins: list[str]  # other labels that fit as well
    caveat: str | None


def request_in(argument: str, page: Page) -> Request:
    columns = columns_of(page.cells)
    wanted, window = (argument, None) if argument in page.labels else split_window(argument, columns)
    if window and label_spelt(page, f"{wanted} {window.text.split()[0]}"):  # "Taken by at 12:30"
        wanted, window = argument, None
    label, column = wanted_in(wanted, page)
    if not window and not label_spelt(page, label):
        around, window = _around_an_event(wanted, page)
        label, column = wanted_in(around, page) if around != wanted else (label, column)
    later = clock_sum(column) if re.search(" [-+] ", column) else None  # at 13:00 + 2 h
    return Request(label, later.text if later else column, window)


def _around_an_event(argument: str, page: Page) -> tuple[str, Window | None]:
    """ "MAP after the bolus", where a row first has that word, or the one note with it gives one time."""
    found = re.fullmatch(r"(?i)(.+) (after|before|since|until) (.+)", argument)
    if not found or not (event := _stems(found[3])):
        return argument, None
    charted = [c.column for c in page.cells if is_timed(c.column) and event <= _stems(c.text)]
    notes = [f"{c.label} {c.text}" for c in page.cells if not c.column] + [line.text for line in page.lines]
    sentences = [part for line in notes for whole in FULL_STOP.split(line) for part in whole.split("; ")]
    noted = {at.time for part in sentences if event <= _stems(part) for at in times_in(part)}
    times = charted[:1] or noted
    return split_window(f"{found[1]} {found[2]} {times.pop()}") if len(times) == 1 else (argument, None)


def _stems(text: str) -> set[str]:
    return {key[:5] for key in generics_in(text)} - _NO_EVENT


def series_named(page: Page, request: Request, argument: str) -> Series | None:
    """None for nothing, a single value, a prescription, or a row's reference range."""
    label, window = request.label, request.window
    if re.fullmatch(r"(?i)(?:the )?(?:items|goods|prices)", label) and (items := items_on(page)):
        items = [cell.model_copy(update={"column": cell.label}) for cell in items]
        return Series("Items", items, items, [], [], None)
    if not label or medicine_named(page, label)[0] or (limit_asked(label) and not label_spelt(page, label)):
        return None
    spelt = choosing.cells_for(page, label, timed=True)
    rows = choosing.rows_fitting(page, spelt or look_up(page, label), argument)
    named = spelt if spelt and spelt[0].label == label else next(iter(rows), [])
    whole = [cell for cell in named if is_timed(cell.column) or cell.column.isdigit()]
    if len(whole) < 2 and all(cell.column and not role_of(cell.column) for cell in named):
        whole = named  # a chart's series, whose columns are names
    if len(whole) < 2:
        return None
    if (condition := _CONDITION.search(label)) and condition[1].lower() not in whole[0].label.lower():
        raise ToolError(f"'{condition[0][:40]}' names no time on this page. Write like HR after 10:00.")
    cells = window.of(whole) if window else whole
    title = f"{whole[0].label} {window.said(cells)}" if window else whole[0].label
    untimed = [c.column for c in named if c not in whole and c.text and c.column and not is_aside(c.column)]
    untimed = [re.sub(r".*\d.*", "Total", name) if TOTALS.search(name) else name for name in untimed]
    caveat = (None if spelt else choosing.nearest(page, label, whole)) or more_unread(page)
    twins = [] if label in page.labels else twins_of(page, whole[0].label, argument)
    return Series(title, whole, cells, untimed, twins, caveat)


def row_saying(page: Page, word: str) -> str:
    """The label of the one row in which a word is charted, unless that word is a label itself."""
    if len(word) < 2 or not word[0].isalpha() or label_spelt(page, word):
        return ""
    labels = {c.label for c in page.cells if c.text.casefold() == word.casefold() and is_timed(c.column)}
    return labels.pop() if len(labels) == 1 else ""

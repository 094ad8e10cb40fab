"""The times of a grid, whether they lead its rows or head its columns."""

import re
from typing import NamedTuple

from tools.page.layout.grid import Table, written
from tools.page.layout.headings import TIME_WORD, direction, distinct, moment_of, series
from tools.page.layout.records import Grid, Record
from tools.page.layout.values import Slot, cells_of, titled
from tools.page.ocr.tokens import text_of
from tools.page.text.times import is_date, time_of
from tools.page.text.units import split_label


class Moment(NamedTuple):
    at: int  # its column
    name: str
    title: str  # a second heading, such as Standing


def timed_rows(grid: Grid) -> Table | None:
    """Each row is one time's, and the headings are the labels."""
    stamps = {r: text_of(written(sum(r.slots[: grid.key + 1], []))) for r in grid.records}
    totals = {r: text for r, text in stamps.items() if "total" in text.lower() and r.has_digits}
    stamps = {
        r: text for r, text in stamps.items() if r not in totals and (re.search(r"\d", text) or is_date(text))
    }
    dates, times = _dated(stamps)
    lead = next((w.text for w in reversed(grid.columns[grid.key].heading) if TIME_WORD.fullmatch(w.text)), "")
    if len(times) < (2 if lead else 3) or not (names := series(times, lead)):
        return None
    moments = [name or text for name, text in zip(names, times, strict=True)]
    rows = list(zip(stamps, distinct(moments, dates), strict=True))
    cells, used = [], [word for r in (*stamps, *totals) for word in sum(r.slots[: grid.key + 1], [])]
    for at, column in enumerate(grid.columns):
        if at > grid.key and column.heading:
            slots = [
                Slot(name, r.slots[at], r.place.under(column.span)) for r, name in (*rows, *totals.items())
            ]
            title, unit = split_label(text_of(column.title))
            own = [titled(cell, title) for cell in cells_of(column.name, slots, unit)]
            cells += own[: len(rows)][:: direction(moments, dates)] + own[len(rows) :]
            used += [word for slot in slots for word in slot.words]
    return Table(cells, used) if any(re.search(r"\d", cell.text) for cell in cells) else None


def _dated(stamps: dict[Record, str]) -> tuple[list[str], list[str]]:
    """Each row's date and time. A date holds until the next."""
    dates: list[str] = []
    times = []
    for record, text in stamps.items():
        date, _, time = (moment_of(text) or text).rpartition(" ")
        is_dated = time_of(time) and is_date(date)
        before = record.section if is_date(record.section) else "".join(dates[-1:])
        dates.append(date if is_dated else before)
        times.append(time if is_dated else text)
    return dates, times


def timed_columns(grid: Grid) -> list[Moment]:
    """In order of time."""
    headed = []
    for at, column in list(enumerate(grid.columns))[grid.key + 1 :]:
        name, title = column.name, text_of(column.title)
        is_spanned = moment_of(title) and not re.search(r"\d", name)
        headed += [Moment(at, title, name) if is_spanned else Moment(at, name, title)] if name else []
    timely = [place for place, one in enumerate(headed) if moment_of(one.name) or one.name.isdigit()]
    headed = headed[timely[0] : timely[-1] + 1] if len(timely) > 1 else []
    if not (names := headed and series([one.name for one in headed], grid.columns[grid.key].name)):
        return []
    moments = [name or one.name for name, one in zip(names, headed, strict=True)]
    dates = [one.title if is_date(one.title) else "" for one in headed]
    stamps = {(name, date) for name, date in zip(names, dates, strict=True) if name}
    if len(stamps) == 1 or (len(moments) == 2 and sum(map(is_date, moments)) == 1):
        return []  # one day on several cards, or one moment's time and date
    titles = ["" if any(dates) else one.title for one in headed]
    apart = moments if any(titles) else distinct(moments, dates)
    return list(map(Moment, (one.at for one in headed), apart, titles))[:: direction(moments, dates)]

"""Sums on times of day and on dates: 14:00 - 08:00, last ate + 6 h, discharge date + 12 months."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime, timedelta
from decimal import Decimal
from typing import NamedTuple

from dateutil import parser as dates
from dateutil.relativedelta import relativedelta

from tools.maths.compound_units import factor
from tools.maths.numbers import written
from tools.maths.readings import Reading, cells_of
from tools.page.text.times import DATE, minutes, time_at, time_of, times_in
from tools.tool import Result, ToolError

_DAY = 1440
_OFFSET = re.compile(r"(?i)(.+?) ?([-+]) ?(\d{1,5}(?:\.\d+)?) ?(?:(h|hrs?|hours?)|mins?|minutes?)")
_MONTHS_IN = {"months": 1, "years": 12}


class Moment(NamedTuple):
    day: date | None
    minute: int | None  # since midnight


def days_meant(text: str, beside: Iterable[str] = ()) -> list[date]:
    """Two for 03/04/2026, day first, unless it is among texts whose other dates settle the order."""
    beside = list(beside)
    found = _by_order(text)
    if len(set(found.values())) > 1 and any(text in other for other in beside):
        others = [_by_order(other[0]) for line in beside for other in DATE.finditer(line)]
        orders = {order for other in others if len(other) == 1 for order in other}
        found = {order: found[order] for order in orders} or found
    return list(dict.fromkeys(found[order] for order in (True, False) if order in found))


def _by_order(text: str) -> dict[bool, date]:
    """By whether the day comes first. A date that can be written only one way is under both."""
    figures, found = re.match(r"(\d\d?)[-/.](\d\d?)[-/.]", text), {}
    for day_first in (True, False):
        with suppress(ValueError, OverflowError):
            day = dates.parse(text, dayfirst=day_first and not text[:4].isdigit()).date()
            if not figures or day.day == int(figures[1 if day_first else 2]):
                found[day_first] = day
    return found


def moment_of(item: Reading, beside: Iterable[str]) -> Moment | None:
    """For a time that was asked for or written out, and for a field that holds only a date or a time."""
    text = item.time if item.is_time else item.text * item.is_word
    dated = DATE.search(text)
    rest = re.sub(r"(?i)\((?!yest|last|prev)\D+\)|\bat\b", "", DATE.sub("", text)).strip(" ,")
    minute = minutes(clock) if (clock := time_of(rest)) else item.minute if item.is_time else None
    if not item.is_time and (rest and not clock or not text):
        return None
    days = days_meant(dated[0], beside) if dated else []
    if dated and len(days) != 1:
        fault = "is ambiguous: day or month first?" if days else "is not a date in the calendar."
        raise ToolError(f"{dated[0]} {fault} Write it like 2026-02-11.")
    return Moment(days[0] if days else None, None if minute is None else minute % _DAY)


def on_the_clock(sign: str, left: Reading, right: Reading, beside: Iterable[str]) -> Reading | None:
    """The span between two moments, or a moment moved by a span. None if neither is a moment."""
    if sign == "+":  # the day matters to a span between two times, but not to the clock
        left = replace(left, text=re.sub(r"(?i) ?\(?(?:yesterday|last night|today)\)? ?", "", left.text))
    ours, theirs = moment_of(left, beside), moment_of(right, beside)
    if not ours and not theirs:
        return None
    if sign == "+" and not ours:
        left, right, ours, theirs = right, left, theirs, ours
    if ours and not theirs and sign in ("+", "-") and right.unit and ours != (None, None):
        return _moved(ours, right.number * (1 if sign == "+" else -1), left, right)
    ours, theirs = ours or _in_four_figures(left), theirs or _in_four_figures(right)
    if ours and theirs and sign == "-":
        cells = cells_of([left, right])
        has_clocks = ours.minute is not None and theirs.minute is not None
        gap = (ours.minute or 0) - (theirs.minute or 0)
        if ours.day and theirs.day:
            days = Decimal((ours.day - theirs.day).days)
            if not has_clocks:
                return Reading(days, "day" if abs(days) == 1 else "days", cells=cells)
            return Reading((days * _DAY + gap) / 60, "hours", cells=cells)
        if has_clocks:
            gap = (left.minute or 0) - (right.minute or 0) if is_charted(left, right) else gap % _DAY
            return Reading(Decimal(gap) / 60, "hours", cells=cells)
    raise ToolError("Take a time from a time or a date from a date, or add a span, like 14:00 + 2 h.")


def is_charted(*times: Reading) -> bool:
    """Whether they are columns of the page, whose order is known past midnight."""
    return all(item.is_time and item.cells and item.minute is not None for item in times)


def _in_four_figures(item: Reading) -> Moment | None:
    clock = time_of(item.amount()) if re.fullmatch(r"\d{4}", item.amount()) else None
    return Moment(None, minutes(clock)) if clock else None


def _moved(start: Moment, size: Decimal, moment: Reading, span: Reading) -> Reading:
    cells, scale = cells_of([moment, span]), factor(span.unit, "min")
    months = size * _MONTHS_IN.get(span.unit, 0)
    step: relativedelta | timedelta
    if start.day and months and months == int(months):
        step = relativedelta(months=int(months))
    elif scale:
        step = timedelta(minutes=round(size * scale))
    else:
        raise ToolError(f"{span.amount()} cannot be added to that. Write like 14:00 + 2 h.")
    if not start.day:
        shift = round(size * (scale or 0))
        placed = moment.minute + shift if moment.is_time and moment.minute is not None else None
        time = time_at((start.minute or 0) + shift)
        return Reading(Decimal(0), time=time, cells=cells, minute=placed, is_time=True)
    end = datetime.fromordinal(start.day.toordinal()) + timedelta(minutes=start.minute or 0) + step
    time = f"{end:%Y-%m-%d (%A)}" + f" {end:%H:%M}" * (start.minute is not None)
    return Reading(Decimal(0), time=time, cells=cells, is_time=True)


def clock_sum(text: str) -> Result | None:
    """One sum on times in any spelling, such as noon or 0800 hrs. The text is the result alone."""
    if (offset := _OFFSET.fullmatch(text)) and (start := _minutes_of(offset[1])) is not None:
        return Result(time_at(round(start + float(offset[2] + offset[3]) * (60 if offset[4] else 1))))
    later, _, earlier = text.partition("-")
    end, start = _minutes_of(later.strip()), _minutes_of(earlier.strip())
    marked = all(re.search(r"[:apn]", side.lower()) for side in (later, earlier))
    if end is None or start is None or not marked:
        return None  # 1400 - 0800 is arithmetic
    hours = Decimal((end - start) % _DAY) / 60
    return Result(f"{written(hours, digits=1)} hour{'' if hours == 1 else 's'}", value=float(hours))


def _minutes_of(text: str) -> int | None:
    """ "12 h" and "10.30" are amounts here."""
    if re.fullmatch(r"\d\d?(?:\.\d+)? ?(?:h|hrs?|hours?)?", text, re.IGNORECASE):
        return None
    found = times_in(text)
    return minutes(found[0].time) if found and (found[0].start, found[0].end) == (0, len(text)) else None

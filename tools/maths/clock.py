"""Sums on times of day and on dates: 14:00 - 08:00, 2 pm + 90 min, 2026-03-01 + 30 days."""

import re
from datetime import timedelta
from decimal import Decimal

from dateutil import parser as dates

from tools.maths.numbers import written
from tools.page.text.times import DATE, minutes, time_at, times_in
from tools.tool import Result, ToolError

_OFFSET = re.compile(
    r"(?P<start>.+?) ?(?P<sign>[-+]) ?(?P<size>\d{1,5}(?:\.\d+)?) ?"
    r"(?P<unit>h|hrs?|hours?|mins?|minutes?|days?|weeks?)",
    re.IGNORECASE,
)
_MINUTES = {"m": 1, "h": 60, "d": 1440, "w": 10080}


def clock_sum(text: str) -> Result | None:
    """None if it is no sum of this kind. The text is the result alone."""
    if offset := _OFFSET.fullmatch(text):
        shift = float(offset["sign"] + offset["size"]) * _MINUTES[offset["unit"][0].lower()]
        if DATE.fullmatch(offset["start"]):
            return Result(_date_after(offset["start"], shift))
        if (start := _minutes_of(offset["start"])) is not None:
            return Result(time_at(round(start + shift)))
    later, _, earlier = text.partition("-")
    end, start = _minutes_of(later.strip()), _minutes_of(earlier.strip())
    marked = all(re.search(r"[:apn]", side.lower()) for side in (later, earlier))
    if end is None or start is None or not marked:
        return None  # 1400 - 0800 is arithmetic
    hours = Decimal((end - start) % 1440) / 60
    return Result(f"{written(hours, digits=1)} hour{'' if hours == 1 else 's'}", value=float(hours))


def _minutes_of(text: str) -> int | None:
    """ "12 h" and "10.30" are amounts here."""
    if re.fullmatch(r"\d\d?(?:\.\d+)? ?(?:h|hrs?|hours?)?", text, re.IGNORECASE):
        return None
    found = times_in(text)
    return minutes(found[0].time) if found and (found[0].start, found[0].end) == (0, len(text)) else None


def _date_after(written_date: str, shift: float) -> str:
    try:
        year_first = written_date[:4].isdigit()
        readings = {dates.parse(written_date, dayfirst=order and not year_first) for order in (True, False)}
        if len(readings) > 1:
            raise ToolError(f"{written_date} is ambiguous: day or month first? Write it like 2026-02-11.")
        return f"{readings.pop() + timedelta(minutes=shift):%Y-%m-%d (%A)}"
    except (ValueError, OverflowError):
        raise ToolError(f"{written_date} is not a date in the calendar. Write it like 2026-02-11.") from None

"""date_diff: calendar days from one date to another. It never guesses whether 03/04 is March or April."""

import re
from datetime import date, datetime, time, timedelta
from decimal import Decimal

from tools.maths.charted import texts_on
from tools.maths.clock import days_meant
from tools.maths.numbers import written
from tools.maths.units import tidy
from tools.page.content import Page
from tools.page.lookup.find import cells_named, look_up
from tools.page.text.times import DATE, MONTH, MONTHS
from tools.tool import Context, Result, Tool, ToolError

_MONTH = rf"{MONTH}\.?"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_RELATIVE = {"yesterday": -1, "today": 0, "now": 0, "tomorrow": 1}
_DATE = re.compile(
    r"(?<![a-z\d])(?:(?P<iso>\d{4}[-/.年]\d\d?[-/.月]\d\d?|(?:19|20)\d{6})"
    r"|(?P<numeric>\d\d?[-/.]\d\d?[-/.]\d{4})"
    rf"|(?P<named>{_DAY}[-/. ]{{0,2}}(?:of )?{_MONTH}[-/, ]{{0,2}}\d{{4}}"
    rf"|{_MONTH}[-/ ]?{_DAY}[-/, ]{{1,2}}\d{{4}}"
    rf"|\d{{4}}[-/ ]{_MONTH}[-/ ]\d\d?)"
    rf"|(?P<relative>{'|'.join(_RELATIVE)})\b)(?!\d)"
    r"(?:(?:t|,? |,? at )(?P<hour>\d\d?):(?P<minute>\d\d)(?::\d\d(?:\.\d+)?)?(?: ?(?P<half>[ap])\.?m)?"
    r"(?P<zone>z|[-+]\d\d:?\d\d(?![-\d]))?)?"
)
_FORM = "Write date_diff[2026-02-11, 2026-03-02]."


def date_diff(argument: str, context: Context) -> Result:
    text = re.sub(r"\b(?:d|date)_?[12] ?[=:]", "", _in_order(_from_the_page(tidy(argument), context).lower()))
    found = list(_DATE.finditer(text))
    if len(found) != 2 or re.search(r"\d", _DATE.sub("", text)):
        raise ToolError(f"date_diff needs exactly two dates, each with a day, month and full year. {_FORM}")
    day_first = _day_comes_first([match["numeric"] for match in found if match["numeric"]])
    start, end = (_date(match, day_first, context.today) for match in found)
    days = (end - start).days
    answer = f"{days} day" if abs(days) == 1 else f"{days} days"
    hours = _hours_between(start, end, found)
    if hours is None or hours == days * 24:
        return Result(f"{start} to {end} = {answer}", value=days, answers=[answer])
    elapsed = f"{written(hours, digits=1)} hours"
    return Result(f"{start} to {end} = {answer} ({elapsed})", value=days, answers=[answer, elapsed])


def _from_the_page(text: str, context: Context) -> str:
    """A label stands for the date beside it."""
    if context.image is None or len(list(_DATE.finditer(text.lower()))) > 1:
        return text
    page = context.read_page()
    pieces = text.split(",")
    return ",".join(piece if _DATE.search(piece.lower()) else _date_beside(piece, page) for piece in pieces)


def _date_beside(label: str, page: Page) -> str:
    """The page's other dates may settle the order of its day and month."""
    dated = page.model_copy(update={"cells": [cell for cell in page.cells if DATE.search(cell.text)]})
    for cell in (cells_named(dated, label.strip()) or look_up(page, label.strip()))[:1]:
        if (found := DATE.search(cell.text)) and days_meant(found[0])[1:]:
            day, *other = days_meant(found[0], texts_on(page))
            return cell.text if other else cell.text.replace(found[0], str(day))
        return cell.text
    return label


def _in_order(text: str) -> str:
    later_first = re.fullmatch(r"((?:d2|date2|end\w*|to) ?=.*?)\b((?:d1|date1|start\w*|from) ?=.*)", text)
    return f"{later_first[2]}, {later_first[1]}" if later_first else text


def _day_comes_first(numeric_dates: list[str]) -> bool:
    """Both dates are taken to be written the same way, so either may settle it."""
    pairs = [tuple(map(int, re.findall(r"\d+", text)[:2])) for text in numeric_dates]
    day_first, month_first = any(a > 12 for a, _ in pairs), any(b > 12 for _, b in pairs)
    if day_first and month_first:
        raise ToolError(f"The dates are ambiguous: no one order of day and month fits both. {_FORM}")
    unclear = [text for text, (a, b) in zip(numeric_dates, pairs, strict=True) if a != b]
    if unclear and not day_first and not month_first:
        raise ToolError(f"{unclear[0]} is ambiguous: day or month first? {_FORM}")
    return day_first


def _date(match: re.Match[str], day_first: bool, today: date) -> date:
    if match["relative"]:
        return today + timedelta(days=_RELATIVE[match["relative"]])
    text = match["iso"] or match["numeric"] or match["named"]
    numbers = re.findall(r"\d+", text)
    if match["iso"]:
        year, month, day = numbers if len(numbers) == 3 else (text[:4], text[4:6], text[6:])
    elif match["numeric"]:
        day, month, year = numbers if day_first else (numbers[1], numbers[0], numbers[2])
    else:
        day, year = sorted(numbers, key=len)
        month = next(str(index) for index, name in enumerate(MONTHS, 1) if name in text)
    try:
        return date(int(year), int(month), int(day))
    except ValueError:
        raise ToolError(f"{text} is not a date in the calendar. {_FORM}") from None


def _hours_between(start: date, end: date, found: list[re.Match[str]]) -> Decimal | None:
    first, second = map(_time, found)
    if first is None or second is None or found[0]["zone"] != found[1]["zone"]:
        return None
    elapsed = datetime.combine(end, second) - datetime.combine(start, first)
    return Decimal(elapsed // timedelta(minutes=1)) / 60


def _time(match: re.Match[str]) -> time | None:
    if not match["hour"]:
        return None
    hour, minute = int(match["hour"]), int(match["minute"])
    if hour > 23 or minute > 59:
        raise ToolError(f"{match['hour']}:{match['minute']} is not a time of day. {_FORM}")
    return time(hour % 12 + 12 * (match["half"] == "p") if match["half"] else hour, minute)


TOOL = Tool(
    name="date_diff",
    parameters=("d1", "d2"),
    doc="Counts the days from the first date to the second: date_diff[DATE, DATE]. A date is written out, "
    "or is today, or the label of a dated field.",
    run=date_diff,
    source="calculated",
)

"""Recognises a series of times or dates, whether it runs along a row or down a column."""

import re
from collections import Counter
from contextlib import suppress
from datetime import datetime
from itertools import pairwise

from dateutil.parser import parse

from tools.page.ocr.tokens import AS_DIGITS, Rect, Run, around, phrases_of, text_of
from tools.page.text.times import MONTH, is_date, minutes, time_of, times_in

TIME_WORD = re.compile(r"(?i)\W*(?:date\W*)?(?:time|hours?|zeit|uhrzeit|heure|hora|date|day)\b.{0,8}")


def moment_of(text: str) -> str | None:
    """A heading as a column's name: a time as HH:MM, a date as printed, or a date and then a time."""
    if time := time_of(text) or (sum(map(str.isdigit, text)) >= 2 and time_of(text.translate(AS_DIGITS))):
        return time
    if is_date(text):
        return text
    date, _, last = re.sub(r", ?(?=\d\d?:)", " ", text).rpartition(" ")
    time = time_of(last)
    return f"{date} {time}" if time and is_date(date) else None


def grouped(row: Run) -> list[Run]:
    """The words of a row, those that make one moment ("8 am", "12 Mar") together."""
    groups, index = [], 0
    while index < len(row):
        size = next((size for size in (4, 3, 2) if _is_one_moment(row[index : index + size], size)), 1)
        groups.append(row[index : index + size])
        index += size
    return groups


def _is_one_moment(run: Run, size: int) -> bool:
    gap = 1.1 if re.search(rf"(?i)\b{MONTH}\b", text_of(run)) else 0.75  # a typewriter's space is wide
    close = all(b.rect.left - a.rect.right < gap * a.rect.height for a, b in pairwise(run))
    return len(run) == size and close and moment_of(text_of(run)) is not None


def series(texts: list[str], lead: str) -> list[str | None] | None:
    """Each heading's name if together they are a series of moments. `lead` is the text before them."""
    announced = bool(TIME_WORD.fullmatch(lead))
    if re.fullmatch(r"(?i)(?:\w+ )?(?:day|date)\W*", lead) and all(
        text.isdigit() and len(text) < 3 for text in texts
    ):
        return [f"Day {text}" for text in texts]
    names = [moment_of(text) for text in texts]
    hours = [int(text) if re.fullmatch(r"[01]?[0-9]|2[0-4]", text) else None for text in texts]
    if sum(hour is not None for hour in hours) >= max(3, 0.8 * len(texts)):
        steps = [(b - a) % 24 for a, b in pairwise(hours) if a is not None and b is not None]
        step, count = Counter(steps).most_common(1)[0] if steps else (0, 0)
        padded = any(re.fullmatch(r"0\d", text) for text in texts)
        regular = 0 < step <= 6 and count >= (0.8 * len(steps) if padded else max(3, 0.9 * len(steps)))
        is_numbering = step == 1 and hours[0] == 1
        if announced or (regular and not is_numbering):
            return _repaired([None if hour is None else f"{hour % 24:02}:00" for hour in hours])
    known = [(text, name) for text, name in zip(texts, names, strict=True) if name]
    if len(known) < max(2, 0.6 * len(texts)):
        return None
    if not announced and all(re.fullmatch(r"[\d.,]+", text) for text, _ in known):
        # 8.00 may be a price and 2015 a year: times move on by a quarter of an hour to half a day.
        clock = [minutes(name) for _, name in known if time_of(name)]
        steps = [(b - a) % 1440 for a, b in pairwise(clock)]
        if clock and (
            len(clock) < 3
            or sum(15 <= step <= 720 for step in steps) < 0.85 * len(steps)
            or all(re.fullmatch(r"(?:19|20)\d\d", text) for text, _ in known)
        ):
            return None
    return _repaired(names)


def _repaired(names: list[str | None]) -> list[str | None]:
    """In an evenly spaced series, an unread heading can only be the time between its neighbours."""
    clock = [minutes(name) if name and time_of(name) else None for name in names]
    steps = {(b - a) % 1440 for a, b in pairwise(clock) if a is not None and b is not None}
    names = list(names)
    for index in range(1, len(names) - 1):
        before, after = clock[index - 1], clock[index + 1]
        if (
            not names[index]
            and before is not None
            and after is not None
            and steps == {(after - before) % 1440 / 2}
        ):
            names[index] = "{:02}:{:02}".format(*divmod((before + min(steps)) % 1440, 60))
    return names


def distinct(names: list[str], dates: list[str]) -> list[str]:
    """Times that come round again are told apart by their dates, or else by counting days."""
    if len(set(names)) == len(names):
        return names
    way = direction(names, dates)
    dated = [f"{date} {name}".strip() for date, name in zip(dates, names, strict=True)]
    if len(set(dated)) == len(dated):
        return dated
    turns = [names[index::-way].count(name) for index, name in enumerate(names)]
    return [name if turn == 1 else f"{name} (day {turn})" for name, turn in zip(names, turns, strict=True)]


def direction(names: list[str], dates: list[str]) -> int:
    """-1 if the newest heading comes first, and otherwise 1. Dates decide it where they differ."""
    steps = _days_between(dates if any(dates) else [name for name in names if not time_of(name)])
    if any(steps):
        return -1 if max(steps) <= 0 else 1
    clock = [minutes(found.time) for name in names for found in times_in(name)[:1]]
    back = [(a - b) % 1440 for a, b in pairwise(clock)]
    # Two times alone that go back by half a day are likelier an evening and the next morning.
    return -1 if any(back) and max(back) < (720 if len(back) > 1 else 361) else 1


def _days_between(dates: list[str]) -> list[int]:
    """Day first or month first, whichever keeps them closest together."""
    readings, no_year = [], datetime(4, 1, 1)
    for day_first in (True, False) if dates and all(re.search(r"\d", date) for date in dates) else ():
        with suppress(ValueError, OverflowError):
            days = [parse(date, default=no_year, dayfirst=day_first, fuzzy=True).date() for date in dates]
            steps = [(b - a).days for a, b in pairwise(days)]
            readings.append([(s + 183) % 366 - 183 for s in steps] if days[0].year == no_year.year else steps)
    return min(readings, key=lambda steps: sum(map(abs, steps)), default=[])


def groups_over(headings: list[tuple[str, Rect]], above: list[Run]) -> list[Run]:
    """For each heading, the words that span it in the row above; nothing unless the headings repeat."""
    names = [name for name, _ in headings]
    row = [word for line in above[-1:] for word in line if not word.is_mark]
    groups = [p for p in phrases_of(row) if around(p).right > headings[0][1].left - around(p).height]
    if len(set(names)) == len(names) or len(groups) < 2:
        return []
    turns = [names[:index].count(name) for index, name in enumerate(names)]
    if turns == sorted(turns) and turns[-1] + 1 == len(groups):
        return [groups[turn] for turn in turns]
    return [min(groups, key=lambda group: abs(around(group).x - rect.x)) for _, rect in headings]

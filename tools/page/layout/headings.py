"""A line's headings, and a series of times or dates, whether it runs along a row or down a column."""

import re
from collections import Counter
from contextlib import suppress
from datetime import datetime
from functools import lru_cache
from itertools import pairwise
from statistics import median

from dateutil.parser import parse

from tools.page.layout.grid import written
from tools.page.ocr.tokens import AS_DIGITS, Rect, Run, around, phrases_of, text_of
from tools.page.text.ranges import Role, role_of
from tools.page.text.signs import sign_of
from tools.page.text.times import MONTH, is_date, minutes, time_of, times_in
from tools.page.text.units import split_label

TIME_WORD = re.compile(r"(?i)\W*(?:date\W*)?(?:time|hours?|zeit|uhrzeit|heure|hora|date|day)\b.{0,9}")
TIME_LIKE = re.compile(r"\d\d?|\w{1,2}:\d\d")  # a bare hour, or a misread time


@lru_cache(maxsize=4096)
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


def headings_in(line: Run) -> list[Run]:
    """One run of words for each heading. Those set close are parted if each is a time, or is known."""
    starts = {phrase[0] for phrase in phrases_of(line, gap=0.6)}
    phrases: list[list[Run]] = []
    for group in grouped(line):
        phrases += [[]] if group[0] in starts else []
        phrases[-1].append(group)
    headings: list[Run] = []
    has_result = any(role_of(word.text) == "result" for word in line)
    for groups in phrases:
        timely = [bool(moment_of(text_of(group)) or TIME_LIKE.fullmatch(text_of(group))) for group in groups]
        is_series = sum(timely) + bool(groups[0][0].text.lower() in ("time", "date")) > 1
        # Neither a span of dates, nor "02 sat" with the letter read as a zero.
        is_series &= not any(text_of(group) in ("-", "–", "to") for group in groups)
        is_series &= not sign_of(" ".join(map(text_of, groups[-2:])))
        first = timely.index(True) if is_series and any(timely) else len(groups)
        words = [word for group in groups[:first] for word in group]
        headings += (_by_role(words) if has_result or not words else [words]) + groups[first:]
    return headings


def role(heading: str) -> Role | None:
    return role_of(split_label(heading)[0])


def _by_role(phrase: Run) -> list[Run]:
    for size in range(len(phrase), 0, -1):
        if role(text_of(phrase[:size])):
            rest = _by_role(phrase[size:])
            if all(role(text_of(heading)) for heading in rest):
                return [phrase[:size], *rest]
    return [phrase] if phrase else []


def header_of(row: Run) -> list[tuple[str, Rect]] | None:
    """The times or dates that a line consists of, after any other headings."""
    groups = headings_in(row)
    texts = [text_of(group) for group in groups]
    timely = [index for index, text in enumerate(texts) if moment_of(text) or TIME_LIKE.fullmatch(text)]
    if len(timely) < 2:
        return None
    first, last = timely[0], timely[-1] + 1
    while first < last and not moment_of(texts[first]) and sum(map(bool, map(moment_of, texts))) > 2:
        first += 1
    lead = " ".join(texts[:first])
    announced = bool(TIME_WORD.fullmatch(lead))
    names = series(texts[first:last], lead)
    if any(re.search(r"[^\W\d]:$", text) for text in texts[first:last]):
        return None  # "Collected: 06:40  Reported: 09:15"
    if not names or (sign_of(lead) and not announced) or (len(names) == 2 and lead.endswith(":")):
        return None
    return [(name or texts[i], around(groups[i])) for i, name in enumerate(names, first)]


def edges_of(header: list[tuple[str, Rect]]) -> list[float]:
    xs = [rect.x for _, rect in header]
    between = [(a + b) / 2 for a, b in pairwise(xs)]
    half_pitch = median(middle - x for middle, x in zip(between, xs, strict=False))
    return [xs[0] - half_pitch, *between, xs[-1] + half_pitch]


def dates_over(rows: list[Run], edges: list[float]) -> list[Run]:
    """The date over each column, if there is a row of dates; it holds until the next one."""
    for row in reversed(rows):
        dates = [group for group in grouped(written(row)) if is_date(text_of(group))]
        if len(dates) > 1:
            return [next((d for d in reversed(dates) if around(d).x < edge), dates[0]) for edge in edges[1:]]
    return []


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
            return [None if hour is None else f"{hour % 24:02}:00" for hour in hours]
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

"""A table's headings: their times or dates, whether they wrap, and the titles that span them."""

import re
from collections import Counter
from functools import lru_cache
from itertools import accumulate, pairwise, takewhile
from typing import NamedTuple

from tools.page.ocr.rows import height_of, joined_where, level_of, phrases_of
from tools.page.ocr.tokens import Rect, Rules, Run, around, text_of, written
from tools.page.text.drugs import STRENGTH
from tools.page.text.ranges import Role, role_of
from tools.page.text.signs import sign_of
from tools.page.text.times import (
    MONTH,
    TOTALS,
    YEAR,
    days_between,
    is_date,
    minutes,
    span_of,
    time_of,
    times_in,
)
from tools.page.text.units import AS_DIGITS, is_unit, split_label, split_value

TIME_WORD = re.compile(r"(?i)\W*(?:date\W*)?(?:time|hours?|zeit|uhrzeit|heure|hora|date|day)\b.{0,9}")
_TIME_LIKE = re.compile(r"\d\d?|\w{1,2}:\d\d")  # a bare hour, or a misread time
_DIGITS = re.compile(r"[\d.,]+")
_CLOCK = re.compile(r"0\d{3}|\d\d:00")  # as no amount is written
NAMES = re.compile(
    r"(?i)(?:drug|medicine|medication|infusion|drip|item|product|particular)s?"
    r"(?! (?:code|no|id)\b)(?: ?\W? ?\w+)?"
)
_WORDS, _KNOWN, _TIMES = 1, 2, 3


@lru_cache(maxsize=4096)
def moment_of(text: str) -> str | None:
    """A heading as a column's name: a time as HH:MM, a date as printed, or a date and then a time."""
    if TOTALS.search(text):
        return None
    if time := time_of(text) or (sum(map(str.isdigit, text)) >= 2 and time_of(text.translate(AS_DIGITS))):
        return time
    if is_date(text):
        return re.sub(r"(?i)^(\d\d?)(?=[a-z]{3}$)", r"\1 ", text)
    date, _, last = re.sub(r", ?(?=\d\d?:)", " ", text).rpartition(" ")
    time = time_of(last)
    return f"{date} {time}" if time and is_date(date) else span_of(text)


def is_moment(text: str) -> bool:
    return bool(moment_of(text) or _TIME_LIKE.fullmatch(text))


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
    phrases = joined_where(lambda _, after: after[0][0] not in starts, ([group] for group in grouped(line)))
    headings: list[Run] = []
    for groups in phrases:
        timely = [is_moment(text_of(group)) for group in groups]
        is_series = sum(timely) + bool(groups[0][0].text.lower() in ("time", "date")) > 1
        # Neither a span of dates, nor "02 sat" with the letter read as a zero.
        is_series &= not any(text_of(group) in ("-", "–", "to") for group in groups)
        is_series &= not sign_of(" ".join(map(text_of, groups[-2:])))
        first = timely.index(True) if is_series and any(timely) else len(groups)
        words = [word for group in groups[:first] for word in group]
        headings += filter(None, [words, *groups[first:]])
    return headings


def names_in(line: Run) -> list[str]:
    return [text_of(heading) for heading in headings_in(written(line))]


def role(heading: str) -> Role | None:
    return role_of(split_label(heading)[0])


def header_of(row: Run) -> list[tuple[str, Rect]] | None:
    """The times or dates that a line consists of, after any other headings."""
    groups = headings_in(row)
    texts = [text_of(group) for group in groups]
    timely = [index for index, text in enumerate(texts) if is_moment(text)]
    if len(timely) < 2:
        return None
    first, last = timely[0], timely[-1] + 1
    while first < last and not moment_of(texts[first]) and sum(map(bool, map(moment_of, texts))) > 2:
        first += 1
    lead = " ".join(texts[:first])
    names = series(texts[first:last], lead)
    clock = [minutes(time) for text in texts[first:last] if (time := time_of(text))]
    is_even = len(clock) > 3 and len({(b - a) % 1440 for a, b in pairwise(clock)}) == 1
    announced = TIME_WORD.fullmatch(lead) or (is_even and any(map(_CLOCK.fullmatch, texts)))
    if any(re.search(r"[^\W\d]:$", text) for text in texts[first:last]):
        return None  # "Collected: 06:40  Reported: 09:15"
    if not names or (sign_of(lead) and not announced) or (len(names) == 2 and lead.endswith(":")):
        return None
    return [(name or texts[i], around(groups[i])) for i, name in enumerate(names, first)]


def series(texts: list[str], lead: str) -> list[str | None] | None:
    """Each heading's name if together they are a series of moments. `lead` is the text before them."""
    announced = bool(TIME_WORD.fullmatch(lead))
    if re.fullmatch(r"(?i)(?:\w+ )?(?:day|date)\W*", lead) and all(re.fullmatch(r"\d\d?", t) for t in texts):
        return [f"Day {text}" for text in texts]
    names = [moment_of(text) for text in texts]
    hours = [int(text) if re.fullmatch(r"[01]?[0-9]|2[0-4]", text) else None for text in texts]
    if announced and (12, 1) in pairwise(hours) and all(hours):  # round a dial, from the morning
        onward: list[int] = list(accumulate(map(int, texts), lambda a, b: a + (b - a) % 12))
        hours = list(onward)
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
    if not announced and all(_DIGITS.fullmatch(text) for text, _ in known):
        # 8.00 may be a price and 2015 a year: times move on by a quarter of an hour to half a day.
        clock = [minutes(name) for _, name in known if time_of(name)]
        steps = [(b - a) % 1440 for a, b in pairwise(clock)]
        is_steady = len(clock) > 2 and sum(15 <= step <= 720 for step in steps) >= 0.85 * len(steps)
        if clock and (not is_steady or all(YEAR.fullmatch(text) for text, _ in known)):
            return None
    return names


def distinct(names: list[str], dates: list[str]) -> list[str]:
    """Times that take more than a day are told apart by their dates, or else by counting days."""
    way = direction(names, dates)
    is_one_night = len(set(dates)) == 2 and names[::way][-1][:2] <= names[::way][0][:2]
    if len(set(names)) == len(names) and (len(set(dates)) < 2 or is_one_night):
        return names
    dated = [f"{date} {name}".strip() for date, name in zip(dates, names, strict=True)]
    if len(set(dated)) == len(dated):
        return dated
    turns = [names[index::-way].count(name) for index, name in enumerate(names)]
    return [name if turn == 1 else f"{name} (day {turn})" for name, turn in zip(names, turns, strict=True)]


def direction(names: list[str], dates: list[str]) -> int:
    """-1 if the newest heading comes first, and otherwise 1. Dates decide it where they differ."""
    steps = days_between(dates if any(dates) else [name for name in names if not time_of(name)])
    if any(steps):
        return -1 if max(steps) <= 0 else 1
    clock = [minutes(found.time) for name in names for found in times_in(name)[:1]]
    back = [(a - b) % 1440 for a, b in pairwise(clock)]
    # Two times alone that go back by half a day are likelier an evening and the next morning.
    return -1 if any(back) and max(back) < (720 if len(back) > 1 else 361) else 1


class Head(NamedTuple):
    headings: list[Run]
    titles: list[Run]  # the line above, or the dates below
    end: int  # where the body starts


def rank_of(line: Run) -> int:
    """How surely a line heads a table. Zero if it cannot."""
    texts = names_in(line)
    if len(texts) < 2 or any(re.search(r"[^\W\d]{2}: |^:", text) or len(text) > 60 for text in texts):
        return 0
    times = [name for name, _ in header_of(written(line)) or []]
    has_signs = TIME_WORD.fullmatch(texts[0]) and sum(bool(sign_of(text)) for text in texts) > 3
    if sum(map(is_amount, texts)) > len(times) + bool(len(times) > 3 or has_signs):  # "24 h", or O2 as 02
        return _WORDS * all(re.fullmatch(r"[^\d:]+|(?:19|20)\d\d", text) for text in texts)
    if times:
        return _TIMES
    roles = {role(text) for text in texts}
    is_led = TIME_WORD.fullmatch(texts[0]) or NAMES.fullmatch(texts[0])
    if is_led or ("result" in roles and len(roles - {None}) > 1):
        return _KNOWN
    # A typewriter's space parts a field from its value.
    return _WORDS * (not any(a.endswith(":") and not b.endswith(":") for a, b in pairwise(texts)))


def starts_a_table(line: Run) -> bool:
    """As against a row of words, or one that holds two dates."""
    rank, texts = rank_of(line), names_in(line)
    is_led = rank and (TIME_WORD.fullmatch(texts[0]) or role(texts[0]) == "name")
    clocks = sum(":" in text for text in texts) > 2 or any(re.fullmatch(r"0\d{3}|Units?", t) for t in texts)
    return rank == _KNOWN or (rank == _TIMES and bool(is_led or clocks))


def is_amount(text: str) -> bool:
    is_number = re.match(r"[-+−<>(\[$£€₹]? ?\d", text) and not re.search(r"[^\W\d]{3}", split_value(text)[0])
    return bool(is_number or moment_of(text))


def head_at(rows: list[Run], index: int, rules: Rules) -> Head | None:
    """The headings, if this is their fullest line."""
    if boxed := _boxed_head(rows, index, rules):
        return boxed
    line, below = written(rows[index]), [written(row) for row in rows[index + 1 : index + 4]]
    if not (rank := rank_of(line)) or not below:
        return None
    headings, end = headings_in(line), index + 1
    if rank == _TIMES and not any(map(is_date, map(text_of, headings))) and _is_of_dates(below[0]):
        return Head(headings, headings_in(below[0]), end + 1)
    if _outranks(below[0], line):
        return None
    for lower in below:
        if not lower or not _wraps(lower, rows[end - 1], rows[end + 1 : end + 2], rules):
            break
        headings, end = _joined(headings, headings_in(lower)), end + 1
    above = [row for row in map(written, rows[max(0, index - 3) : index]) if row]
    top = line
    while above and _wraps(above[-1], top, rows[end : end + 1], rules, from_line=rows[end - 1]):
        upper = headings_in(above[-1])
        if not all(len(_under(part, headings)) <= 1 for part in upper):
            break
        headings, top = _joined(headings, upper), above.pop()
    is_near = above and level_of(top) - level_of(above[-1]) < 3 * height_of(top)
    return Head(headings, headings_in(above[-1]) if is_near else [], end)


def _boxed_head(rows: list[Run], index: int, rules: Rules) -> Head | None:
    """Over rows of times, a ruled box holds one heading on however many lines. A wider box holds a title."""
    block = takewhile(lambda row: ": " not in "|".join(names_in(row)), rows[index : index + 8])
    lines = list(map(written, block))
    end = next((at for at, line in enumerate(lines) if line and moment_of(names_in(line)[0])), 0)
    has_begun = end and any(map(_DIGITS.fullmatch, names_in(lines[end - 1])))
    if end < 2 or has_begun or not lines[0] or header_of(lines[end]):
        return None
    top, y = level_of(lines[0]), level_of(lines[end])
    sides = sorted((rule for rule in rules.upright if rule.top < y < rule.bottom), key=lambda rule: rule.x)
    middles = [(a.x + b.x) / 2 for a, b in pairwise(sides) if b.x - a.x > height_of(lines[end]) / 2]
    boxes: dict[tuple[float, ...], Run] = {}
    for word in sum(lines[:end], []):
        under = tuple(x for x in middles if not rules.between_columns(x, word.rect.x, word.rect.y))
        boxes.setdefault(under, []).append(word)
    headings = [boxes[(x,)] for x in middles if (x,) in boxes]
    if len(headings) < max(3, len(middles) - 1) or sum(side.top < top for side in sides) < 2:
        return None
    return Head(headings, [box for under, box in boxes.items() if 1 < len(under) < len(middles)], index + end)


def _is_of_dates(line: Run) -> bool:
    """A pressure or a pain score may look like a date, so the line has no other label than Date."""
    texts = names_in(line)
    return sum(map(is_date, texts)) > 1 and all(is_date(text) or TIME_WORD.fullmatch(text) for text in texts)


def _outranks(lower: Run, line: Run) -> bool:
    """Whether the line only holds titles for the headings under it."""
    own, other = names_in(line), names_in(lower)
    if rank_of(line) < _TIMES:
        is_fuller = rank_of(lower) and len(other) > len(own) + 1
        return bool(is_fuller or (starts_a_table(lower) and len(other) >= len(own)))
    times = sum(bool(moment_of(text)) for text in own)
    repeats = rank_of(lower) and len(other) >= 2 * times and len(set(other)) <= len(other) / times + 1
    return bool(repeats or (_is_of_dates(line) and rank_of(lower) == _TIMES and len(other) >= times))


def _wraps(line: Run, beside: Run, first: list[Run], rules: Rules, from_line: Run | None = None) -> bool:
    """A heading's other line is mostly units, or is nearer to it than the first row is."""
    texts = [text for text in names_in(line) if not is_unit(text) and not STRENGTH.search(text)]
    apart, height = abs(level_of(line) - level_of(beside)), height_of(line)
    is_between = apart < 0.65 * height  # one-line headings, centred beside those of two
    if any(map(is_amount, texts)) or ":" in text_of(line):
        return is_between and sum(map(is_amount, texts)) < 2
    if 2 * len(texts) < sum(map(is_unit, names_in(line))) and not from_line and text_of(line) != "IN":
        return apart < 2.5 * height
    if not first:
        return False
    step = level_of(first[0]) - level_of(from_line or line)
    is_ruled_off = rules.between_lines(level_of(line), level_of(beside), line[-1].rect.x)
    return apart < min(1.25 * height, 0.85 * step) and not is_ruled_off


def _under(part: Run, headings: list[Run]) -> list[Run]:
    return [heading for heading in headings if around(heading).lines_up_with(around(part))]


def _joined(headings: list[Run], parts: list[Run]) -> list[Run]:
    headings = [list(heading) for heading in headings]
    for part in parts:
        if not (owners := _under(part, headings)):
            headings.append(part)
            continue
        is_above = level_of(part) < level_of(owners[0])
        for word in reversed(part) if is_above else part:
            owner = min(owners, key=lambda heading: abs(around(heading).x - word.rect.x))
            owner.insert(0 if is_above else len(owner), word)
    return sorted(headings, key=lambda heading: around(heading).x)

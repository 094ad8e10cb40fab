"""Times of day and dates, as charts print them and as people say them."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from functools import lru_cache
from itertools import compress, pairwise
from typing import NamedTuple

from dateutil.parser import parse

HOURS = "one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
_MINUTES = {"ten": 10, "fifteen": 15, "quarter": 15, "twenty": 20, "thirty": 30, "half": 30, "forty five": 45}
_ANY_HOUR = "|".join([r"\d{1,2}", *HOURS])
_HOUR = f"(?P<hour>{_ANY_HOUR})"
_HALF = (
    r"[ap]\.?\s?m\b\.?|(?:in the|this|that|yesterday) (?:early )?(?:morning|afternoon|evening|night)"
    r"|at night|tonight|noon\b|midday|midnight"
)
_START = r"(?<![\w:/])(?<!\d[.,])"
_END = r"(?![\w/%°]|[.,:]\d)"
_CLOCK_WORD = r"\s?(?:hours|hrs|hr|h)\b"
_NOT_MEASURED = (
    r"(?!\s*(?:%|°|percent|per\b|kg|k?g\b|mg|mcg|ml|mmol|mm|cm|m\b|l\b|lbs?\b|bpm|beats|breaths|degrees"
    r"|years?|days?|weeks?|months?|minutes?|dollars|rupees|inr|usd|units?|each))"
)
_CUE = (
    r"(?:\b(?:at|by|around|from|between|and|to|until|till|since|after|before|versus|vs|than|with|the|for)|@)"
)
_SPOKEN = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"\b(?P<offset>half|quarter|ten|twenty) (?P<way>past|to(?<=quarter to)) {_HOUR}\b"
        rf"(?:\s*(?P<half>{_HALF}))?",
        rf"{_START}{_HOUR}(?:[:.]?(?P<minute>[0-5]\d)|[ -](?P<said>fifteen|thirty|forty[ -]five))?"
        rf"(?:\s*o['’ ]?\s?clock)?\s*(?P<half>{_HALF})",
        rf"{_START}{_HOUR}\s*o['’ ]?\s?clock",
        rf"{_START}(?P<hour>\d{{1,2}})[:h](?P<minute>[0-5]\d)(?::[0-5]\d)?(?:{_CLOCK_WORD})?{_END}",
        rf"{_START}(?P<hour>\d\d|\d(?=\.))\.?(?P<minute>[0-5]\d){_CLOCK_WORD}",
        rf"{_START}(?P<hour>0\d)\.?(?P<minute>[0-5]\d){_END}{_NOT_MEASURED}",
        r"\b(?P<half>noon|mid-?day|midnight)\b",
        rf"{_START}(?P<hour>0\d)\s?h\b",
    )
]
# These could as well be an amount or a duration, so they count only after a word such as "at".
_CUED = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"(?:{_CUE}\s*|^|(?<=\d)[-–])(?P<time>(?P<hour>\d\d)(?P<minute>00|15|30|45)){_END}{_NOT_MEASURED}",
        rf"(?:{_CUE}\s*|^)(?P<time>(?P<hour>\d\d?)\.(?P<minute>00|15|30|45)){_END}{_NOT_MEASURED}",
        rf"(?:\b(?:at|by|from|between|and|to|until|since)\s+|^)(?P<time>(?P<hour>\d\d?)h){_END}",
        rf"\bat (?P<time>(?P<hour>\d\d)(?P<minute>[0-5]\d)){_END}{_NOT_MEASURED}",
        rf"\b(?:at|hour) (?P<time>{_HOUR})(?=\s*(?:$|[?!;]|[.,](?!\d)|and\b|to\b|than\b))",
        rf"\b(?:between|from) (?P<time>{_HOUR})"
        rf"(?= (?:and|to) (?P<shared>{_ANY_HOUR})\s*(?:(?P<half>{_HALF})|o['’]clock))",
    )
]

YEAR = re.compile(r"(?:19|20)\d\d")
MEAL = re.compile(
    r"(?i)(?:before|after|pre|post)?\W*(?:fasting|breakfast|lunch|dinner|supper|evening meal|bed(?:time)?)"
)
TOTALS = re.compile(r"(?i)total|^(?:24 ?h|(?:12|24) ?h(?:ou)?rs?)$")  # a heading over sums
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    r"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
_WEEKDAY = r"(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?"
_DAY = r"(?:[0-2]?\d|3[01])"
DATE = re.compile(
    rf"(?<![\d/.])(?:(?:19|20)\d\d(?P<a>[-/.])[01]?\d(?P=a){_DAY}(?!\d)"
    rf"|{_DAY}(?P<b>[-/.]){_DAY}(?P=b)(?:(?:19|20)\d\d|\d\d(?![\d/]))"
    rf"|{_DAY}(?:st|nd|rd|th)?[-/ ]?{MONTH}[-/ ,.]*(?:(?:19|20)\d\d|\d\d(?![\d:]))"
    rf"|\b{MONTH}\.? ?{_DAY}(?:st|nd|rd|th)?,? ?(?:19|20)\d\d)",
    re.IGNORECASE,
)
NTH_DAY = re.compile(rf"(?i)(?:the )?({_DAY})(?:st|nd|rd|th)")
_SHORT_DATE = re.compile(
    rf"{_DAY}/{_DAY}|{_DAY}(?:st|nd|rd|th)?[- ]?{MONTH}|{MONTH}\.?[- ]?{_DAY}|(?:day|pod|d) ?\d\d?"
    rf"|{_WEEKDAY}(?: ?\d\d?(?:/\d\d?)?)?",
    re.IGNORECASE,
)


class TimeMention(NamedTuple):
    start: int
    end: int
    time: str  # "HH:MM"


@lru_cache(maxsize=4096)
def times_in(text: str) -> list[TimeMention]:
    """The times of day named in free text, in order."""
    found: list[TimeMention] = []
    for pattern in (*_SPOKEN, *_CUED):
        for match in pattern.finditer(text):
            start, end = match.span("time" if "time" in pattern.groupindex else 0)
            parts = match.groupdict()
            if "shared" in parts:  # "between 2 and 4 pm"; but 10 is in the morning in "from 10 to 2 pm"
                early, late = _clock(parts), _clock({**parts, "hour": parts["shared"]})
                parts["half"] = parts["half"] if early and late and early < late else None
            time = _clock(parts)
            if time and not any(start < other.end and other.start < end for other in found):
                found.append(TimeMention(start, end, time))
    return sorted(found)


def _clock(parts: dict[str, str | None]) -> str | None:
    said = {name: value.lower() for name, value in parts.items() if value}
    half, written = said.get("half", ""), said.get("hour", "12")
    if not written.isascii():
        return None
    hour = int(written) if written.isdigit() else HOURS.index(written) + 1
    minute = int(said.get("minute", 0)) + _MINUTES.get(said.get("said", "").replace("-", " "), 0)
    if hour > 24:
        return None
    if half and hour <= 12:
        small_hours = "night" in half and (hour == 12 or hour < 6)
        morning = small_hours or "morning" in half or re.match(r"a\.?\s?m", half)
        hour = hour % 12 + (0 if morning else 12)
    offset = _MINUTES.get(said.get("offset", ""), 0) * (-1 if said.get("way") == "to" else 1)
    return time_at(hour * 60 + minute + offset)


@lru_cache(maxsize=4096)
def time_of(heading: str) -> str | None:
    """The time that a heading consists of: 08:00, 0800, 8am, 08h, 8.00."""
    text = re.sub(r"(?i)^12 ?(?:(mn)|n|md)$", lambda found: "00:00" if found[1] else "12:00", heading.strip())
    plain = re.fullmatch(r"([01]?\d|2[0-4])[.,;:] ?([0-5]\d)|([01]\d|2[0-4])([0-5]\d)", text, re.ASCII)
    if plain:
        return f"{int(plain[1] or plain[3]) % 24:02}:{plain[2] or plain[4]}"
    found = times_in(re.sub(r"(?<=\d)([ap])$", r"\1m", text))
    return found[0].time if found and found[0].start == 0 and found[0].end >= len(text) else None


def span_of(heading: str) -> str | None:
    """The stretch that a heading consists of, as 07:00-08:00. 7.35-7.45 and 22-26 are ranges."""
    ends = re.fullmatch(r"(?i)(\d[\d:.]*(?: ?[ap]m)?) ?(?:[-–]|to) ?(\d[\d:.]*(?: ?[ap]m)?)", heading)
    if not ends:
        return None
    is_an_hour = re.fullmatch(r"\d\d\W+\d\d", heading) and (int(ends[2]) - int(ends[1])) % 24 == 1
    times = [time_of(end + ":00" * bool(is_an_hour)) for end in ends.groups()]
    return f"{times[0]}-{times[1]}" if all(times) and not re.search(r"\.(?!00)", heading) else None


def is_date(heading: str) -> bool:
    return bool(DATE.fullmatch(heading) or _SHORT_DATE.fullmatch(heading))


@lru_cache(maxsize=4096)
def is_timed(heading: str) -> bool:
    """Whether a heading puts its column in a series: it names a time, or is a date."""
    is_year = YEAR.fullmatch(heading)  # a column's time has its colon by now
    return not is_year and not TOTALS.search(heading) and (bool(times_in(heading)) or is_date(heading))


def minutes(time: str) -> int:
    return int(time[:2]) * 60 + int(time[3:])


def time_at(minute: int) -> str:
    """So many minutes after a midnight, on whichever day."""
    return "{:02}:{:02}".format(*divmod(minute % 1440, 60))


def days_between(dates: list[str]) -> list[int]:
    """Day first or month first, whichever keeps them closest together."""
    readings, no_year = [], datetime(4, 1, 1)
    for day_first in (True, False) if dates and all(re.search(r"\d", date) for date in dates) else ():
        with suppress(ValueError, OverflowError):
            days = [parse(date, default=no_year, dayfirst=day_first, fuzzy=True).date() for date in dates]
            steps = [(b - a).days for a, b in pairwise(days)]
            readings.append([(s + 183) % 366 - 183 for s in steps] if days[0].year == no_year.year else steps)
    return min(readings, key=lambda steps: sum(map(abs, steps)), default=[])


def column_at(columns: Iterable[str], time: str) -> str | None:
    """The first column for a time in any spelling, or for a date or other heading."""
    return next(iter(columns_at(columns, time)), None)


def columns_at(columns: Iterable[str], time: str) -> list[str]:
    """Every column that fits it best. A chart of two days may have two."""
    parts, asked = _parts_of_each(columns), _parts(time)
    if same := [column for column in parts if parts[column] == asked]:
        return same[:1]
    if (nth := NTH_DAY.fullmatch(time)) and any(days := [_day_in(column)[0] for column in parts]):
        fits = (any(day == int(nth[1]) and month <= 12 for day, month in own) for own in days)
        return list(compress(parts, fits))
    wanted = time_of(time) or next((found.time for found in times_in(f"at {DATE.sub('', time)}")), None)
    if wanted is None:
        within = [column for column in parts if asked and asked <= parts[column]]
        return within or [column for column in parts if _is_same_day(column, time)]
    matching = [column for column in parts if wanted in _times_of(column)]
    if not matching and re.fullmatch(r"(?:[1-9]|1[01]|[a-z]+)(?: ?o.?clock)?", time.strip().lower()):
        afternoon = f"{(int(wanted[:2]) + 12) % 24:02}{wanted[2:]}"
        matching = [column for column in parts if afternoon in _times_of(column)]
    matching = [column for column in matching if _is_same_day(column, time)] or matching
    best = max((len(parts[column] & asked) for column in matching), default=0)
    return [column for column in matching if len(parts[column] & asked) == best]


def best_named(columns: Iterable[str], text: str) -> list[str]:
    """Of one time's columns on several days, those whose day free text names; all if it names none."""
    for found in reversed(times_in(text)):
        text = text[: found.start] + text[found.end :]
    shared = {
        column: (_is_same_day(column, text), len(parts & _parts(text)))
        for column, parts in _parts_of_each(columns).items()
    }
    return [column for column in shared if shared[column] == max(shared.values())]


def _is_same_day(column: str, text: str) -> bool:
    """Whether both name one day, one in figures and one in words or each in its own way."""
    (ours, our_year), (theirs, their_year) = _day_in(column), _day_in(text)
    return bool(ours & theirs) and (our_year == their_year or not (our_year and their_year))


def _day_in(text: str) -> tuple[set[tuple[int, int]], str]:
    """Each day and month that a date may mean, and its year's last two digits if it has one."""
    if found := re.search(r"\b\d\d(\d\d)[-/.](\d\d?)[-/.](\d\d?)\b", text):
        return {(int(found[3]), int(found[2]))}, found[1]
    if found := re.search(
        r"(?<![\d:])(\d\d?)(?:/|[-.](?=\d\d?[-.]\d))(\d\d?)(?:[-/.](?:\d\d)?(\d\d))?\b", text
    ):
        return {(int(found[1]), int(found[2])), (int(found[2]), int(found[1]))}, found[3] or ""
    text = re.sub(r"\d\d?:\d\d|(?<=\d)(?:st|nd|rd|th)\b|\bof\b", "", text.lower())
    if found := re.search(rf"\b(\d\d?)[-/ ]*({MONTH})\b|\b({MONTH})[-. ]*(\d\d?)\b", text):
        month, year = MONTHS.index((found[2] or found[3])[:3]) + 1, re.search(r"\b(?:19|20)(\d\d)\b", text)
        return {(int(found[1] or found[4]), month)}, year[1] if year else ""
    return set(), ""


def _parts_of_each(columns: Iterable[str]) -> dict[str, frozenset[str]]:
    parts = {column: _parts(column) for column in columns}
    for column in [column for column in parts if f"{column} (day 2)" in parts or f"{column} (2)" in parts]:
        parts[column] |= {"day", "1"}
    return parts


def _times_of(column: str) -> list[str]:
    time = time_of(column) or (span_of(column) or "")[:5]
    return [time] if time else [found.time for found in times_in(column)]


@lru_cache(maxsize=4096)
def _parts(heading: str) -> frozenset[str]:
    """A heading's numbers and words, so that "3rd March" meets "03 Mar"."""
    text = re.sub(rf"\b(?:{MONTH}|{_WEEKDAY})\b", lambda name: name[0][:3], heading.lower())
    text = re.sub(r"(?<=\d)(?:st|nd|rd|th)\b|\b(?:of|the)\b", "", text)
    text = re.sub(r"(?<!\d)0(?=\d)", "", text)
    return frozenset(re.findall(r"\d+(?:[:/.-]\d+)*|[^\W\d]+", text))

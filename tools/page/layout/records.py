"""A table's rows: how far they go, which lines wrap or only head a section, and what their times are."""

import re
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from tools.clinical.fluids import SIDE
from tools.page.layout.grid import Column, Table, slots_of
from tools.page.layout.headings import (
    TIME_WORD,
    direction,
    distinct,
    is_moment,
    moment_of,
    role,
    series,
    starts_a_table,
)
from tools.page.layout.values import PRESSURE_IN_TWO, Slot, cells_of, parted, titled
from tools.page.ocr.rows import height_of, level_of, phrases_of
from tools.page.ocr.tokens import BLOT, Rect, Rules, Run, around, text_of, written
from tools.page.text.signs import sign_of
from tools.page.text.times import is_date, time_of, times_in
from tools.page.text.units import is_unit, split_label

_DIGITS = re.compile(r"[\d.,/:]+")
_FLAGS = {"L": "↓", "C": "*"}
_REMARK = re.compile(r"(?i)\W*(?:method|specimen|sample|note|comment|interpretation|remark)\w*\W*:")
OF_AN_ORDER = re.compile(r"(?i)dose|route|frequency|volume|rate|duration|additives?|indication|prescriber")


@dataclass(eq=False)
class Record:
    slots: list[Run]
    place: Rect
    section: str = ""

    @property
    def texts(self) -> list[str]:
        return [text_of(written(slot)) for slot in self.slots]

    @property
    def text(self) -> str:
        return " ".join(filter(None, self.texts))

    @property
    def has_digits(self) -> bool:
        return bool(re.search(r"\d", self.text))

    def take(self, other: "Record") -> None:
        pair = sorted((self, other), key=lambda record: record.place.y)
        self.slots = [upper + lower for upper, lower in zip(pair[0].slots, pair[1].slots, strict=True)]


class Grid(NamedTuple):
    columns: list[Column]
    key: int  # the column that names each row
    records: list[Record]
    rules: Rules

    def slot(self, record: Record, at: int, name: str = "") -> Slot:
        words = record.slots[at]
        is_flagged = name and re.search(r"\d ?[LHC]$", text_of(words))
        if is_flagged and "unit" in (role(c.name) for c in self.columns):  # no litres, and no degrees
            words = [replace(w, text=_FLAGS.get(w.text, w.text)) for w in parted(words)]
        return Slot(name, words, record.place.under(self.columns[at].span))


def body_of(rows: list[Run], headings: list[Run], patience: int) -> list[Run]:
    """The lines under some headings, up to a gap, other headings, or more than `patience` lines of text."""
    places = [around(heading) for heading in headings]
    body: list[Run] = []
    bottom, steps, passed = max(place.y for place in places), [2 * places[0].height], 0
    for row, after in pairwise([*rows, []]):
        line, step = written(row), level_of(row) - bottom
        is_far = step > max(3.2 * median(steps), 5 * places[0].height)
        names = [text_of(phrase) for phrase in phrases_of(line)]
        heads_orders = body and sum(bool(OF_AN_ORDER.fullmatch(name)) for name in names) > 1
        if line and (starts_a_table(line) or heads_orders or (is_far and not sign_of(names[0]))):
            break
        if not line or not _is_text(line, places) or _is_band(line, after, headings):
            body.append(row)
            passed *= len(phrases_of(line)) < 2
        elif _REMARK.match(text_of(line)) and len(phrases := phrases_of(line)) > 1 and patience:
            body.append([word for phrase in phrases[1:] for word in phrase])  # a range's second line
        elif (passed := passed + 1) > patience:
            break
        steps += [step] if step > places[0].height else []
        bottom = level_of(row)
    return body


def _is_band(line: Run, after: Run, headings: list[Run]) -> bool:
    """A title such as "Drips: dose (rate)" looks like a field, but the chart goes on under it."""
    times = [around(heading) for heading in headings if time_of(text_of(heading))]
    numbers = [around(phrase) for phrase in phrases_of(written(after)) if phrase[0].text[0].isdigit()]
    is_full = len(times) > 2 and all(any(map(time.lines_up_with, numbers)) for time in times)
    return is_full and len(phrases_of(line)) == 1 and not re.search(r"\d", text_of(line))


def _is_text(line: Run, headings: list[Rect]) -> bool:
    """Whether a line is running text, or labels with their values."""
    phrases = phrases_of(line)
    first, texts = around(phrases[0]), [text_of(phrase) for phrase in phrases]
    labelled = [text for text in texts if re.search(r"[^\W\d]{2}\.? ?:(?: [^(]|$)", text)]
    is_fields = len(labelled) > 1 or re.search(r"[^\W\d]{2}\.?: [^(]", texts[0])
    is_titled = re.search(r"[^\W\d] ", texts[0]) and times_in(texts[0])  # "ABG 05:40  pH 7.31"
    is_gas = is_titled and re.search(r"[^\W\d]{2} \d", text_of(line[2:]))
    if is_gas or text_of(line).count(" : ") > 1 or (is_fields and first.left < headings[0].right):
        return True
    if sum(word.text[0].isdigit() for word in line) > len(headings) / 2 and len(phrases) > 1:
        return False
    for phrase in phrases:
        words = {w.text for w in phrase if re.search(r"[^\W\d]{2}", w.text) and not is_unit(w.text)}
        crossed = sum(around(phrase).left < heading.x < around(phrase).right for heading in headings)
        is_sentence = len(phrases) == 1 and phrase[-1].text.endswith(".")
        if len(words) > 3 and (is_sentence or (crossed > 1 and not text_of(phrase).isupper())):
            return True
    return False


def records_of(body: list[Run], columns: list[Column], key: int, rules: Rules) -> list[Record]:
    """`key` is the column that names each row."""
    lines = [record_of(row, columns, key) for row in body if written(row)]
    valued = [line for line in lines if any(line.texts[key + 1 :])]
    whole = [line for line in valued if line.texts[key]] or valued
    step = median([b.place.y - a.place.y for a, b in pairwise(whole)] or [float("inf")])
    records: list[Record] = []
    owners: dict[Record, Record] = {}
    for line in sorted(valued, key=lambda line: line not in whole):
        # Of evenly spaced lines, the one above: a cell goes on downwards.
        near = min(owners, key=lambda one: abs(one.place.y - line.place.y + 3), default=None)
        if near and _goes_on(line, replace(owners[near], place=near.place), key, rules):
            owners[near].take(line)
            owners |= {} if line.texts[key] else {line: owners[near]}
        else:
            records.append(owners.setdefault(line, line))
    sections = []
    for line in (line for line in lines if line not in valued):
        owner = min(records, key=lambda record: abs(record.place.y - line.place.y), default=None)
        is_named = line.texts[key] and not is_date(line.text)
        has_marks = sum(map(len, line.slots[key + 1 :])) > 1 and not SIDE.fullmatch(line.text)
        if is_named and not is_moment(line.text) and owner and _names(line, owner, key, step, rules):
            owner.take(line)
        elif is_named and (is_moment(line.text) or has_marks):
            records.append(line)
        else:
            sections.append(line)
    records.sort(key=lambda record: record.place.y)
    for record in records:
        record.section = next((line.text for line in reversed(sections) if line.place.y < record.place.y), "")
    for row in (row for row in body if not written(row) and records):
        _place_marks(slots_of(row, columns), records, key)
    return records


def record_of(row: Run, columns: list[Column], key: int) -> Record:
    """A lone title stays whole, however far it reaches."""
    slots, line = slots_of(row, columns), written(row)
    is_title = len(line) > 1 and len(phrases_of(line)) == 1 and not line[-1].text[-1].isdigit()
    if is_title and (slots[key] or (text_of(line).isupper() and not re.search(r"\d", text_of(line)))):
        slots = [line if at == key else [w for w in slot if w.is_mark] for at, slot in enumerate(slots)]
    return Record(slots, around(line).at_level(level_of(line), height_of(line)))


def _goes_on(line: Record, owner: Record, key: int, rules: Rules) -> bool:
    """Whether a line holds the rest of another's cells. Of numbers, only a pressure takes two lines."""
    upper, lower = sorted((line, owner), key=lambda record: record.place.y)
    pairs = zip(upper.texts, lower.texts, strict=True)
    stacked = [" ".join(pair) for pair in pairs if all(map(_DIGITS.fullmatch, pair))]
    if stacked and (line.texts[key] or not all(map(PRESSURE_IN_TWO.fullmatch, stacked))):
        return False
    has_number = not stacked and any(map(_DIGITS.fullmatch, line.texts))
    first = around(next(slot for slot in line.slots if written(slot)))
    if line.texts[key]:
        is_text = not has_number and sum(map(bool, line.slots)) < sum(map(bool, owner.slots)) - 1
        is_under = line.place.y - owner.place.y < 2 * first.height
        return is_text and is_under and rules.share_a_box(first, owner.place)
    is_near = abs(line.place.y - owner.place.y) < (0.8 if has_number else 1.4) * first.height
    return is_near and not rules.between_lines(line.place.y, owner.place.y, first.x)


def _names(line: Record, owner: Record, key: int, step: float, rules: Rules) -> bool:
    """Whether a line holds a row's label, or the rest of it."""
    text, other = line.texts[key], owner.texts[key]
    apart, x = abs(line.place.y - owner.place.y), around(line.slots[key]).x
    if apart > 1.6 * line.place.height or rules.between_lines(line.place.y, owner.place.y, x):
        return False
    upper, lower = (text, other) if line.place.y < owner.place.y else (other, text)
    is_open = upper.count("(") > upper.count(")") or upper.endswith((",", "-", "/"))
    is_one_name = sign_of(f"{upper} {lower}") not in (None, sign_of(upper), sign_of(lower))
    if not other or (is_unit(lower) and lower != "INR") or is_open or is_one_name:  # the test, not rupees
        return True
    is_title = text == upper and text.isupper() and not other.isupper()
    is_apart = is_title or _REMARK.match(text) or line.place.height < 0.75 * owner.place.height
    return apart < min(0.75 * step, 1.25 * line.place.height) and not is_apart


def _place_marks(slots: list[Run], records: list[Record], key: int) -> None:
    """Marks stand above or below the line of their row. Plotted ones belong to a row with no numbers."""
    empty = [record for record in records if sum(map(bool, record.texts[key + 1 :])) <= 1]
    for at, slot in enumerate(slots[key + 1 :], key + 1):
        for mark in slot:
            near = [one for one in records if abs(one.place.y - mark.rect.y) < 0.7 * mark.rect.height]
            if choices := (empty or near) if mark.text == BLOT else near:
                min(choices, key=lambda record: abs(record.place.y - mark.rect.y)).slots[at].append(mark)


class Moment(NamedTuple):
    at: int  # its column
    name: str
    title: str  # a second heading, such as Standing


def timed_rows(grid: Grid) -> Table | None:
    """Each row is one time's, and the headings are the labels."""
    stamps = {r: text_of(written(sum(r.slots[: grid.key + 1], []))) for r in grid.records}
    totals = {r: text for r, text in stamps.items() if "total" in text.lower() and r.has_digits}
    stamps = {r: at for r, at in stamps.items() if r not in totals and (re.search(r"\d", at) or is_date(at))}
    dates, times = _dated(stamps)
    lead = next((w.text for w in reversed(grid.columns[grid.key].heading) if TIME_WORD.fullmatch(w.text)), "")
    if len(times) < (2 if lead else 3) or not (names := series(times, lead)):
        return None
    moments = [name or text for name, text in zip(names, times, strict=True)]
    rows = dict(zip(stamps, distinct(moments, dates), strict=True))
    cells, used = [], [word for r in (*stamps, *totals) for word in sum(r.slots[: grid.key + 1], [])]
    for at, column in enumerate(grid.columns):
        if at > grid.key and column.heading:
            slots = [grid.slot(record, at, name) for record, name in (rows | totals).items()]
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
        is_spanned = moment_of(title) and not re.search(r"\d", name) and role(name) in (None, "result")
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
    if all(dates) and len(set(dates)) == len(dates) and "range" in (role(c.name) for c in grid.columns):
        apart = dates  # a laboratory's samples are known by their days
    return list(map(Moment, (one.at for one in headed), apart, titles))[:: direction(moments, dates)]

"""A table's rows: how far they go, and which lines wrap, span or only head a section."""

import re
from dataclasses import dataclass
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from tools.page.layout.grid import Column, slots_of, written
from tools.page.layout.headings import TIME_LIKE, moment_of
from tools.page.layout.levels import starts_a_table
from tools.page.layout.values import PRESSURE_IN_TWO
from tools.page.ocr.tokens import BLOT, Rect, Rules, Run, around, height_of, level_of, phrases_of, text_of
from tools.page.text.signs import sign_of
from tools.page.text.times import is_date, times_in
from tools.page.text.units import is_unit, split_label

_REMARK = re.compile(r"(?i)\W*(?:method|specimen|sample|note|comment|interpretation|remark)\w*\W*:")
_SECTION = re.compile(
    r"(?i)(?:fluids? )?(?:in(?:take|put)?|out(?:put)?)s?|fluids|drips|infusions"
    r"|respiratory|ventilation|neuro\w*"
)


@dataclass(eq=False)
class Record:
    slots: list[Run]
    place: Rect
    section: str = ""

    @property
    def has_digits(self) -> bool:
        return any(re.search(r"\d", word.text) for slot in self.slots for word in slot)

    def take(self, other: "Record") -> None:
        pair = sorted((self, other), key=lambda record: record.place.y)
        self.slots = [upper + lower for upper, lower in zip(pair[0].slots, pair[1].slots, strict=True)]


class Grid(NamedTuple):
    columns: list[Column]
    key: int  # the column that names each row
    records: list[Record]
    rules: Rules


def body_of(rows: list[Run], headings: list[Run], patience: int) -> list[Run]:
    """The lines under some headings, up to a gap, other headings, or more than `patience` lines of text."""
    places = [around(heading) for heading in headings]
    body: list[Run] = []
    bottom, steps, passed = max(place.y for place in places), [2 * places[0].height], 0
    for row in rows:
        line, step = written(row), level_of(row) - bottom
        is_far = step > max(3.2 * median(steps), 5 * places[0].height)
        if line and (starts_a_table(line) or (is_far and not sign_of(text_of(phrases_of(line)[0])))):
            break
        if not line or not _is_text(line, places):
            body.append(row)
            passed *= len(phrases_of(line)) < 2
        elif _REMARK.match(text_of(line)) and len(phrases := phrases_of(line)) > 1 and patience:
            body.append([word for phrase in phrases[1:] for word in phrase])  # a range's second line
        elif (passed := passed + 1) > patience:
            break
        steps += [step] if step > places[0].height else []
        bottom = level_of(row)
    return body


def _is_text(line: Run, headings: list[Rect]) -> bool:
    """Whether a line is running text, or labels with their values."""
    phrases = phrases_of(line)
    first, texts = around(phrases[0]), [text_of(phrase) for phrase in phrases]
    if text_of(line).count(" : ") > 1:
        return True
    labelled = [text for text in texts if re.search(r"[^\W\d]{2}\.? ?:(?: [^(]|$)", text)]
    if first.left < headings[0].right and (len(labelled) > 1 or re.search(r"[^\W\d]{2}\.?: [^(]", texts[0])):
        return True
    if (
        re.search(r"[^\W\d] ", texts[0])
        and times_in(texts[0])
        and re.search(r"[^\W\d]{2} \d", text_of(line[2:]))
    ):
        return True  # "ABG 05:40  pH 7.31"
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
    lines = [Record(_slots(row, columns, key), _place(row)) for row in body if written(row)]
    valued = [line for line in lines if any(map(written, line.slots[key + 1 :]))]
    whole = [line for line in valued if written(line.slots[key])] or valued
    step = median([b.place.y - a.place.y for a, b in pairwise(whole)] or [float("inf")])
    records: list[Record] = []
    for line in sorted(valued, key=lambda line: line not in whole):
        owner = min(records, key=lambda record: abs(record.place.y - line.place.y), default=None)
        if owner and _goes_on(line, owner, key, rules):
            owner.take(line)
        else:
            records.append(line)
    sections = []
    for line in (line for line in lines if line not in valued):
        owner = min(records, key=lambda record: abs(record.place.y - line.place.y), default=None)
        text = text_of(word for slot in line.slots for word in written(slot))
        if not written(line.slots[key]) or is_date(text):
            sections.append(line)
        elif moment_of(text) or TIME_LIKE.fullmatch(text):
            records.append(line)
        elif owner and _names(line, owner, key, step, rules):
            owner.take(line)
        elif sum(map(len, line.slots[key + 1 :])) > 1 or _is_blank_row(text):
            records.append(line)
        else:
            sections.append(line)
    records.sort(key=lambda record: record.place.y)
    for record in records:
        above = [line for line in sections if line.place.y < record.place.y]
        record.section = text_of(word for line in above[-1:] for slot in line.slots for word in written(slot))
    for row in (row for row in body if not written(row) and records):
        _place_marks(slots_of(row, columns), records, key)
    return records


def _place(row: Run) -> Rect:
    line = written(row)
    return around(line)._replace(
        top=level_of(line) - height_of(line) / 2, bottom=level_of(line) + height_of(line) / 2
    )


def _slots(row: Run, columns: list[Column], key: int) -> list[Run]:
    """A lone title stays whole, however far it reaches."""
    slots, line = slots_of(row, columns), written(row)
    is_title = len(line) > 1 and len(phrases_of(line)) == 1 and not line[-1].text[-1].isdigit()
    if is_title and (slots[key] or (text_of(line).isupper() and not re.search(r"\d", text_of(line)))):
        return [line if at == key else [w for w in slot if w.is_mark] for at, slot in enumerate(slots)]
    return slots


def _goes_on(line: Record, owner: Record, key: int, rules: Rules) -> bool:
    """Whether a line holds the rest of another's cells. Of numbers, only a pressure takes two lines."""
    upper, lower = sorted((line, owner), key=lambda record: record.place.y)
    texts = [
        (text_of(written(a)), text_of(written(b))) for a, b in zip(upper.slots, lower.slots, strict=True)
    ]
    stacked = [" ".join(pair) for pair in texts if all(re.fullmatch(r"[\d.,/:]+", text) for text in pair)]
    if stacked and (written(line.slots[key]) or not all(map(PRESSURE_IN_TWO.fullmatch, stacked))):
        return False
    has_number = not stacked and any(re.fullmatch(r"[\d.,/:]+", text_of(written(s))) for s in line.slots)
    first = around(next(slot for slot in line.slots if written(slot)))
    if written(line.slots[key]):
        is_text = not has_number and sum(map(bool, line.slots)) < sum(map(bool, owner.slots)) - 1
        return (
            is_text
            and line.place.y - owner.place.y < 2 * first.height
            and rules.share_a_box(first, owner.place)
        )
    is_near = abs(line.place.y - owner.place.y) < (0.8 if has_number else 1.4) * first.height
    return is_near and not rules.between_lines(line.place.y, owner.place.y, first.x)


def _names(line: Record, owner: Record, key: int, step: float, rules: Rules) -> bool:
    """Whether a line holds a row's label, or the rest of it."""
    text, other = (text_of(written(record.slots[key])) for record in (line, owner))
    apart, x = abs(line.place.y - owner.place.y), around(line.slots[key]).x
    if apart > 1.6 * line.place.height or rules.between_lines(line.place.y, owner.place.y, x):
        return False
    upper, lower = (text, other) if line.place.y < owner.place.y else (other, text)
    is_open = upper.count("(") > upper.count(")") or upper.endswith((",", "-", "/"))
    is_one_name = sign_of(f"{upper} {lower}") not in (None, sign_of(upper), sign_of(lower))
    if not other or is_unit(lower) or is_open or is_one_name:
        return True
    is_apart = (
        _REMARK.match(text)
        or line.place.height < 0.75 * owner.place.height
        or (text == upper and text.isupper() and not other.isupper())
    )
    return apart < min(0.75 * step, 1.25 * line.place.height) and not is_apart


def _is_blank_row(label: str) -> bool:
    name = split_label(label)[0]
    return bool(sign_of(name)) and not _SECTION.fullmatch(name) and not (name.isupper() and len(name) > 4)


def _place_marks(slots: list[Run], records: list[Record], key: int) -> None:
    """Marks stand above or below the line of their row. Plotted ones belong to a row with no numbers."""
    empty = [record for record in records if sum(bool(written(s)) for s in record.slots[key + 1 :]) <= 1]
    for at, slot in enumerate(slots[key + 1 :], key + 1):
        for mark in slot:
            near = [
                record for record in records if abs(record.place.y - mark.rect.y) < 0.7 * mark.rect.height
            ]
            if choices := (empty or near) if mark.text == BLOT else near:
                min(choices, key=lambda record: abs(record.place.y - mark.rect.y)).slots[at].append(mark)

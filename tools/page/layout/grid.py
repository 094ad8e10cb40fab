"""A table's columns, found from its headings, its rules and the way that its words line up."""

import re
from bisect import bisect
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from typing import NamedTuple

from tools.page.ocr.rows import joined_where, phrases_of
from tools.page.ocr.tokens import BLOT, Found, Rect, Rules, Run, around, text_of, written
from tools.page.text.ranges import role_of
from tools.page.text.times import is_date, is_timed
from tools.page.text.units import is_unit


class Table(NamedTuple):
    cells: list[Found]
    used: Run


@dataclass(eq=False)
class Column:
    span: Rect
    heading: Run = field(default_factory=list)
    lines: set[int] = field(default_factory=set)  # those of the body that have words in it
    title: Run = field(default_factory=list)  # a heading that it shares with its neighbours

    @property
    def name(self) -> str:
        return text_of(self.heading)

    def take(self, other: "Column") -> None:
        left, right = min(self.span.left, other.span.left), max(self.span.right, other.span.right)
        self.span = self.span._replace(left=left, right=right)
        self.heading, self.lines = self.heading or other.heading, self.lines | other.lines


def columns_of(headings: list[Run], body: list[Run], rules: Rules) -> list[Column]:
    """From left to right. Words that stand under no heading make a column of their own."""
    phrases = [_phrases([word for word in line if word.text != BLOT]) for line in body]
    phrases = [[phrase for phrase in line if written(phrase)] for line in phrases if len(line) > 1]
    bare = _stacked([], [[p for p in line if not is_unit(text_of(p))] for line in phrases])
    full = [column.span for column in bare if 2 * len(column.lines) >= len(phrases)]
    parts = [part for heading in headings for part in _parted(heading, full)]
    columns = _stacked([Column(around(part), part) for part in parts], phrases)
    # A heading set to the left and its values to the right need not overlap.
    for stray in sorted((c for c in columns if not c.heading), key=lambda column: -len(column.lines)):
        at, x, y = columns.index(stray), stray.span.x, stray.span.y
        beside = [c for c in columns[max(0, at - 1) : at + 2] if not rules.between_columns(c.span.x, x, y)]
        if owners := [c for c in beside if c.heading and 2 * len(c.lines & stray.lines) < len(stray.lines)]:
            min(owners, key=lambda other: abs(other.span.x - x)).take(stray)
            columns.remove(stray)
    return columns


def _phrases(line: Run) -> list[Run]:
    """A typewriter's space is wide, but parts no date."""

    def goes_on(before: Run, after: Run) -> bool:
        is_near = after[0].rect.left - before[-1].rect.right < 1.1 * after[0].rect.height
        return is_near and is_date(text_of(before + after))

    return joined_where(goes_on, phrases_of(line, gap=0.5))


def _stacked(columns: list[Column], lines: list[list[Run]]) -> list[Column]:
    """Phrases that overlap are one column, but one that runs into the next does not join the two."""
    loose = [Column(around(phrase), [], {number}) for number, line in enumerate(lines) for phrase in line]
    for new in sorted(loose, key=lambda column: column.span.width):
        met = [column for column in columns if column.span.lines_up_with(new.span)]
        are_two = any(len(a.lines & b.lines) >= max(2, len(lines) / 2) for a, b in pairwise(met))
        if are_two or sum(bool(column.heading) for column in met) > 1:
            continue
        for column in met:
            new.take(column)
        columns = sorted([new, *(c for c in columns if c not in met)], key=lambda column: column.span.x)
    return columns


def _parted(heading: Run, spans: list[Rect]) -> list[Run]:
    """Headings that are set close run together, and their values show that they are two."""
    text, under = text_of(heading), [span for span in spans if span.lines_up_with(around(heading))]
    if len(under) < 2 or role_of(text) or is_timed(text) or re.fullmatch(r"(?i)date\W*(?:and)?\W*time", text):
        return [heading]
    nearest = groupby(heading, lambda word: min(under, key=lambda span: abs(span.x - word.rect.x)))
    return [list(words) for _, words in nearest]


def slots_of(line: Run, columns: list[Column]) -> list[Run]:
    """The line's words in each column."""
    edges = [(a.span.right + b.span.left) / 2 for a, b in pairwise(columns)]
    middles = [column.span.x for column in columns]
    slots: list[Run] = [[] for _ in columns]
    for phrase in _phrases(line):
        whole = around(phrase)
        if sum(whole.left < x < whole.right for x in middles) < 2:
            slots[bisect(edges, whole.x)] += phrase
            continue
        last = 0
        for token in phrase:
            trails_number = is_unit(token.text) and last and slots[last][-1].text[-1].isdigit()
            # A long name may run into the next column.
            is_of_name = slots[0] and re.match(r"\(?[^\W\d]{3}", token.text) and token != phrase[0]
            last = last if trails_number or (is_of_name and not last) else bisect(edges, token.rect.x)
            slots[last].append(token)
    return slots

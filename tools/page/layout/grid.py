"""A table's columns, found from its headings, its rules and the way that its words line up."""

import re
from bisect import bisect
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from tools.page.ocr.tokens import BLOT, Found, Rect, Rules, Run, around, phrases_of, text_of
from tools.page.text.ranges import role_of
from tools.page.text.signs import signs_in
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


def written(words: Run) -> Run:
    return [word for word in words if not word.is_mark]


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
        at = columns.index(stray)
        owners = [
            other
            for other in columns[max(0, at - 1) : at + 2]
            if other.heading
            and 2 * len(other.lines & stray.lines) < len(stray.lines)
            and not rules.between_columns(other.span.x, stray.span.x, stray.span.y)
        ]
        if owners:
            min(owners, key=lambda other: abs(other.span.x - stray.span.x)).take(stray)
            columns.remove(stray)
    return columns


def _phrases(line: Run) -> list[Run]:
    """A typewriter's space is wide, but parts no date."""
    phrases: list[Run] = []
    for phrase in phrases_of(line, gap=0.5):
        is_near = phrases and phrase[0].rect.left - phrases[-1][-1].rect.right < 1.1 * phrase[0].rect.height
        if is_near and is_date(text_of(phrases[-1] + phrase)):
            phrases[-1] += phrase
        else:
            phrases.append(phrase)
    return phrases


def _stacked(columns: list[Column], lines: list[list[Run]]) -> list[Column]:
    """Phrases that overlap are one column, but one that runs into the next does not join the two."""
    loose = [Column(around(phrase), [], {number}) for number, line in enumerate(lines) for phrase in line]
    for new in sorted(loose, key=lambda column: column.span.width):
        met = [column for column in columns if column.span.lines_up_with(new.span)]
        if sum(bool(column.heading) for column in met) > 1 or any(
            len(a.lines & b.lines) >= max(2, len(lines) / 2) for a, b in pairwise(met)
        ):
            continue
        for column in met:
            new.take(column)
        columns = sorted([new, *(c for c in columns if c not in met)], key=lambda column: column.span.x)
    return columns


def _parted(heading: Run, spans: list[Rect]) -> list[Run]:
    """Headings that are set close run together, and their values show that they are two."""
    under = [span for span in spans if span.lines_up_with(around(heading))]
    if len(under) < 2 or len(heading) < 2 or role_of(text_of(heading)) or _is_stamp(text_of(heading)):
        return [heading]
    cut = _parting(heading, *under[:2])
    return [heading[:cut], *_parted(heading[cut:], under[1:])]


def _is_stamp(heading: str) -> bool:
    return is_timed(heading) or bool(re.fullmatch(r"(?i)date\W*(?:and)?\W*time", heading))


def _parting(words: Run, left: Rect, right: Rect) -> int:
    """Where two headings that ran together part: at a wide space between the columns, not inside a name."""
    text = text_of(words)
    names = [(text[: m.start].count(" "), text[: m.end].count(" ")) for m in signs_in(text)]

    def merit(cut: int) -> float:
        before, after = words[cut - 1], words[cut]
        astray = max(0.0, left.x - before.rect.right, after.rect.left - right.x)
        spacing = (after.rect.left - before.rect.right - astray) / after.rect.height
        inside_name = any(first < cut <= last for first, last in names)
        return (
            spacing
            - inside_name
            - 0.5 * (is_unit(after.text) and len(after.text) > 1)
            + 0.3 * is_unit(before.text)
        )

    return max(range(1, len(words)), key=merit)


def slots_of(line: Run, columns: list[Column]) -> list[Run]:
    """The line's words in each column."""
    edges = [(a.span.right + b.span.left) / 2 for a, b in pairwise(columns)]
    middles = [column.span.x for column in columns]
    slots: list[Run] = [[] for _ in columns]
    for phrase in _phrases(line):
        whole = around(phrase)
        if sum(whole.left < x < whole.right for x in middles) < 2 and not _straddles(phrase, edges):
            slots[bisect(edges, whole.x)] += phrase
            continue
        last = 0
        for token in phrase:
            covered = [x for x in middles if token.rect.left < x < token.rect.right]
            cuts = []
            if len(covered) > 1 and re.fullmatch(r"[\d.,/%]+", token.text):
                places = [token.place(index) for index in range(len(token.text))]
                cuts = [bisect(places, edge) for edge in edges if covered[0] < edge < covered[-1]]
            for part in token.cut(cuts):
                trails_number = is_unit(part.text) and last and slots[last][-1].text[-1].isdigit()
                # A long name may run into the next column.
                is_of_name = (
                    not last and slots[0] and re.match(r"\(?[^\W\d]{3}", part.text) and token != phrase[0]
                )
                last = last if trails_number or is_of_name else bisect(edges, part.rect.x)
                slots[last].append(part)
    return slots


def _straddles(phrase: Run, edges: list[float]) -> bool:
    """Whether a number stands in another column than the word beside it."""
    return any(
        bisect(edges, a.rect.x) != bisect(edges, b.rect.x) and (a.text[-1].isdigit() or b.text[0].isdigit())
        for a, b in pairwise(phrase)
    )

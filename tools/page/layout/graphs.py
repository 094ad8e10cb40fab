"""Graphs. Their points are not text, so each time becomes a cell for the model to look at."""

import re

from tools.page.layout.grid import Table, written
from tools.page.layout.headings import TIME_WORD, edges_of, header_of
from tools.page.ocr.tokens import PLOTTED, Found, Rect, Run, Token, around, level_of, phrases_of, text_of
from tools.page.text.signs import sign_of
from tools.page.text.units import split_label

_TICK = re.compile(r"-?\d+(?:\.\d+)?")


def graph(rows: list[Run]) -> Table | None:
    """A graph is known by its scale: evenly falling numbers, one under another, with no values beside."""
    ticks = [
        p[0] for row in rows for p in phrases_of(written(row)) if len(p) == 1 and _number(p[0]) is not None
    ]
    for index, first in enumerate(ticks):
        scale = _scale(first, ticks[index + 1 :])
        if len(scale) < 4:
            continue
        axis = around(scale)
        level = [
            t for row in rows for t in row if axis.top < t.rect.y < axis.bottom and t.rect.x > axis.right
        ]
        beside = {
            tick
            for tick in scale
            for t in written(level)
            if abs(t.rect.y - tick.rect.y) < 0.3 * t.rect.height and len(t.text) > 1
        }
        if len(beside) <= 0.6 * len(scale):
            return _cells(rows, scale, [token for token in level if token.is_mark or len(token.text) == 1])
    return None


def bare_times(rows: list[Run]) -> Table | None:
    """The times over or under some plots, once those are measured. They are no label and value."""
    for row in rows:
        header = header_of(written(row)) or []
        lead = [word for word in written(row) if header and word.rect.x < header[0][1].left]
        if (
            len(header) > 2
            and len({re.sub(r"[\w ]", "", word.text) for word in written(row) if word not in lead}) == 1
            and len(written(row)) - len(lead) <= len(header)
            and len(lead) < 2
            and (not lead or TIME_WORD.fullmatch(lead[0].text))
        ):
            return Table([], row)
    return None


def _number(token: Token) -> float | None:
    text = token.text.replace(",", "." if re.search(r",\d\d?$", token.text) else "").rstrip("%-")
    return float(text) if _TICK.fullmatch(text) else None


def _scale(first: Token, others: Run) -> Run:
    under = [t for t in others if t.rect.lines_up_with(first.rect)]
    scale = [first, *under[:1]]
    numbers = [_number(token) or 0.0 for token in (first, *under)]
    if len(numbers) < 2 or numbers[1] >= numbers[0]:
        return []
    per_pixel = (numbers[1] - numbers[0]) / max(1.0, under[0].rect.y - first.rect.y)
    for token, number, before in zip(under[1:], numbers[2:], numbers[1:], strict=False):
        expected = before + per_pixel * (token.rect.y - scale[-1].rect.y)
        if number >= before or abs(number - expected) > 0.2 * (numbers[0] - numbers[1]):
            break
        scale.append(token)
    return scale


def _cells(rows: list[Run], scale: Run, points: Run) -> Table:
    axis, height = around(scale), scale[0].rect.height
    near = [row for row in rows if axis.top - 4 * height < level_of(row) < axis.bottom]
    titles = [
        phrase
        for row in near
        for phrase in phrases_of([token for token in written(row) if token not in scale])
        if sign_of(text_of(phrase)) and (around(phrase).x < axis.left or len(phrases_of(written(row))) == 1)
    ]
    if not titles:
        return Table([], scale + points)
    title = min(titles, key=lambda phrase: max(axis.top - level_of(phrase), 0))
    label, unit = split_label(text_of(title))
    below = [row for row in rows if axis.bottom - height < level_of(row) < axis.bottom + 3 * height]
    above = [row for row in reversed(rows) if level_of(row) < axis.top]
    for row in below + above:
        if header := header_of(written(row)):
            edges = edges_of(header)
            bottom = max(axis.bottom, around(row).bottom)
            cells = [
                Found(label, name, "", unit, Rect(left, axis.top, right, bottom), False, PLOTTED)
                for (name, _), left, right in zip(header, edges, edges[1:], strict=False)
            ]
            return Table(cells, scale + points + title)
    right = max(token.rect.right for row in rows for token in row)
    return Table(
        [Found(label, "", "", unit, axis._replace(right=right), False, PLOTTED)], scale + points + title
    )

"""Bar and line charts as cells: a series is a label, and each name along the base is a column."""

import re
from dataclasses import replace
from itertools import pairwise
from statistics import mean, median
from typing import NamedTuple

from tools.page.layout.grid import Table, written
from tools.page.ocr.tokens import Found, Rect, Run, Token, around, phrases_of, rows_of, text_of
from tools.page.plots.axis import Axis, axes_in, number_of, numbers_in
from tools.page.plots.bars import Bar, blocks_in, laid_down, stacks_of, stood_up
from tools.page.plots.colours import Colour, legend
from tools.page.plots.finder import marks_in
from tools.page.plots.frame import Frame, frame_of, rules_of, whole_page
from tools.page.plots.lines import height_of_line, lines_in
from tools.page.plots.names import LINE, Name, name_at, names_beside, names_under
from tools.page.plots.slanted import slanted_in
from tools.page.stages import Unread
from tools.page.text.units import split_label

_LONGEST_LABEL = 32


class Point(NamedTuple):
    """A bar's end or a point of a line."""

    colour: Colour
    column: str
    rect: Rect
    text: str = ""  # as measured
    label: Token | None = None  # the number printed by it
    doubt: str = ""


def bar_chart(unread: Unread) -> Table | None:
    page = whole_page(unread)
    blocks = blocks_in(frame_of(unread, page, 0.5).pixels)
    ways = [stacks_of(blocks), stacks_of([block._replace(rect=stood_up(block.rect)) for block in blocks])]
    is_level = len(ways[1][0]) > len(ways[0][0])
    halved, base = ways[is_level]
    if not halved:
        return None
    stacks = [
        [bar._replace(rect=Rect(*(2 * edge for edge in bar.rect))) for bar in stack] for stack in halved
    ]
    frame = frame_of(unread, page)
    words = [frame.token(token) for row in unread.rows for token in row]
    return _bars(unread, frame, words, stacks, 2 * base, is_level)


def _bars(
    unread: Unread, frame: Frame, words: Run, stacks: list[list[Bar]], base: float, is_level: bool
) -> Table | None:
    turn, back = (stood_up, laid_down) if is_level else (Rect._make, Rect._make)
    numbers = [replace(number, rect=turn(number.rect)) for number in numbers_in(rows_of(words))]
    span = around(Token("", bar.rect) for stack in stacks for bar in stack)
    outside = [number for number in numbers if not span.left < number.rect.x < span.right]
    axis = max(axes_in(outside), key=lambda axis: len(axis.ticks), default=None)
    groups = _groups(stacks)
    xs = [mean(stack[0].rect.x for stack in group) for group in groups]
    reach = min(b - a for a, b in pairwise(xs)) / 2
    if is_level:
        names = names_beside(-span.bottom, words, xs, reach)
    else:
        names = names_under(frame, span._replace(top=span.bottom), words, xs)
    if len(names) == len(xs):
        names = [name._replace(x=x) for name, x in zip(names, xs, strict=True)]
    if axis:
        axis = axis._replace(shift=_shift_to_zero(axis, base))
    points = [
        _bar(bar, stack, base, name_at(x, names, reach) or f"bar {place}", axis, numbers)
        for place, (x, group) in enumerate(zip(xs, groups, strict=True), 1)
        for stack in group
        for bar in stack
    ]
    if len(names) < 2 or not (axis or (points := _in_proportion(points))):
        return None
    points = [
        point._replace(
            rect=back(point.rect), label=point.label and replace(point.label, rect=back(point.label.rect))
        )
        for point in points
    ]
    if len(points) == len(groups):  # one series, whatever its colours
        points = [point._replace(colour=()) for point in points]
    scale = back(axis.rect) if axis else None
    return _table(unread, frame, words, points, names, back(span), scale, axis.unit if axis else "")


def _groups(stacks: list[list[Bar]]) -> list[list[list[Bar]]]:
    """Bars that touch, or nearly, while others stand apart, belong to one name."""
    gaps = [after[0].rect.left - before[0].rect.right for before, after in pairwise(stacks)]
    groups = [[stacks[0]]]
    for stack, gap in zip(stacks[1:], gaps, strict=True):
        is_close = gap < 0.4 * max(gaps) and max(gaps) > 8
        if is_close and all(other[0].colour != stack[0].colour for other in groups[-1]):
            groups[-1].append(stack)
        else:
            groups.append([stack])
    return groups


def _shift_to_zero(axis: Axis, base: float) -> float:
    """Bars stand on a gridline, which shows how far the numbers are printed from theirs."""
    off = (axis.value_at(base) + axis.step / 2) % axis.step - axis.step / 2
    return -off / axis.step * axis.pitch if abs(off) < 0.2 * axis.step else 0.0


def _bar(bar: Bar, stack: list[Bar], base: float, column: str, axis: Axis | None, numbers: Run) -> Point:
    at, hangs = bar.rect, bar.rect.y > base
    end = at.bottom if hangs else at.top
    if bar is not stack[0]:  # a part of a stack is worth its own length
        end = base + (at.height if hangs else -at.height)
    beyond = 0 if len(stack) > 1 else 1.2 * LINE
    near = [
        number
        for number in numbers
        if abs(number.rect.x - at.x) < max(0.6 * at.width, 8)
        and (
            at.top < number.rect.y < at.bottom
            or 0
            < (number.rect.y - at.y) * (1 if hangs else -1)
            < at.height / 2 + number.rect.height / 2 + beyond * (beyond > 0)
        )
    ]
    near.sort(key=lambda number: abs(number.rect.y - (at.bottom if hangs else at.top)))
    if axis is None:
        return Point(bar.colour, column, at, "", next(iter(near), None))
    return Point(bar.colour, column, at, axis.text_at(end), _agreeing(near, axis, end))


def _agreeing(numbers: Run, axis: Axis, y: float) -> Token | None:
    """A printed number is exact, but is trusted only where the measurement bears it out."""
    slack = max(0.07, 5 / axis.pitch) * axis.step
    return next((n for n in numbers if abs((number_of(n.text) or 0) - axis.value_at(y)) <= slack), None)


def _in_proportion(points: list[Point]) -> list[Point]:
    """With no axis, the printed numbers must keep step with the bars' lengths, or it is no bar chart."""
    worth = {p: abs(number_of(p.label.text) or 0) / p.rect.height for p in points if p.label}
    usual = median(worth.values()) if worth else 0
    fitting = [
        p for p in worth if abs(worth[p] - usual) * p.rect.height <= usual * (5 + 0.04 * p.rect.height)
    ]
    if len(fitting) < max(2, 0.6 * len(points)):
        return []
    return [
        point
        if point in fitting
        else point._replace(
            text=f"{float(f'{usual * point.rect.height:.2g}'):g}",
            label=None,
            doubt="Only the bar's length gives it.",
        )
        for point in points
    ]


def line_chart(unread: Unread) -> Table | None:
    for on_page in axes_in(numbers_in(unread.rows))[:2]:
        frame = frame_of(unread, whole_page(unread))
        words = [frame.token(token) for row in unread.rows for token in row]
        if table := _lines(unread, frame, words, Axis([frame.token(tick) for tick in on_page.ticks])):
            return table
    return None


def _lines(unread: Unread, frame: Frame, words: Run, axis: Axis) -> Table | None:
    area = Rect(
        axis.rect.right + 6, axis.rect.top - axis.pitch, frame.pixels.shape[1], axis.rect.bottom + axis.pitch
    )
    rules = rules_of(frame.cut(area._replace(top=0, right=area.x)))
    axis = axis.on_gridlines(rules)
    lowest = round(axis.ticks[-1].rect.y + axis.shift)
    ruled = [y for y in range(lowest, len(rules)) if rules[y] > 8]
    area = area._replace(bottom=max(ruled[-1:] + [lowest]))
    names = names_under(frame, area._replace(top=area.bottom), words, [])
    if len(names) < 2:
        return None
    pitch = median(b.x - a.x for a, b in pairwise(names))
    area = area._replace(right=min(area.right, names[-1].x + max(0.8 * pitch, LINE)))
    numbers = [n for n in numbers_in(rows_of(words)) if n.rect.x > area.left and n.rect.y < area.bottom]
    marks = [mark for mark in marks_in(frame.pixels, area) if mark.strength > 0.5 and not mark.is_arrow]
    points = []
    for line in lines_in(frame, area, words):
        own = [
            mark
            for mark in marks
            if line.ink[round(mark.y) - 4 : round(mark.y) + 5, round(mark.x) - 4 : round(mark.x) + 5].any()
        ]
        reach = min(
            0.3 * pitch,
            0.45 * min((b - a for a, b in pairwise(sorted(m.x for m in own)) if b - a > 12), default=pitch),
        )
        marked = {name_at(mark.x, names, reach): (mark.x, mark.y) for mark in reversed(own)}
        crossed = {
            name.text: (name.x, y) for name in names if (y := height_of_line(line, name.x)) is not None
        }
        for column, (x, y) in sorted((crossed | marked).items(), key=lambda pair: pair[1]):
            near = [
                n
                for n in numbers
                if abs(n.rect.x - x) < n.rect.width / 2 + 8 and abs(n.rect.y - y) < 2 * LINE
            ]
            place = Rect(x - 9, y - 9, x + 9, y + 9)
            points += (
                [Point(line.colour, column, place, axis.text_at(y), _agreeing(near, axis, y))]
                if column
                else []
            )
    return (
        _table(unread, frame, words, points, names, area, axis.rect, axis.unit) if len(points) > 1 else None
    )


def _table(
    unread: Unread,
    frame: Frame,
    words: Run,
    points: list[Point],
    names: list[Name],
    area: Rect,
    scale: Rect | None,
    unit: str,
) -> Table | None:
    taken = [name.rect for name in names] + ([scale] if scale else [])
    is_chart = {word: _holds(taken, word.rect) for word in words}
    phrases = [
        phrase
        for row in rows_of(word for word in written(words) if not is_chart[word])
        for phrase in phrases_of(row, 0.6)
        if re.search(r"[^\W\d]{2}", text_of(phrase))
        and (len(text_of(phrase)) > 2 or phrase[0].confidence > 0.95)
        or not _holds([_grown(area, LINE)], around(phrase))
    ]
    colours = list(dict.fromkeys(point.colour for point in points))
    keys = (
        legend(frame, colours, [p for p in phrases if not (scale and _is_beside(around(p), scale))])
        if len(colours) > 1
        else {}
    )
    labels = {c: text_of(keys[c]) if c in keys else f"Series {place}" for place, c in enumerate(colours, 1)}
    if len(colours) == 1:
        labels[colours[0]], unit = _measure(frame, phrases, area, scale, unit)
    kept = {
        word
        for phrase in phrases
        if not any(key[-1] is phrase[-1] for key in keys.values())
        for word in phrase
    }
    tokens = [token for row in unread.rows for token in row]
    used = [token for token, word in zip(tokens, words, strict=True) if word not in kept]
    cells = [
        _cell(frame, p, labels[colour], unit, scale)
        for colour in colours
        for p in points
        if p.colour == colour
    ]
    return Table(cells, used) if used else None


def _measure(frame: Frame, phrases: list[Run], area: Rect, scale: Rect | None, unit: str) -> tuple[str, str]:
    """What a lone series is: the title of its axis or else of the chart, if that is short."""
    titles = [text_of(phrase) for phrase in reversed(phrases) if around(phrase).y < (scale or area).top][:1]
    if scale and scale.width > scale.height:
        titles = [text_of(phrase) for phrase in reversed(phrases) if around(phrase).y < area.top][:1]
        titles = [text_of(p) for p in phrases if 0 < around(p).y - scale.bottom < 2 * LINE][:1] or titles
    elif scale:
        beside = Rect(scale.left - 5 * LINE, scale.top - 2 * LINE, scale.left + 4, scale.bottom + 2 * LINE)
        titles = [one.text for one in slanted_in(frame, beside, 70)] or titles
    label, own_unit = split_label(" ".join(titles))
    return label if 0 < len(label) <= _LONGEST_LABEL else "Value", unit or own_unit


def _cell(frame: Frame, point: Point, label: str, unit: str, scale: Rect | None) -> Found:
    if point.label:
        unit = "%" if "%" in point.label.text else unit
        return Found(
            label, point.column, f"{number_of(point.label.text):.12g}", unit, frame.on_page(point.label.rect)
        )
    rect = frame.on_page(point.rect)
    return Found(
        label,
        point.column,
        point.text,
        unit,
        rect,
        not point.doubt,
        point.doubt,
        frame.on_page(scale or point.rect),
    )


def _is_beside(rect: Rect, scale: Rect) -> bool:
    return rect.right < scale.right and scale.top < rect.y < scale.bottom


def _holds(places: list[Rect], rect: Rect) -> bool:
    return any(at.left <= rect.x <= at.right and at.top <= rect.y <= at.bottom for at in places)


def _grown(rect: Rect, by: float) -> Rect:
    return Rect(rect.left - by, rect.top - 2 * by, rect.right + 4 * by, rect.bottom + by)

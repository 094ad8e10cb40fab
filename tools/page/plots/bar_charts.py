"""Measures a bar chart. Level bars are stood up first, and their boxes laid down again."""

from dataclasses import replace
from itertools import pairwise
from statistics import mean, median

from tools.page.layout.grid import Table
from tools.page.ocr.tokens import Rect, Run, Token, around, rows_of
from tools.page.plots.axis import Axis, axes_in, number_of, numbers_in
from tools.page.plots.bars import Bar, blocks_in, laid_down, stacks_of, stood_up
from tools.page.plots.frame import Frame, frame_of, whole_page
from tools.page.plots.names import LINE, name_at, names_beside, names_under
from tools.page.plots.series import Measured, Point, agreeing, table_of
from tools.page.stages import Unread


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
    stacks = _with_slivers(stacks, base, [n for n in numbers if not (axis and n in axis.ticks)])
    span = around(Token("", bar.rect) for stack in stacks for bar in stack)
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
    measured = Measured(points, names, back(span), scale, axis.unit if axis else "")
    return table_of(unread, frame, words, measured)


def _with_slivers(stacks: list[list[Bar]], base: float, numbers: Run) -> list[list[Bar]]:
    """A bar too short to be seen still has its number, at the base and in step with the others."""
    xs, [model, *_] = [stack[0].rect.x for stack in stacks], stacks[0]
    pitch = min(b - a for a, b in pairwise(xs))
    if len(_groups(stacks)) < len(stacks) or any(len(stack) > 1 for stack in stacks):
        return stacks
    low = [number.rect.x for number in numbers if 0 < base - number.rect.y < 2 * LINE]
    low = [x for x in low if all(abs(x - known) > 0.7 * pitch for known in xs)]
    slivers = []
    for x in sorted(low, key=lambda x: abs(x - mean(xs))):
        if any(abs(abs(x - known) - pitch) < 0.12 * pitch for known in xs):
            half = model.rect.width / 2
            slivers.append([model._replace(rect=Rect(x - half, base - 1, x + half, base))])
            xs.append(x)
    return sorted(stacks + slivers, key=lambda stack: stack[0].rect.x)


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
    tip = at.bottom if hangs else at.top
    beyond = 0 if len(stack) > 1 else 1.2 * LINE

    def is_label(place: Rect) -> bool:
        outwards = (place.y - at.y) * (1 if hangs else -1)
        is_level = at.top < place.y < at.bottom or 0 < outwards < (at.height + place.height) / 2 + beyond
        return is_level and abs(place.x - at.x) < max(0.6 * at.width, 8)

    near = sorted((n for n in numbers if is_label(n.rect)), key=lambda n: abs(n.rect.y - tip))
    if axis is None:
        return Point(bar.colour, column, at, "", next(iter(near), None))
    # A part of a stack is worth its own length.
    end = tip if bar is stack[0] else base + (at.height if hangs else -at.height)
    return Point(bar.colour, column, at, axis.text_at(end), agreeing(near, axis, end))


def _in_proportion(points: list[Point]) -> list[Point]:
    """With no axis, the printed numbers must keep step with the bars' lengths, or it is no bar chart."""
    worth = {p: abs(number_of(p.label.text) or 0) / p.rect.height for p in points if p.label}
    usual = median(worth.values()) if worth else 0
    fitting = [
        p for p in worth if abs(worth[p] - usual) * p.rect.height <= usual * (5 + 0.04 * p.rect.height)
    ]
    if len(fitting) < max(2, 0.6 * len(points)):
        return []

    def by_length(point: Point) -> Point:
        text = f"{float(f'{usual * point.rect.height:.2g}'):g}"
        return point._replace(text=text, label=None, doubt="Only the bar's length gives it.")

    return [point if point in fitting else by_length(point) for point in points]

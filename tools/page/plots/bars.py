"""Measures a bar chart: solid blocks of one thickness and several lengths, on a common base."""

from dataclasses import replace
from itertools import pairwise
from statistics import mean, median
from typing import NamedTuple

import cv2
import numpy as np

from tools.page.layout.grid import Table
from tools.page.ocr.ink import block, patches_of, runs
from tools.page.ocr.rows import joined_where, rows_of
from tools.page.ocr.tokens import LINE, Rect, Run
from tools.page.plots.axis import Axis, axes_in, number_of, numbers_in
from tools.page.plots.frame import Colour, apart, frame_of, in_colour, palette, paper_of
from tools.page.plots.series import Measured, Point, agreeing, name_at, names_beside, names_under, table_of
from tools.page.stages import Unread

_THINNEST = 5  # pixels, where text is 15 high
_MOST_BLOCKS = 400


class Bar(NamedTuple):
    rect: Rect
    colour: Colour


def _stood_up(rect: Rect) -> Rect:
    """A quarter turn, after which level bars can be read as upright ones."""
    return Rect(rect.top, -rect.right, rect.bottom, -rect.left)


def _laid_down(rect: Rect) -> Rect:
    return Rect(-rect.bottom, rect.left, -rect.top, rect.right)


def _blocks_in(pixels: np.ndarray) -> list[Bar]:
    solid = runs((apart(pixels, paper_of(pixels)) > 40).astype(np.uint8), _THINNEST, _THINNEST)
    middles = cv2.erode(solid, block(3))[::2, ::2] > 0
    blocks = [
        Bar(rect, colour)
        for colour in palette(pixels[::2, ::2][middles], 30)
        for rect, area in patches_of(runs(in_colour(pixels, colour), 3, 3), connectivity=4)
        if area > 0.6 * rect.area and max(rect.width, rect.height) >= _THINNEST
    ]
    return blocks if len(blocks) <= _MOST_BLOCKS else []


def _stacks_of(blocks: list[Bar]) -> tuple[list[list[Bar]], float]:
    """The upright bars from left to right, each as its parts from the base out, and the base's height."""
    piles: list[list[Bar]] = []
    for part in sorted(blocks, key=lambda part: -part.rect.bottom):
        pile = next((pile for pile in piles if _rests_on(part, pile[-1])), None)
        if pile is None:
            piles.append([part])
        elif pile[-1].colour == part.colour:  # parted by a gridline or a label
            pile[-1] = part._replace(rect=pile[-1].rect._replace(top=part.rect.top))
        else:
            pile.append(part)
    best: tuple[list[list[Bar]], float] = [], 0.0
    # Parts that spread both ways from a middle line have it for their base.
    for first in [pile[0].rect for pile in piles] + [part.rect for pile in piles for part in pile[1:]]:
        alike = [pile for pile in piles if abs(pile[0].rect.width - first.width) < 2.5 + 0.1 * first.width]
        feet = [part for pile in alike for part in pile if abs(part.rect.bottom - first.bottom) < 3.5]
        rising = [pile for pile in alike if any(abs(part.rect.bottom - first.bottom) < 3.5 for part in pile)]
        hanging = [pile[::-1] for pile in alike if -1 < pile[-1].rect.top - first.bottom < 3.5]
        if not rising:
            continue
        lengths = [sum(part.rect.height for part in pile) for pile in rising + hanging]
        parts = [pile[0].rect.height for pile in rising + hanging]
        is_varied = max(np.ptp(lengths), np.ptp(parts)) > 4 and max(lengths) > 45
        if is_varied and first.width >= _THINNEST and len(lengths) > max(1, len(best[0])):
            stacks = sorted(rising + hanging, key=lambda pile: pile[0].rect.x)
            best = stacks, median(part.rect.bottom for part in feet)
    return best


def _rests_on(part: Bar, under: Bar) -> bool:
    is_flush = abs(part.rect.left - under.rect.left) < 3 and abs(part.rect.right - under.rect.right) < 3
    return is_flush and -3 < under.rect.top - part.rect.bottom < (16 if part.colour == under.colour else 5)


def bar_chart(unread: Unread) -> Table | None:
    """Level bars are stood up first, and their boxes laid down again."""
    blocks = _blocks_in(frame_of(unread, scale=0.5).pixels)
    ways = [_stacks_of(blocks), _stacks_of([bar._replace(rect=_stood_up(bar.rect)) for bar in blocks])]
    is_level = len(ways[1][0]) > len(ways[0][0])
    if not (halved := ways[is_level][0]):
        return None
    stacks = [[Bar(Rect(*(2 * edge for edge in rect)), colour) for rect, colour in stack] for stack in halved]
    return _bars(unread, stacks, 2 * ways[is_level][1], is_level)


def _bars(unread: Unread, stacks: list[list[Bar]], base: float, is_level: bool) -> Table | None:
    frame = frame_of(unread)
    words = frame.words(unread.words)
    turn, back = (_stood_up, _laid_down) if is_level else (Rect._make, Rect._make)
    numbers = [replace(number, rect=turn(number.rect)) for number in numbers_in(rows_of(words))]
    span = Rect.around(bar.rect for stack in stacks for bar in stack)
    outside = [number for number in numbers if not span.left < number.rect.x < span.right]
    axis = max(axes_in(outside), key=lambda axis: len(axis.ticks), default=None)
    stacks = _with_slivers(stacks, base, [n for n in numbers if not (axis and n in axis.ticks)])
    span, groups = Rect.around(bar.rect for stack in stacks for bar in stack), _groups(stacks)
    xs = [mean(stack[0].rect.x for stack in group) for group in groups]
    reach = min(b - a for a, b in pairwise(xs)) / 2
    names = names_beside(-span.bottom, words, xs, reach) if is_level else names_under(frame, span, words)
    if len(names) == len(xs):
        names = [name._replace(x=x) for name, x in zip(names, xs, strict=True)]
    points = [
        _bar(bar, stack, base, name_at(x, names, reach) or f"bar {place}", axis, numbers)
        for place, (x, group) in enumerate(zip(xs, groups, strict=True), 1)
        for stack in group
        for bar in stack
    ]
    if len(names) < 2 or not (axis or (points := _in_proportion(points))):
        return None
    points = [point._replace(rect=back(point.label.rect if point.label else point.rect)) for point in points]
    if len(points) == len(groups):  # one series, whatever its colours
        points = [point._replace(colour=()) for point in points]
    scale, unit = (back(axis.rect), axis.unit) if axis else (None, "")
    return table_of(unread, frame, words, Measured(points, names, back(span), scale, unit))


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
    widest = max(after[0].rect.left - before[0].rect.right for before, after in pairwise(stacks))

    def goes_on(group: list[list[Bar]], after: list[list[Bar]]) -> bool:
        is_close = after[0][0].rect.left - group[-1][0].rect.right < 0.4 * widest and widest > 8
        return is_close and all(other[0].colour != after[0][0].colour for other in group)

    return joined_where(goes_on, ([stack] for stack in stacks))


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
    fitting = [p for p in worth if abs(worth[p] - usual) <= usual * (5 / p.rect.height + 0.04)]

    def by_length(point: Point) -> Point:
        text = f"{float(f'{usual * point.rect.height:.2g}'):g}"
        return point._replace(text=text, label=None, doubt="Only the bar's length gives it.")

    is_chart = len(fitting) >= max(2, 0.6 * len(points))
    return [point if point in fitting else by_length(point) for point in points if is_chart]

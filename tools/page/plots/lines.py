"""Measures a line chart's lines, which are told from each other and from the grid by their colours."""

from itertools import pairwise
from statistics import median
from typing import NamedTuple

import cv2
import numpy as np

from tools.page.layout.grid import Table
from tools.page.ocr.ink import block, runs, stretches, within
from tools.page.ocr.rows import rows_of
from tools.page.ocr.tokens import LINE, Rect, Run, written
from tools.page.plots.axis import Axis, axes_in, numbers_in
from tools.page.plots.finder import Mark, marks_in
from tools.page.plots.frame import Colour, Frame, apart, frame_of, in_colour, palette, paper_of, rules_of
from tools.page.plots.series import Measured, Name, Point, agreeing, name_at, names_under, table_of
from tools.page.stages import Unread

_TINTS = (0.85, 1, 1.15)  # a thin line is paler in some places than in others


class Stroke(NamedTuple):
    colour: Colour
    ink: np.ndarray  # 1 where it runs, over the whole frame


def lines_in(frame: Frame, area: Rect, words: Run) -> list[Stroke]:
    paper = paper_of(frame.pixels)
    contrast = apart(frame.pixels, paper)
    ink = np.zeros_like(contrast)
    within(ink, area)[:] = within(contrast, area) > 60
    rules = runs(ink, round(0.85 * area.width), 1) | runs(ink, 1, round(0.7 * area.height))
    ink &= 1 - cv2.dilate(rules, block(3))
    # The edge of a stroke is a blend with the paper, so colours are taken from its middle.
    core = (ink > 0) & (contrast >= 0.92 * cv2.dilate(contrast, block(5)))
    for word in written(words):
        within(core, word.rect)[:] = False
    lines: list[Stroke] = []
    for colour in palette(frame.pixels[core], round(0.08 * area.width)):
        tints = np.rint(paper + np.outer(_TINTS, np.subtract(colour, paper))).astype(int).tolist()
        inked = np.maximum.reduce([in_colour(frame.pixels, tint) for tint in tints])
        own = _long_strokes(inked & ink, ink, 0.12 * area.width)
        shared = max(((own & cv2.dilate(line.ink, block(7))).sum() for line in lines), default=0)
        if own.any(0).sum() > 0.4 * area.width and shared < 0.5 * own.sum():
            lines.append(Stroke(colour, own))
    return lines


def _long_strokes(own: np.ndarray, ink: np.ndarray, shortest: float) -> np.ndarray:
    """Without letters. A stroke goes on under another line, and over a gap where a gridline was."""
    _, numbers, places, _ = cv2.connectedComponentsWithStats(cv2.dilate(ink, np.ones((7, 3), np.uint8)))
    return np.asarray(own & (places[:, cv2.CC_STAT_WIDTH] > shortest)[numbers])


def crossing(line: Stroke, x: float, reach: int = 12) -> Mark | None:
    """Where the line crosses `x`, or comes nearest to it."""
    for offset in sorted(range(-reach, reach + 1), key=abs):
        at = round(x + offset)
        if 0 <= at < line.ink.shape[1] and (crossings := stretches(line.ink[:, at] > 0)):
            return Mark(x, sum(max(crossings, key=lambda ends: ends[1] - ends[0])) / 2, "dot", 1)
    return None


def line_chart(unread: Unread) -> Table | None:
    return next(filter(None, (_lines(unread, axis) for axis in axes_in(numbers_in(unread.rows))[:2])), None)


def _lines(unread: Unread, on_page: Axis) -> Table | None:
    frame = frame_of(unread)
    words, axis = frame.words(unread.words), Axis(frame.words(on_page.ticks))
    area = axis.rect.grown(0, axis.pitch)._replace(left=axis.rect.right + 6, right=frame.pixels.shape[1])
    rules = rules_of(within(frame.pixels, area._replace(top=0, right=area.x)))
    axis = axis.on_gridlines(rules)
    lowest = round(axis.ticks[-1].rect.y + axis.shift)
    area = area._replace(bottom=max([lowest, *np.flatnonzero(rules > 8).tolist()]))
    if len(names := names_under(frame, area, words)) < 2:
        return None
    pitch = median(b.x - a.x for a, b in pairwise(names))
    area = area._replace(right=min(area.right, names[-1].x + max(0.8 * pitch, LINE)))
    numbers = [n for n in numbers_in(rows_of(words)) if n.rect.x > area.left and n.rect.y < area.bottom]
    marks = [mark for mark in marks_in(frame.pixels, area) if mark.is_sure and not mark.is_arrow]
    points = []
    for line in lines_in(frame, area, words):
        for column, mark in _places(line, marks, names, pitch):
            near = [n for n in numbers if n.rect.grown(8).at_level(n.rect.y, 4 * LINE).holds(mark.rect)]
            label = agreeing(near, axis, mark.y)
            points.append(Point(line.colour, column, (label or mark).rect, axis.text_at(mark.y), label))
    chart = Measured(points, names, area, axis.rect, axis.unit)
    return table_of(unread, frame, words, chart) if len(points) > 1 else None


def _places(line: Stroke, marks: list[Mark], names: list[Name], pitch: float) -> list[tuple[str, Mark]]:
    """Where the line stands above each name: at its own mark, if it has one there."""
    own = [m for m in marks if within(line.ink, Rect(m.x - 4, m.y - 4, m.x + 5, m.y + 5)).any()]
    gaps = [b - a for a, b in pairwise(sorted(mark.x for mark in own)) if b - a > 12]
    reach = min(0.3 * pitch, 0.45 * min(gaps, default=pitch))
    marked = {name_at(mark.x, names, reach): mark for mark in reversed(own)}
    crossed = {name.text: mark for name in names if (mark := crossing(line, name.x))}
    return sorted((pair for pair in (crossed | marked).items() if pair[0]), key=lambda pair: pair[1])

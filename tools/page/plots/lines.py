"""The lines of a line chart, told from each other and from the grid by their colours."""

from typing import NamedTuple

import cv2
import numpy as np

from tools.page.ocr.ink import runs, stretches
from tools.page.ocr.tokens import Rect, Run
from tools.page.plots.colours import Colour, apart, in_colour, palette, paper_of
from tools.page.plots.frame import Frame

_TINTS = (0.85, 1, 1.15)  # a thin line is paler in some places than in others


class Line(NamedTuple):
    colour: Colour
    ink: np.ndarray  # 1 where it runs, over the whole frame


def lines_in(frame: Frame, area: Rect, words: Run) -> list[Line]:
    left, top, right, bottom = (max(0, round(edge)) for edge in area)
    paper = paper_of(frame.pixels)
    contrast = apart(frame.pixels, paper)
    ink = np.zeros_like(contrast)
    ink[top:bottom, left:right] = contrast[top:bottom, left:right] > 60
    rules = runs(ink, round(0.85 * area.width), 1) | runs(ink, 1, round(0.7 * area.height))
    ink &= 1 - cv2.dilate(rules, np.ones((3, 3), np.uint8))
    # The edge of a stroke is a blend with the paper, so colours are taken from its middle.
    core = (ink > 0) & (contrast >= 0.92 * cv2.dilate(contrast, np.ones((5, 5), np.uint8)))
    for at in (word.rect for word in words if not word.is_mark):
        core[max(0, round(at.top)) : round(at.bottom), max(0, round(at.left)) : round(at.right)] = False
    lines: list[Line] = []
    for colour in palette(frame.pixels[core], round(0.08 * area.width)):
        tints = (
            tuple(round(p + share * (c - p)) for c, p in zip(colour, paper, strict=True)) for share in _TINTS
        )
        inked = np.maximum.reduce([in_colour(frame.pixels, tint) for tint in tints])
        own = _long_strokes(inked & ink, ink, 0.12 * area.width)
        is_new = all(
            (own & cv2.dilate(line.ink, np.ones((7, 7), np.uint8))).sum() < 0.5 * own.sum() for line in lines
        )
        if own.any(0).sum() > 0.4 * area.width and is_new:
            lines.append(Line(colour, own))
    return lines


def _long_strokes(own: np.ndarray, ink: np.ndarray, shortest: float) -> np.ndarray:
    """Without letters. A stroke goes on under another line, and over a gap where a gridline was."""
    _, numbers, places, _ = cv2.connectedComponentsWithStats(cv2.dilate(ink, np.ones((7, 3), np.uint8)))
    return np.asarray(own & (places[:, cv2.CC_STAT_WIDTH] > shortest)[numbers])


def height_of_line(line: Line, x: float, reach: int = 12) -> float | None:
    """Where the line crosses `x`, or comes nearest to it."""
    for offset in sorted(range(-reach, reach + 1), key=abs):
        at = round(x + offset)
        if 0 <= at < line.ink.shape[1] and (crossings := stretches(line.ink[:, at] > 0)):
            return sum(max(crossings, key=lambda ends: ends[1] - ends[0])) / 2
    return None

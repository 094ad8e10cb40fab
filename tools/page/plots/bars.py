"""Finds a bar chart's bars: solid blocks of one thickness and several lengths, on a common base."""

from statistics import median
from typing import NamedTuple

import cv2
import numpy as np

from tools.page.ocr.ink import runs
from tools.page.ocr.tokens import Rect
from tools.page.plots.colours import Colour, apart, in_colour, palette, paper_of

_THINNEST = 5  # pixels, where text is 15 high
_MOST_BLOCKS = 400


class Bar(NamedTuple):
    rect: Rect
    colour: Colour


def stood_up(rect: Rect) -> Rect:
    """A quarter turn, after which level bars can be read as upright ones."""
    return Rect(rect.top, -rect.right, rect.bottom, -rect.left)


def laid_down(rect: Rect) -> Rect:
    return Rect(-rect.bottom, rect.left, -rect.top, rect.right)


def blocks_in(pixels: np.ndarray) -> list[Bar]:
    solid = runs((apart(pixels, paper_of(pixels)) > 40).astype(np.uint8), _THINNEST, _THINNEST)
    middles = cv2.erode(solid, np.ones((3, 3), np.uint8))[::2, ::2] > 0
    blocks = []
    for colour in palette(pixels[::2, ::2][middles], 30):
        own = runs(in_colour(pixels, colour), 3, 3)
        places = cv2.connectedComponentsWithStats(own, connectivity=4)[2][1:].tolist()
        blocks += [
            Bar(Rect(x, y, x + w, y + h), colour)
            for x, y, w, h, area in places
            if area > 0.6 * w * h and max(w, h) >= _THINNEST
        ]
    return blocks if len(blocks) <= _MOST_BLOCKS else []


def stacks_of(blocks: list[Bar]) -> tuple[list[list[Bar]], float]:
    """The upright bars from left to right, each as its parts from the base out, and the base's height."""
    piles: list[list[Bar]] = []
    for block in sorted(blocks, key=lambda block: -block.rect.bottom):
        pile = next((pile for pile in piles if _rests_on(block, pile[-1])), None)
        if pile is None:
            piles.append([block])
        elif pile[-1].colour == block.colour:  # parted by a gridline or a label
            pile[-1] = block._replace(rect=pile[-1].rect._replace(top=block.rect.top))
        else:
            pile.append(block)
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


def _rests_on(block: Bar, under: Bar) -> bool:
    is_flush = abs(block.rect.left - under.rect.left) < 3 and abs(block.rect.right - under.rect.right) < 3
    return is_flush and -3 < under.rect.top - block.rect.bottom < (16 if block.colour == under.colour else 5)

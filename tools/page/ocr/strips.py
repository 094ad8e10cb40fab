"""Runs of text on the straightened page, cut so that each holds one line of one cell."""

from itertools import pairwise
from typing import NamedTuple

import cv2
import numpy as np

from tools.page.ocr import engine
from tools.page.ocr.ink import Ink, stretches
from tools.page.ocr.tokens import Rect

LARGE_TEXT = 45  # pixels; the stems of larger letters pass for rules


class Strip(NamedTuple):
    """A run of text, which may still slope a little."""

    left: float
    right: float
    y: float  # at its left end
    slope: float
    height: float

    def part(self, left: float, right: float) -> "Strip":
        return self._replace(left=left, right=right, y=self.y + self.slope * (left - self.left))

    def cut_from(self, page: np.ndarray, scale: float = 1.0) -> np.ndarray:
        top = self.y - self.height / 2
        matrix = np.array([[1 / scale, 0, self.left], [self.slope / scale, 1 / scale, top]])
        size = (max(1, round((self.right - self.left) * scale)), max(1, round(self.height * scale)))
        flags = cv2.WARP_INVERSE_MAP | (cv2.INTER_NEAREST if scale == 1 else cv2.INTER_CUBIC)
        return cv2.warpAffine(page, matrix, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)

    def for_reading(self, page: np.ndarray) -> np.ndarray:
        return self.cut_from(page, engine.STRIP_HEIGHT / self.height)

    @property
    def rect(self) -> Rect:
        y = self.y + self.slope * (self.right - self.left) / 2
        return Rect(self.left, y - self.height / 2, self.right, y + self.height / 2)


def strips_of(quads: np.ndarray) -> list[Strip]:
    strips = []
    for quad in quads:
        ordered = quad[quad[:, 0].argsort()]
        (left, y), (right, y_right) = ordered[:2].mean(0), ordered[2:].mean(0)
        height = max(4.0, (abs(ordered[0, 1] - ordered[1, 1]) + abs(ordered[2, 1] - ordered[3, 1])) / 2)
        if right - left > 4 * height:
            strips.append(Strip(left, right, y, (y_right - y) / (right - left), height))
        else:  # the slope of a short run is mostly noise
            strips.append(Strip(left, max(right, left + 4), (y + y_right) / 2, 0.0, height))
    return strips


def parted(strips: list[Strip], ink: Ink, height: float) -> list[Strip]:
    lines = [line for strip in strips for line in _lines(strip, ink, height)]
    # A column of lone digits is detected as one upright run. They are found again as strays.
    level = [line for line in lines if line.height < max(1.7 * height, line.rect.width)]
    return [piece for strip in _joined(level) for piece in _pieces(strip, ink)]


def _lines(strip: Strip, ink: Ink, height: float) -> list[Strip]:
    """The two lines of a strip that holds two, as a heading over its unit may."""
    if strip.height < 1.3 * height:
        return [strip]
    inked = strip.cut_from(ink.writing).sum(1)
    lines = [(top, foot) for top, foot in stretches(inked > 0.2 * inked.max()) if foot - top > 0.3 * height]
    if len(lines) != 2 or any(foot - top > height for top, foot in lines):
        return [strip]
    return [strip._replace(y=strip.y + (a + b - strip.height) / 2, height=0.95 * height) for a, b in lines]


def _joined(strips: list[Strip]) -> list[Strip]:
    """Strips that overlap along a line become one, or the letters they share would be read twice."""
    joined: list[Strip] = []
    for strip in sorted(strips):
        for other in joined:
            is_level = abs(other.part(strip.left, strip.right).y - strip.y) < 0.2 * strip.height
            overlaps = strip.left < other.right - 0.15 * strip.height
            if is_level and overlaps and 0.6 < other.height / strip.height < 1.6:
                joined.remove(other)
                wider = max(other, strip, key=lambda one: one.rect.width)
                strip = wider.part(other.left, max(other.right, strip.right))
                break
        joined.append(strip)
    return joined


def _pieces(strip: Strip, ink: Ink) -> list[Strip]:
    """The strip parted at rules and wide gaps, since detection runs neighbouring cells together."""
    core = strip._replace(height=strip.height * 0.75)
    ruled = strip._replace(height=strip.height * 1.2).cut_from(ink.uprights).mean(0) > 0.9
    spans: list[list[int]] = []
    for start, end in stretches(core.cut_from(ink.writing).max(0)):
        if spans and start - spans[-1][1] < 0.7 * strip.height and not ruled[spans[-1][1] : start].any():
            spans[-1][1] = end
        else:
            spans.append([start, end])
    spans = [span for span in spans if span[1] - span[0] > 2]
    if not spans or (strip.height > LARGE_TEXT and not ruled.any()):
        return [strip]
    margin = 0.2 * strip.height
    edges = [[strip.left + start - margin, strip.left + end + margin] for start, end in spans]
    for before, after in pairwise(edges):
        before[1], after[0] = min(before[1], after[0] + margin - 1), max(after[0], before[1] - margin + 1)
    # Faint print at either end may have escaped the ink mask.
    if edges[0][0] > strip.left + 0.5 * strip.height and not ruled[: spans[0][0]].any():
        edges[0][0] = strip.left
    if edges[-1][1] < strip.right - 0.5 * strip.height and not ruled[spans[-1][1] :].any():
        edges[-1][1] = strip.right
    return [strip.part(left, right) for left, right in edges]

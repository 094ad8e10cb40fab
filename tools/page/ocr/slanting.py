"""Text that is turned on its side or set at a slant: a row of headings, an axis's title, crowded names."""

import math
from collections.abc import Iterable, Iterator
from statistics import median
from typing import NamedTuple

import cv2
import numpy as np

from tools.page.ocr import engine
from tools.page.ocr.straighten import sides_of
from tools.page.ocr.tokens import Rect, Token
from tools.page.text.signs import sign_of
from tools.page.text.times import time_of

_UPRIGHT = 80  # degrees, beyond which text may run upwards or downwards


class Slanted(NamedTuple):
    text: str
    confidence: float
    quad: np.ndarray

    @property
    def rect(self) -> Rect:
        return Rect.around(self.quad.tolist())

    @property
    def tip(self) -> list[float]:
        """The x and y of its upper end."""
        return min((self.quad[pair].mean(0).tolist() for pair in ([0, 3], [1, 2])), key=lambda end: end[1])


def slanted(grey: np.ndarray, quads: Iterable[np.ndarray], least_degrees: float) -> list[Slanted]:
    steep = [quad for quad in map(_from_its_start, quads) if _slant(quad) >= least_degrees]
    upright = [quad for quad in steep if _slant(quad) > _UPRIGHT]
    # All run the same way, which shows in their sum: 08:00 alone reads as well upside down.
    ways = [_read(grey, [np.roll(quad, turn, 0) for quad in upright]) for turn in (0, 2)]
    found = max(ways, key=lambda way: sum(one.confidence * len(one.text) for one in way))
    return found + _read(grey, [quad for quad in steep if _slant(quad) <= _UPRIGHT])


def turned_headings(page: np.ndarray, quads: np.ndarray, height: float) -> Iterator[Token]:
    """A row of them, as if level. At a slant only times and signs are: other names are an axis's."""
    _, length, thickness = sides_of(quads)
    found = slanted(page, quads[(length > 1.35 * thickness) & (thickness < 1.65 * height)], 20)
    named = [one.text for one in found if (":" in one.text and time_of(one.text)) or sign_of(one.text)]
    read = {f.rect: f for f in found if f.confidence > 0.9 and (f.text in named or _slant(f.quad) > _UPRIGHT)}
    for rect, one in read.items():
        if len(row := [other.y for other in read if other.top < rect.bottom and rect.top < other.bottom]) > 1:
            yield Token(one.text, rect.at_level(median(row), height), one.confidence, covers=rect)


def _from_its_start(quad: np.ndarray) -> np.ndarray:
    """The corners clockwise, with the long side that runs rightwards, or else upwards, first."""
    turns = [np.roll(quad, turn, 0) for turn in range(4)]
    long = sorted(turns, key=lambda corners: -math.dist(corners[0], corners[1]))[:2]
    return max(long, key=lambda corners: (corners[1] - corners[0]) @ (math.tan(math.radians(_UPRIGHT)), -1))


def _slant(quad: np.ndarray) -> float:
    across, down = abs(quad[1] - quad[0])
    is_long = math.hypot(across, down) > 1.2 * math.dist(quad[1], quad[2])
    return math.degrees(math.atan2(down, across)) * is_long


def _read(grey: np.ndarray, quads: list[np.ndarray]) -> list[Slanted]:
    height, strips = engine.STRIP_HEIGHT, []
    for quad in quads:
        size = (max(8, round(height * math.dist(quad[0], quad[1]) / math.dist(quad[1], quad[2]))), height)
        matrix = cv2.getAffineTransform(quad[:3].astype("f"), np.array([(0, 0), (size[0], 0), size], "f"))
        strips.append(cv2.warpAffine(grey, matrix, size, None, cv2.INTER_CUBIC, cv2.BORDER_REPLICATE))
    found = zip(engine.read(strips), quads, strict=True)
    legible = [Slanted(one.text.strip(), one.confidence, quad) for one, quad in found if one.confidence > 0.7]
    return [one for one in legible if len(one.text) > 1]

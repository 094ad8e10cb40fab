"""Scraps of plots: bands, rules, words and joining lines, with marks whose places are known."""

import math
from itertools import pairwise
from random import Random

import cv2
import numpy as np

from tools.page.plots.finder import Mark

SIDE = 112
_FINE = 2  # drawn this much larger, for smooth edges
_BANDS = (
    (255, 243, 170),
    (250, 200, 150),
    (243, 150, 135),
    (200, 180, 225),
    (190, 215, 245),
    (220, 220, 220),
)
_PENS = (
    (10, 10, 10),
    (25, 45, 150),
    (200, 25, 25),
    (70, 70, 70),
    (30, 120, 180),
    (250, 130, 20),
    (30, 130, 50),
)
Point = tuple[float, float]


class Scrap:
    def __init__(self, rng: Random) -> None:
        self.rng = rng
        self.pixels = np.full((SIDE * _FINE, SIDE * _FINE, 3), rng.randint(240, 255), np.uint8)
        self.marks: list[Mark] = []
        self.pen: tuple[int, ...] = _PENS[0]
        self.nib = 1.0
        pitch, step = rng.uniform(16, 60), rng.uniform(7, 40)
        columns = np.arange(rng.uniform(-pitch, 0), SIDE + pitch, pitch).tolist()
        self._rule(columns, np.arange(rng.uniform(-step, 0), SIDE + step, step).tolist())
        for _ in range(rng.choice((0, 0, 1, 3))):
            self._word()
        shift = rng.choice((0, 0.5, 0.5)) * pitch
        for series in rng.choices((self._points, self._pressures), (3, 2), k=rng.choice((1, 1, 2))):
            self.pen, self.nib = rng.choice(_PENS), rng.uniform(0.6, 2.6)
            series([x + shift + rng.gauss(0, 1) for x in columns], pitch)

    def picture(self) -> np.ndarray:
        """As a scanner or a phone would give it."""
        rng, pixels = self.rng, cv2.resize(self.pixels, (SIDE, SIDE), interpolation=cv2.INTER_AREA)
        if rng.random() < 0.2:
            pixels = cv2.cvtColor(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
        shade = (
            np.linspace(rng.uniform(0.7, 1), rng.uniform(0.7, 1), SIDE)[:, None] if rng.random() < 0.4 else 1
        )
        noise = np.random.default_rng(rng.getrandbits(32)).normal(0, rng.uniform(0, 4), (SIDE, SIDE, 1))
        blurred = cv2.GaussianBlur(pixels, (0, 0), rng.uniform(0.2, 1))
        return np.asarray((blurred * shade + noise).clip(0, 255).astype(np.uint8))

    def _rule(self, xs: list[float], ys: list[float]) -> None:
        rng = self.rng
        for top, bottom in pairwise(ys) if rng.random() < 0.5 else ():
            if rng.random() < 0.5:
                self.pixels[max(0, round(top * _FINE)) : max(0, round(bottom * _FINE))] = rng.choice(_BANDS)
        grey = rng.choice((20, 90, 140, 180, 210))
        self.pen = rng.choice(((grey,) * 3, (grey,) * 3, (230, grey, grey), (grey, grey, 230)))
        nib, lean, dash = rng.uniform(0.4, 1.3), rng.gauss(0, 1), rng.choice((0, 0, 0, 0, 1.5, 4))
        rules = [((0.0, y), (float(SIDE), y + lean)) for y in ys] * (rng.random() < 0.9)
        rules += [((x, 0.0), (x - lean, SIDE)) for x in xs] * (rng.random() < 0.7)
        for start, end in rules:
            self.nib = nib * rng.choice((1, 1, 1, 2))
            self._line(start, end, dash=dash)

    def _word(self) -> None:
        rng = self.rng
        text = rng.choice((f"{rng.randint(0, 200)}", f"{rng.uniform(0, 99):.1f}", "Pulse", "Temp", "08:00"))
        place = (rng.randrange(SIDE * _FINE), rng.randrange(SIDE * _FINE))
        face, size = rng.choice((0, 2, 3)), rng.uniform(0.6, 1.3)
        cv2.putText(self.pixels, text, place, face, size, rng.choice(_PENS), rng.randint(2, 3))

    def _points(self, xs: list[float], pitch: float) -> None:
        rng = self.rng
        level, swing = rng.uniform(20, SIDE - 20), rng.choice((2, 10, 25, 40))
        points = [(x, level + rng.gauss(0, swing)) for x in xs if rng.random() < 0.9]
        is_joined = rng.random() < 0.65
        if is_joined:
            self._line(*points, dash=rng.choice((0, 0, 0, 0, 4)))
        style = rng.choice(
            ("dot", "dot", "dot", "x", "x", "+", "ring", "square", "none" if is_joined else "x")
        )
        size = rng.uniform(max(1.7, 1.1 * self.nib), 6) if style == "dot" else rng.uniform(2.5, 7)
        for x, y in points if style != "none" else ():
            self.marks.append(Mark(x, y, "cross" if style in "x+" else "dot", 1))
            self._point(x, y, style, min(size, pitch / 2.5) * rng.uniform(0.9, 1.1))

    def _point(self, x: float, y: float, style: str, size: float) -> None:
        if style in "x+":
            for turn in (0, 90):
                angle = math.radians(turn + 45 * (style == "x") + self.rng.gauss(0, 5))
                across, down = 1.3 * size * math.cos(angle), 1.3 * size * math.sin(angle)
                self._line((x - across, y - down), (x + across, y + down))
        elif style == "square":
            self._fill(*((x + a * size, y + b * size) for a, b in ((-1, -1), (1, -1), (1, 1), (-1, 1))))
        else:
            nib = -1 if style == "dot" else max(1, round(min(self.nib, size / 2) * _FINE))
            cv2.circle(self.pixels, _fixed((x, y))[0].tolist(), round(size * _FINE * 8), self.pen, nib, 16, 3)

    def _pressures(self, xs: list[float], pitch: float) -> None:
        """Pairs of arrows that point apart or together, on a line or not."""
        rng = self.rng
        wide = min(rng.uniform(3, 9), pitch / 2.3)
        tall, way, is_solid = wide * rng.uniform(0.8, 1.8), rng.choice((1, -1)), rng.random() < 0.25
        dash, level = rng.choice((None, 0, 0, 2, 4)), rng.uniform(0, SIDE * 0.6)
        for x in xs:
            top = level + rng.gauss(0, 10)
            bottom = top + 2 * tall + rng.uniform(8, 60)
            if dash is not None:
                self._line((x, top), (x, bottom), dash=dash)
            for y, back in ((top, way * tall), (bottom, -way * tall)):
                ends = [
                    (x + side * wide + rng.gauss(0, 0.5), y + back + rng.gauss(0, 0.5)) for side in (-1, 1)
                ]
                (self._fill if is_solid else self._line)(ends[0], (x, y), ends[1])
                self.marks.append(Mark(x, y, "up" if back > 0 else "down", 1))

    def _line(self, *points: Point, dash: float = 0) -> None:
        for start, end in pairwise(points):
            pieces = round(math.dist(start, end) / dash) | 1 if dash else 1
            stops = _fixed(*np.linspace(start, end, pieces + 1)).reshape(-1, 2, 2)
            cv2.polylines(self.pixels, list(stops), False, self.pen, max(1, round(self.nib * _FINE)), 16, 3)

    def _fill(self, *corners: Point) -> None:
        cv2.fillPoly(self.pixels, [_fixed(*corners)], self.pen, 16, 3)


def _fixed(*points: Point) -> np.ndarray:
    """OpenCV takes fractions of a pixel as eighths, counted from the first pixel's middle."""
    return np.asarray(((np.array(points) * _FINE - 0.5) * 8).round().astype(np.int32))

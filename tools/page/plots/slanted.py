"""Reads the text that a chart turns on its side or sets at a slant: an axis's title, crowded names."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from tools.page.ocr import engine
from tools.page.ocr.tokens import Rect
from tools.page.plots.frame import Frame


class Slanted(NamedTuple):
    text: str
    rect: Rect
    upper_end: tuple[float, float]


def slanted_in(frame: Frame, place: Rect, least_degrees: float) -> list[Slanted]:
    """From left to right."""
    pixels, origin = frame.cut(place), np.array([max(0, place.left), max(0, place.top)])
    if min(pixels.shape[:2]) < 16:
        return []
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    quads = [_from_its_start(quad) for quad in engine.detect(grey, min(0.6 * grey.size, 600_000))]
    quads = [quad for quad in quads if _slant(quad) >= least_degrees]
    strips = [_strip(grey, quad) for quad in quads]
    readings = engine.read(strips)
    for index, quad in enumerate(quads):
        if _slant(quad) > 80:  # it may run upwards or downwards
            other = engine.read([strips[index][::-1, ::-1]])[0]
            readings[index] = max(readings[index], other, key=lambda reading: sum(reading.confidences))
    found = []
    for quad, reading in zip((quad + origin for quad in quads), readings, strict=True):
        ends = [tuple(quad[pair].mean(0).tolist()) for pair in ([0, 3], [1, 2])]
        rect = Rect(*quad.min(0).tolist(), *quad.max(0).tolist())
        if reading.confidence > 0.7 and len(reading.text.strip()) > 1:
            found.append(Slanted(reading.text.strip(), rect, min(ends, key=lambda end: end[1])))
    return sorted(found, key=lambda one: one.upper_end[0])


def _from_its_start(quad: np.ndarray) -> np.ndarray:
    """The corners clockwise, with the long side that runs rightwards first."""
    turns = [np.roll(quad, turn, 0) for turn in range(4)]
    long = sorted(turns, key=lambda corners: -math.dist(corners[0], corners[1]))[:2]
    return max(long, key=lambda corners: corners[1, 0] - corners[0, 0])


def _slant(quad: np.ndarray) -> float:
    across, down = quad[1] - quad[0]
    is_long = math.hypot(across, down) > 1.2 * math.dist(quad[1], quad[2])
    return abs(math.degrees(math.atan2(down, across))) * is_long


def _strip(grey: np.ndarray, quad: np.ndarray) -> np.ndarray:
    height = engine.STRIP_HEIGHT
    width = max(8, round(height * math.dist(quad[0], quad[1]) / math.dist(quad[1], quad[2])))
    flat = np.array([(0, 0), (width, 0), (width, height)], np.float32)
    matrix = cv2.getAffineTransform(quad[:3].astype(np.float32), flat)
    return cv2.warpAffine(
        grey, matrix, (width, height), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE
    )

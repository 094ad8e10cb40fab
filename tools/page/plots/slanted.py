"""Reads the text that a chart turns on its side or sets at a slant: an axis's title, crowded names."""

from typing import NamedTuple

import cv2
import numpy as np

from tools.page.ocr import engine
from tools.page.ocr.slanting import from_its_start, level_strip, slant_of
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
    quads = [from_its_start(quad) for quad in engine.detect(grey, min(0.6 * grey.size, 600_000))]
    quads = [quad for quad in quads if slant_of(quad) >= least_degrees]
    strips = [level_strip(grey, quad) for quad in quads]
    readings = engine.read(strips)
    for index, quad in enumerate(quads):
        if slant_of(quad) > 80:  # it may run upwards or downwards
            other = engine.read([strips[index][::-1, ::-1]])[0]
            readings[index] = max(readings[index], other, key=lambda reading: sum(reading.confidences))
    found = []
    for quad, reading in zip((quad + origin for quad in quads), readings, strict=True):
        ends = [tuple(quad[pair].mean(0).tolist()) for pair in ([0, 3], [1, 2])]
        rect = Rect(*quad.min(0).tolist(), *quad.max(0).tolist())
        if reading.confidence > 0.7 and len(reading.text.strip()) > 1:
            found.append(Slanted(reading.text.strip(), rect, min(ends, key=lambda end: end[1])))
    return sorted(found, key=lambda one: one.upper_end[0])

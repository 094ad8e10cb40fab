"""Text that is set at a slant, and a row of headings so set."""

import math

import cv2
import numpy as np

from tools.page.ocr import engine
from tools.page.ocr.tokens import Rect, Token
from tools.page.text.signs import sign_of
from tools.page.text.times import time_of


def slanted_headings(page: np.ndarray, quads: np.ndarray, height: float) -> list[Token]:
    """Times or signs as if they were level. Other names at a slant belong to a chart's axis."""
    slanted = [quad for quad in map(from_its_start, quads) if 20 < slant_of(quad) < 70]
    slanted = slanted if 2 <= len(slanted) <= 48 else []
    read = [
        (Rect(*quad.min(0).tolist(), *quad.max(0).tolist()), reading.text.strip(), reading.confidence)
        for quad, reading in zip(slanted, engine.read([level_strip(page, q) for q in slanted]), strict=True)
        if reading.confidence > 0.85
        and (":" in reading.text and time_of(reading.text) or sign_of(reading.text))
    ]
    if len(read) < 2 or max(rect.top for rect, *_ in read) > min(rect.bottom for rect, *_ in read):
        return []
    y = float(np.median([rect.y for rect, *_ in read]))
    return [
        Token(text, rect._replace(top=y - height / 2, bottom=y + height / 2), confidence, covers=rect)
        for rect, text, confidence in read
    ]


def from_its_start(quad: np.ndarray) -> np.ndarray:
    """The corners clockwise, with the long side that runs rightwards first."""
    turns = [np.roll(quad, turn, 0) for turn in range(4)]
    long = sorted(turns, key=lambda corners: -math.dist(corners[0], corners[1]))[:2]
    return max(long, key=lambda corners: corners[1, 0] - corners[0, 0])


def slant_of(quad: np.ndarray) -> float:
    across, down = quad[1] - quad[0]
    is_long = math.hypot(across, down) > 1.2 * math.dist(quad[1], quad[2])
    return abs(math.degrees(math.atan2(down, across))) * is_long


def level_strip(grey: np.ndarray, quad: np.ndarray) -> np.ndarray:
    height = engine.STRIP_HEIGHT
    width = max(8, round(height * math.dist(quad[0], quad[1]) / math.dist(quad[1], quad[2])))
    flat = np.array([(0, 0), (width, 0), (width, height)], np.float32)
    matrix = cv2.getAffineTransform(quad[:3].astype(np.float32), flat)
    return cv2.warpAffine(
        grey, matrix, (width, height), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE
    )

"""Finds the marks on a plot with a small convolutional network, which `synth.networks.marks` trains.

The network only says where a mark is and what shape it has. Its value comes from the axis.
"""

from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from tools.page.ocr.ink import block, within
from tools.page.ocr.tokens import Rect
from tools.page.onnx import run

NETWORK = Path(__file__).with_name("finder.onnx")
SHAPES = ("dot", "cross", "down", "up")  # an arrow is found at its tip
STRIDE = 2
_SHRINK = 0.6  # of the straightened page, at which the network sees it
_FAINTEST = 0.25


class Mark(NamedTuple):
    x: float
    y: float
    shape: str
    strength: float  # from 0 to 1

    @property
    def is_arrow(self) -> bool:
        return self.shape in ("down", "up")

    @property
    def is_sure(self) -> bool:
        return self.strength > 0.5

    @property
    def rect(self) -> Rect:
        return Rect(self.x, self.y, self.x, self.y).grown(9, 9)


def marks_in(pixels: np.ndarray, area: Rect) -> list[Mark]:
    """The marks in an area of the straightened page's pixels, strongest first."""
    plot, left, top = within(pixels, area), max(0, round(area.left)), max(0, round(area.top))
    if min(plot.shape[:2]) < 16:
        return []
    small = cv2.resize(plot, None, fx=_SHRINK, fy=_SHRINK, interpolation=cv2.INTER_AREA)
    by_shape = run(NETWORK, ink_of(small).transpose(2, 0, 1)[None])[0][0]
    heat = by_shape.sum(0)
    peaks = np.argwhere((heat > _FAINTEST) & (heat == cv2.dilate(heat, block(5))))
    padded, marks = np.pad(heat, 1) ** 2, []
    for row, column in peaks.tolist():
        near = padded[row : row + 3, column : column + 3]
        x, y = (near.sum(axis) @ (-1, 0, 1) / near.sum() for axis in (0, 1))
        x, y = (float(STRIDE * middle + 0.5) / _SHRINK for middle in (column + x, row + y))
        shape = SHAPES[by_shape[:, row, column].argmax()]
        marks.append(Mark(left + x, top + y, shape, float(heat[row, column])))
    return sorted(marks, key=lambda mark: -mark.strength)


def ink_of(pixels: np.ndarray) -> np.ndarray:
    """0 for paper and up to 1 for ink, in each colour, whether the paper is light or dark."""
    light = (255 - pixels if np.median(pixels.max(2)) < 90 else pixels).astype(np.float32)
    return 1 - light / max(1.0, float(np.percentile(light[::3, ::3].max(2), 90)))

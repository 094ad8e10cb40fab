"""Finds the marks on a plot with a small convolutional network, which `synth.networks.marks` trains.

The network only says where a mark is and what shape it has. Its value comes from the axis.
"""

from functools import cache
from itertools import product
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from tools.page.ocr.tokens import Rect

WEIGHTS = Path(__file__).with_name("finder.npz")
SHAPES = ("dot", "cross", "down", "up")  # an arrow is found at its tip
LAYERS = ((12, 1, 1), (24, 2, 1), (24, 1, 1), (24, 1, 2), (24, 1, 4), (24, 1, 1))  # width, stride, dilation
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


def marks_in(pixels: np.ndarray, area: Rect) -> list[Mark]:
    """The marks in an area of the straightened page's pixels, strongest first."""
    left, top, right, bottom = (max(0, round(edge)) for edge in area)
    if min(pixels[top:bottom, left:right].shape[:2]) < 16:
        return []
    small = cv2.resize(
        pixels[top:bottom, left:right], None, fx=_SHRINK, fy=_SHRINK, interpolation=cv2.INTER_AREA
    )
    by_shape = _likelihoods(ink_of(small))
    heat = by_shape.sum(2)
    peaks = np.argwhere((heat > _FAINTEST) & (heat == cv2.dilate(heat, np.ones((5, 5), np.uint8))))
    padded, marks = np.pad(heat, 1) ** 2, []
    for row, column in peaks.tolist():
        near = padded[row : row + 3, column : column + 3]
        x, y = (near.sum(axis) @ (-1, 0, 1) / near.sum() for axis in (0, 1))
        x, y = (float(STRIDE * middle + 0.5) / _SHRINK for middle in (column + x, row + y))
        shape = SHAPES[by_shape[row, column].argmax()]
        marks.append(Mark(left + x, top + y, shape, float(heat[row, column])))
    return sorted(marks, key=lambda mark: -mark.strength)


def ink_of(pixels: np.ndarray) -> np.ndarray:
    """0 for paper and up to 1 for ink, in each colour, whether the paper is light or dark."""
    light = (255 - pixels if np.median(pixels.max(2)) < 90 else pixels).astype(np.float32)
    return 1 - light / max(1.0, float(np.percentile(light[::3, ::3].max(2), 90)))


def _likelihoods(layer: np.ndarray) -> np.ndarray:
    weights = _weights()
    for number, (_, stride, dilation) in enumerate(LAYERS):
        height, width = layer.shape[:2]
        padded = np.pad(layer, ((dilation, dilation), (dilation, dilation), (0, 0)))
        shifted = [
            padded[down : down + height : stride, across : across + width : stride]
            for down, across in product((0, dilation, 2 * dilation), repeat=2)
        ]
        layer = (np.concatenate(shifted, 2) @ weights[f"weight{number}"] + weights[f"bias{number}"]).clip(0)
    return np.asarray(1 / (1 + np.exp(-(layer @ weights["weight"] + weights["bias"]).clip(-30, 30))))


@cache
def _weights() -> dict[str, np.ndarray]:
    return dict(np.load(WEIGHTS))

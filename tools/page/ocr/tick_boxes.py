"""Finds tick boxes by their shape. Recognition would read them as brackets and letters."""

import cv2
import numpy as np

from tools.page.ocr.ink import Ink, runs
from tools.page.ocr.tokens import TICKED, UNTICKED, Rect, Token


def tick_boxes(ink: Ink, height: float) -> list[Token]:
    dark = (ink.contrast > 45).astype(np.uint8)
    level, upright = runs(dark, round(0.42 * height), 1), runs(dark, 1, round(0.42 * height))
    boxes, in_words = [], []
    for x, y, wide, tall, _ in cv2.connectedComponentsWithStats(level | upright)[2][1:].tolist():
        if not (0.45 * height < wide < 1.6 * height and 0.45 * height < tall < 1.6 * height):
            continue
        # A tick may stick out, so the box is where the long strokes are.
        ys = y + np.flatnonzero(level[y : y + tall, x : x + wide].mean(1) > 0.7)
        xs = x + np.flatnonzero(upright[y : y + tall, x : x + wide].mean(0) > 0.7)
        if min(len(xs), len(ys)) < 2:
            continue
        inside = dark[ys[0] : ys[-1] + 1, xs[0] : xs[-1] + 1]
        if _is_square(inside, height) and _stands_apart(dark[ys[0] : ys[-1] + 1], xs[0], xs[-1] + 1):
            rim = round(0.25 * len(inside))
            text = TICKED if inside[rim:-rim, rim:-rim].mean() > 0.1 else UNTICKED
            boxes.append(Token(text, Rect(x, y, x + wide, y + tall), is_mark=True))
            in_words.append(_is_hemmed_in(dark[ys[0] : ys[-1] + 1], xs[0], xs[-1] + 1))
    if all(in_words) and all(box.text == UNTICKED for box in boxes):
        return []  # the O of CO2, in widely set type
    # With no empty one to go by, they may be a legend's swatches or boxed letters.
    return boxes if len(boxes) > 1 and any(box.text == UNTICKED for box in boxes) else []


def _is_square(dark: np.ndarray, height: float) -> bool:
    tall, wide = dark.shape
    sides = dark[:2].any(0), dark[-2:].any(0), dark[:, :2].any(1), dark[:, -2:].any(1)
    corners = sum(dark[::down, ::across][:2, :2].mean() > 0.5 for down in (1, -1) for across in (1, -1))
    is_closed = min(side.mean() for side in sides) > 0.93 and corners >= 3
    return is_closed and wide > 0.45 * height and 0.86 < wide / tall < 1.16


def _stands_apart(line: np.ndarray, left: int, right: int) -> bool:
    """A blurred O is square too, but it has the next letter close beside it."""
    gap = round(0.4 * (right - left))
    sides = line[:, max(0, left - gap) : max(0, left - 2)], line[:, right + 2 : right + gap]
    return all(side.mean(0).max(initial=0) < 0.4 for side in sides)


def _is_hemmed_in(line: np.ndarray, left: int, right: int) -> bool:
    gap = round(0.8 * (right - left))
    return bool(
        line[:, max(0, left - gap) : max(0, left - 2)].any() and line[:, right + 2 : right + gap].any()
    )


def rubbed_out(page: np.ndarray, places: list[Rect], margin: int) -> np.ndarray:
    page = page.copy()
    for left, top, right, bottom in (map(round, place) for place in places):
        patch = page[max(0, top - margin) : bottom + margin, max(0, left - margin) : right + margin]
        patch[:] = np.median(patch)
    return page

"""A watermark of one flat grey, as software prints it, which can be taken out by its tone."""

import cv2
import numpy as np

_SQUARE = np.ones((3, 3), np.uint8)


def without_flat_watermark(grey: np.ndarray) -> np.ndarray:
    """The page itself, unless large letters of one pale tone cross its writing."""
    paper = float(np.median(grey[::9, ::9]))
    is_flat = cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, _SQUARE) <= 6
    counts = np.bincount(grey[is_flat], minlength=256)
    darkest, palest = int(0.45 * paper), int(0.9 * paper)
    tone = darkest + int(counts[darkest : palest + 1].argmax())
    own, beside = (counts[max(0, tone - reach) : tone + reach + 1].sum() for reach in (2, 10))
    if paper < 100 or own < max(200, 0.8 * beside):  # shadow and faded print come in every tone
        return grey
    mask = cv2.morphologyEx(cv2.inRange(grey, tone - 10, tone + 10), cv2.MORPH_OPEN, _SQUARE)
    _, numbers, shapes, _ = cv2.connectedComponentsWithStats(mask)
    width, height, area = shapes[:, 2:].T
    # A shaded cell, a bar or a slice fills its box, or is far broader than a stroke.
    breadth = np.zeros(len(shapes), np.float32)
    np.maximum.at(breadth, numbers[mask > 0], cv2.distanceTransform(mask, cv2.DIST_L2, 3)[mask > 0])
    is_letter = (
        (height > 18) & (area < 0.6 * width * height) & (breadth < 0.15 * height) & (width < 3 * height)
    )
    is_letter[0] = False
    by_writing = cv2.dilate((grey < 0.5 * tone).astype(np.uint8), _SQUARE, iterations=2) > 0
    touched = np.unique(numbers[by_writing & (mask > 0)])
    crossing = (breadth[touched] <= breadth[is_letter].max(initial=0)).sum()
    if is_letter.sum() < 3 or crossing < 2 or area[is_letter].sum() < 0.3 * area[1:].sum():
        return grey
    near = cv2.dilate(mask, _SQUARE, iterations=5) > 0
    return np.where(near, cv2.convertScaleAbs(grey, alpha=paper / (tone - 10)).clip(0, paper), grey).astype(
        np.uint8
    )

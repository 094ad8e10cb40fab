"""Tells a straightened page's writing from its paper and its ruled lines."""

from typing import NamedTuple

import cv2
import numpy as np

from tools.page.ocr.tokens import Rect, Rules


class Ink(NamedTuple):
    page: np.ndarray
    contrast: np.ndarray  # how far each pixel is from the paper around it
    clean: np.ndarray  # the page without its vertical rules
    writing: np.ndarray  # 1 where there is ink that is not a rule
    uprights: np.ndarray  # 1 on vertical rules
    levels: np.ndarray  # 1 on horizontal rules

    def rules(self) -> Rules:
        places = (cv2.connectedComponentsWithStats(mask)[2][1:] for mask in (self.uprights, self.levels))
        return Rules(*([Rect(x, y, x + w, y + h) for x, y, w, h, _ in own.tolist()] for own in places))


def separate(grey: np.ndarray, text_height: float) -> Ink:
    grey = _bands_inverted(grey, text_height)
    # A median follows shadows and coloured cells, so light text on a dark one counts as ink too.
    small = cv2.resize(grey, None, fx=0.25, fy=0.25, interpolation=cv2.INTER_NEAREST)
    paper = cv2.medianBlur(small, min(int(text_height * 0.4) | 1, 99) + 2)
    paper = cv2.resize(paper, grey.shape[::-1], interpolation=cv2.INTER_LINEAR)
    contrast = cv2.absdiff(grey, paper)
    strong = max(20.0, 0.65 * cv2.threshold(contrast, 0, 1, cv2.THRESH_OTSU)[0])
    faint = (contrast > max(12.0, 0.5 * strong)).astype(np.uint8)

    ink = (contrast > strong).astype(np.uint8)
    uprights = runs(faint, 1, round(1.35 * text_height))
    # Blur joins the feet of a word's letters, so a level rule must be long, and thin as well.
    levels = runs(faint, round(3 * text_height), 1)
    levels &= 1 - runs(levels, 1, round(0.35 * text_height))
    rules = cv2.dilate(uprights | levels, np.ones((3, 3), np.uint8))
    beside = cv2.dilate(uprights, np.ones((1, 3), np.uint8))
    return Ink(grey, contrast, np.where(beside > 0, paper, grey), ink & (1 - rules), uprights, levels)


def _bands_inverted(grey: np.ndarray, text_height: float) -> np.ndarray:
    """Light text on a dark band, as in many a table's header, turned dark on light."""
    white = float(np.percentile(grey[::4, ::4], 85))
    bands = _bands((grey < 0.52 * white).astype(np.uint8), text_height)
    _, numbers, places, _ = cv2.connectedComponentsWithStats(bands)
    grey = grey.copy()
    for number, (x, y, w, h, _) in enumerate(places[1:].tolist(), 1):
        place = np.s_[max(0, y - 2) : y + h + 2, max(0, x - 2) : x + w + 2]
        band = (numbers[place] == number).astype(np.uint8)
        lighter = grey[place] - np.float32(np.median(grey[place][band > 0]))
        lighter *= cv2.erode(band, np.ones((5, 5), np.uint8))
        light = (lighter > 45).astype(np.uint8)
        patches = runs(light, round(0.4 * text_height), round(0.4 * text_height))
        darker = (lighter < -25).astype(np.uint8)
        darker &= 1 - (runs(darker, round(text_height), 1) | runs(darker, 1, round(0.7 * text_height)))
        # Paper in shadow is as dark as a band, but what is lighter there comes in patches, not strokes.
        if light.sum() > 2 * darker.sum() + 3 * patches.sum() + 20:
            with_edge = cv2.dilate(band, np.ones((5, 5), np.uint8)) > 0
            grey[place][with_edge] = (white - lighter.clip(0)).clip(0)[with_edge]
    return grey


def _bands(dark: np.ndarray, text_height: float) -> np.ndarray:
    """A band is solid above and below its text. So is a ruled row, but that is light in between."""
    stripes = runs(dark, round(0.7 * text_height), 3)
    closed = cv2.morphologyEx(stripes, cv2.MORPH_CLOSE, np.ones((int(1.1 * text_height) | 1, 7), np.uint8))
    count, gaps = cv2.connectedComponents(closed - stripes, connectivity=4)
    darkness = np.bincount(gaps[dark > 0], minlength=count) / np.bincount(gaps.ravel()).clip(1)
    is_light = (darkness < 0.3) & (np.bincount(gaps.ravel()) > text_height**2)
    is_light[0] = False
    return runs(closed & ~is_light[gaps], round(2 * text_height), round(0.7 * text_height))


def runs(mask: np.ndarray, width: int, height: int) -> np.ndarray:
    return cv2.morphologyEx(mask, cv2.MORPH_OPEN, np.ones((height | 1, width | 1), np.uint8))


def stretches(filled: np.ndarray) -> list[tuple[int, int]]:
    """Where each unbroken stretch of true values starts and ends."""
    edges = np.flatnonzero(np.diff(np.r_[0, filled.astype(np.int8), 0]))
    return [(int(start), int(end)) for start, end in edges.reshape(-1, 2)]


def without_watermark(grey: np.ndarray, text_height: float) -> np.ndarray:
    """Strokes that are broader than any of the text's count as paper."""
    size = int(0.2 * text_height) | 1
    paper = cv2.morphologyEx(grey, cv2.MORPH_CLOSE, np.ones((max(3, size),) * 2, np.uint8))
    return cv2.divide(grey, paper, scale=255)

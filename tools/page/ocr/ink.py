"""Tells a page's writing from its paper, its ruled lines and its watermark."""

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
        return Rules(*([rect for rect, _ in patches_of(mask)] for mask in (self.uprights, self.levels)))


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
    rules = cv2.dilate(uprights | levels, block(3))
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
        lighter *= cv2.erode(band, block(5))
        light = (lighter > 45).astype(np.uint8)
        patches = runs(light, round(0.4 * text_height), round(0.4 * text_height))
        darker = (lighter < -25).astype(np.uint8)
        darker &= 1 - (runs(darker, round(text_height), 1) | runs(darker, 1, round(0.7 * text_height)))
        # Paper in shadow is as dark as a band, but what is lighter there comes in patches, not strokes.
        if light.sum() > 2 * darker.sum() + 3 * patches.sum() + 20:
            with_edge = cv2.dilate(band, block(5)) > 0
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


def within(page: np.ndarray, rect: Rect) -> np.ndarray:
    left, top, right, bottom = (max(0, round(edge)) for edge in rect)
    return page[top:bottom, left:right]


def patches_of(mask: np.ndarray, connectivity: int = 8) -> list[tuple[Rect, int]]:
    """The place and the area of each connected patch."""
    found = cv2.connectedComponentsWithStats(mask, connectivity=connectivity)[2][1:].tolist()
    return [(Rect(x, y, x + wide, y + tall), area) for x, y, wide, tall, area in found]


def block(side: int) -> np.ndarray:
    return np.ones((side, side), np.uint8)


def rubbed_out(page: np.ndarray, places: list[Rect], margin: int) -> np.ndarray:
    page = page.copy()
    for patch in (within(page, place.grown(margin, margin)) for place in places):
        patch[:] = np.median(np.r_[patch[0], patch[-1]])
    return page


def without_flat_watermark(grey: np.ndarray) -> np.ndarray:
    """The page itself, unless large letters of one pale tone, as software prints them, cross its writing."""
    paper = float(np.median(grey[::9, ::9]))
    is_flat = cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, block(3)) <= 6
    counts = np.bincount(grey[is_flat], minlength=256)
    darkest, palest = int(0.45 * paper), int(0.9 * paper)
    tone = darkest + int(counts[darkest : palest + 1].argmax())
    own, beside = (counts[max(0, tone - reach) : tone + reach + 1].sum() for reach in (2, 10))
    if paper < 100 or own < max(200, 0.8 * beside):  # shadow and faded print come in every tone
        return grey
    mask = cv2.morphologyEx(cv2.inRange(grey, tone - 10, tone + 10), cv2.MORPH_OPEN, block(3))
    _, numbers, shapes, _ = cv2.connectedComponentsWithStats(mask)
    width, height, area = shapes[:, 2:].T
    # A shaded cell, a bar or a slice fills its box, or is far broader than a stroke.
    breadth = np.zeros(len(shapes), np.float32)
    np.maximum.at(breadth, numbers[mask > 0], cv2.distanceTransform(mask, cv2.DIST_L2, 3)[mask > 0])
    is_letter = (height > 18) & (area < 0.6 * width * height) & (breadth < 0.15 * height)
    is_letter &= width < 3 * height
    is_letter[0] = False
    by_writing = cv2.dilate((grey < 0.5 * tone).astype(np.uint8), block(3), iterations=2) > 0
    touched = np.unique(numbers[by_writing & (mask > 0)])
    crossing = (breadth[touched] <= breadth[is_letter].max(initial=0)).sum()
    if is_letter.sum() < 3 or crossing < 2 or area[is_letter].sum() < 0.3 * area[1:].sum():
        return grey
    near = cv2.dilate(mask, block(3), iterations=5) > 0
    return np.where(near, cv2.convertScaleAbs(grey, alpha=paper / (tone - 10)).clip(0, int(paper)), grey)

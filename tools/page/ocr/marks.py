"""Ink that is told by its shape: dashes, ditto marks, plotted points and strokes through a value."""

from dataclasses import replace

import cv2
import numpy as np

from tools.page.ocr.ink import Ink, stretches
from tools.page.ocr.tokens import BLOT, DASH, DITTO, Rect, Token


def nominal_height(ink: Ink, places: list[Rect], detected: float) -> float:
    """The height of a line judged by its ink, which varies less than the detector's boxes do."""
    inked = [within(ink.writing, place).any(1).sum() for place in places]
    return (
        float(np.clip(np.percentile(inked, 35) / 0.54, 0.8 * detected, 1.4 * detected)) if inked else detected
    )


def leftovers(ink: Ink, tokens: list[Token], height: float) -> list[Rect]:
    """Patches of ink that no word accounts for."""
    rest = ink.writing.copy()
    for token in tokens:
        within(rest, token.rect._replace(left=token.rect.left - 3, right=token.rect.right + 4))[:] = 0
    joined = cv2.morphologyEx(rest, cv2.MORPH_CLOSE, np.ones((3, int(0.4 * height) | 1), np.uint8))
    patches = cv2.connectedComponentsWithStats(joined)[2][1:].tolist()
    return [Rect(x, y, x + w, y + h) for x, y, w, h, area in patches if area >= 0.008 * height**2]


def shape_of(ink: Ink, patch: Rect, height: float) -> str | None:
    """DASH, DITTO or BLOT; "" for a speck or a scrap of a rule; None if the patch may be text."""
    wide, tall = patch.width / height, patch.height / height
    if 0.1 < tall < 0.38 and wide < 2.2 * tall and _has_two_strokes(within(ink.contrast, patch)):
        return DITTO
    if tall < 0.22 and wide > 1.4 * tall:
        return DASH if wide < 1.5 else ""
    if wide < 0.3 * tall and (tall > 0.75 or within(ink.writing, patch).mean() > 0.75):
        return ""
    is_dot = within(ink.writing, patch).mean() > 0.68 and 0.8 < tall / wide < 1.25
    if 0.3 < tall < 1.2 and not is_dot:
        return None
    return BLOT if min(wide, tall) > 0.2 else ""


def _has_two_strokes(contrast: np.ndarray) -> bool:
    darkness = contrast.mean(0)
    valleys = (
        np.minimum(np.maximum.accumulate(darkness), np.maximum.accumulate(darkness[::-1])[::-1]) - darkness
    )
    return len(stretches(valleys > 0.08 * darkness.max())) == 1


def is_short(ink: Ink, rect: Rect, height: float) -> bool:
    """Whether the ink in a place is too small to be a letter or a digit."""
    writing = within(ink.writing, rect)
    return rect.width < 1.2 * height and 0 < writing.any(1).sum() < (
        0.33 * height if rect.width < 0.7 * height else 0.2 * height
    )


def strike_through(ink: Ink, rect: Rect) -> float:
    """The share of a word's length along which ink runs through its middle."""
    contrast = within(ink.contrast, rect)
    dark = contrast > 0.45 * contrast.max(initial=0)
    if not dark.any():
        return 0.0
    middle, reach = round(np.nonzero(dark)[0].mean()), round(0.1 * rect.height)
    return float(dark[max(0, middle - reach) : middle + reach + 1].any(0).mean())


def is_crossed_out(ink: Ink, rect: Rect) -> bool:
    """An unbroken stroke through the middle that sticks out at both ends, and then stops as no rule does."""
    reach, band = round(0.9 * rect.height), round(0.14 * rect.height)
    contrast = within(ink.contrast, rect._replace(left=rect.left - reach, right=rect.right + reach))
    dark, middle = contrast > max(25, 0.2 * contrast.max(initial=0)), len(contrast) // 2
    stroke = dark[middle - band : middle + band + 1].sum(0) > 0
    start, end = max(stretches(stroke), key=np.ptp, default=(0, 0))
    off_the_stroke = np.delete(dark, np.s_[middle - band - 2 : middle + band + 3], 0).any(0)
    letters = np.flatnonzero((off_the_stroke | (dark.sum(0) > 0.25 * rect.height))[start:end])
    is_whole = end - start > 0.9 * rect.width and start > 0 and end < dark.shape[1]
    return bool(is_whole and len(letters) and min(letters[0], end - start - letters[-1]) > 0.13 * rect.height)


def is_slashed(ink: Ink, rect: Rect) -> bool:
    """One straight, slanting stroke from end to end of a word, which stops soon after it."""
    margin = round(0.9 * rect.height)
    place = Rect(rect.left - margin, rect.top - margin / 3, rect.right + margin, rect.bottom + margin / 3)
    contrast = within(ink.contrast, place)
    if rect.width < 0.8 * rect.height or not contrast.size:
        return False
    dark = (contrast > max(25, 0.2 * contrast.max())).astype(np.uint8)
    _, numbers, shapes, _ = cv2.connectedComponentsWithStats(dark)
    for number, (left, _, wide, _, _) in enumerate(shapes[1:].tolist(), 1):
        if wide < 0.85 * rect.width or left == 0 or left + wide == dark.shape[1]:
            continue
        shape = numbers[:, left : left + wide] == number
        start, end = (np.flatnonzero(shape[:, side]).mean() for side in (0, -1))
        path = np.linspace(start, end, wide).round().astype(int)
        tips = max(2, round(0.09 * rect.height))
        is_thin = max(shape[:, :tips].sum(0).max(), shape[:, -tips:].sum(0).max()) < 0.2 * rect.height
        is_straight = cv2.dilate(shape.astype(np.uint8), np.ones((3, 1)))[path, np.arange(wide)].mean() > 0.97
        if abs(start - end) > 0.15 * rect.height and is_thin and is_straight:
            return bool(shape.sum(0).max() > 0.3 * rect.height)
    return False


def rings_marked(tokens: list[Token], ink: Ink, height: float) -> list[Token]:
    """Words with an oval drawn round them. A box fills its corners, and a letter is no larger than a line."""
    ringed = set()
    for contour in cv2.findContours(
        (ink.contrast > 40).astype(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE
    )[0]:
        x, y, wide, tall = cv2.boundingRect(contour)
        if not (0.85 * height < tall < 3 * height and 0.8 * height < wide < 10 * height):
            continue
        if 0.65 < cv2.contourArea(cv2.convexHull(contour)) / (wide * tall) < 0.87:
            inside = [t for t in tokens if Rect(x, y, x + wide, y + tall).holds(t.rect)]
            ringed |= {t for t in inside if t.rect.height < 1.1 * tall and t.rect.width < wide + 0.3 * height}
    return [replace(token, is_ringed=True) if token in ringed else token for token in tokens]


def follows_rule(ink: Ink, rect: Rect) -> bool:
    before = within(ink.uprights, rect._replace(left=rect.left - 0.8 * rect.height, right=rect.left))
    return bool(before.size and before.mean(0).max() > 0.9)


def within(page: np.ndarray, rect: Rect) -> np.ndarray:
    left, top, right, bottom = (max(0, round(edge)) for edge in rect)
    return page[top:bottom, left:right]

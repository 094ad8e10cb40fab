"""Drops the raised mark after a number, which would turn 24¹ into 241."""

import re

import cv2
import numpy as np

from tools.page.ocr.ink import Ink
from tools.page.ocr.tokens import Rect, Run, Token, around, rows_of

_NUMBER = r"[-+−<>]?\d[\d.,/]*%?"
_MARK = r"[^\s°º%.,)'\"↑↓]"
_POWER_OF_TEN = re.compile(r"10[3-9³]")


def without_footnotes(tokens: Run, ink: Ink) -> Run:
    changed: dict[Token, Token | None] = {}
    for row in rows_of(tokens):
        for word, after in zip(row, [*row[1:], None], strict=True):
            if after and _is_footnote_of(after, word, ink):
                changed[after] = None
            elif word not in changed and _ends_in_footnote(word, ink):
                changed[word] = word.part(0, len(word.text) - 1)
    return [kept for token in tokens if (kept := changed.get(token, token))]


def _is_footnote_of(mark: Token, number: Token, ink: Ink) -> bool:
    is_close = mark.rect.left - number.rect.right < 0.4 * number.rect.height
    if not (is_close and re.fullmatch(_MARK, mark.text) and re.fullmatch(_NUMBER, number.text)):
        return False
    place = number.rect.under(around([number, mark]))
    return not _POWER_OF_TEN.fullmatch(number.text + mark.text) and _raised_from(ink, place) is not None


def _ends_in_footnote(word: Token, ink: Ink) -> bool:
    if not re.fullmatch(_NUMBER + _MARK, word.text) or _POWER_OF_TEN.fullmatch(word.text):
        return False
    if word.text[-1] in "²³":
        return True
    start = _raised_from(ink, word.rect)
    return start is not None and word.place(-1) > start - 2  # or else the mark was never read


def _raised_from(ink: Ink, place: Rect) -> float | None:
    """Where a small raised character starts, if one ends a word whose others stand on one line."""
    left, top = max(0, round(place.left)), max(0, round(place.top - 0.2 * place.height))
    contrast = ink.contrast[top : round(place.bottom), left : round(place.right) + 2]
    if not contrast.size:
        return None
    shapes = cv2.connectedComponentsWithStats((contrast > 0.45 * contrast.max()).astype(np.uint8))[2][1:]
    letters = sorted((x, y, y + tall) for x, y, _, tall, _ in shapes.tolist() if tall > 0.18 * place.height)
    if len(letters) < 2:
        return None
    *others, (start, head, foot) = letters
    size = max(low - high for _, high, low in others)
    feet = [low for _, high, low in others if low - high > 0.7 * size]
    is_raised = foot < min(feet) - 0.3 * size and head < min(feet) - 0.75 * size
    is_level = max(feet) - min(feet) < 0.2 * size
    # The top of a thin 5 may part from its bowl.
    is_alone = not (contrast[foot + 2 : min(feet), start + 2 :] > 0.3 * contrast.max()).any()
    return left + start if is_raised and is_level and is_alone and foot - head < 0.9 * size else None

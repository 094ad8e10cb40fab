"""Raised characters, which would turn 24¹ into 241 and 10⁵ into 105: footnotes go, and powers get a ^."""

import re
from dataclasses import replace

import cv2
import numpy as np

from tools.page.ocr.ink import Ink
from tools.page.ocr.tokens import Rect, Run, Token, around, rows_of

_NUMBER = r"[-+−<>]?\d[\d.,/]*%?"
_MARK = r"[^\s°º%.,)'\"↑↓]"
_POWER_OF_TEN = re.compile(r"(.*[x×*]|)10([²³⁴-⁹°]|[2-9]|¹²|12)(/.*|)")
_LOWERED = str.maketrans("¹²³⁴⁵⁶⁷⁸⁹°", "1234567899")  # a small 9 is read as a degree sign


def without_footnotes(tokens: Run, ink: Ink) -> Run:
    changed: dict[Token, Token | None] = {}
    for row in rows_of(tokens):
        for word, after in zip(row, [*row[1:], None], strict=True):
            if after and _is_footnote_of(after, word, ink):
                changed[after] = None
                if word.text.lstrip("x×") == "10" and after.text.isdigit():
                    changed[word] = Token(f"{word.text}^{after.text}", around([word, after]), word.confidence)
            elif power := _as_a_power(word, ink):
                changed[word] = replace(word, text=power, places=())
            elif word not in changed and _ends_in_footnote(word, ink):
                changed[word] = word.part(0, len(word.text) - 1)
    return [kept for token in tokens if (kept := changed.get(token, token))]


def _is_footnote_of(mark: Token, number: Token, ink: Ink) -> bool:
    is_close = mark.rect.left - number.rect.right < 0.4 * number.rect.height
    if not (is_close and re.fullmatch(_MARK, mark.text) and re.fullmatch(_NUMBER, number.text)):
        return False
    place = number.rect.under(around([number, mark]))
    return _raised_from(ink, place) is not None


def _as_a_power(word: Token, ink: Ink) -> str | None:
    if not (found := _POWER_OF_TEN.fullmatch(word.text)) or found[0] == "10°":
        return None
    is_plain = found[1] and found[3] or not found[2].isascii()  # as in x109/L
    end = word.part(0, found.end(2)).rect
    is_power = is_plain or _raised_from(ink, end._replace(right=end.right + 0.15 * end.height)) is not None
    return f"{found[1]}10^{found[2].translate(_LOWERED)}{found[3]}" if is_power else None


def _ends_in_footnote(word: Token, ink: Ink) -> bool:
    if not re.fullmatch(_NUMBER + _MARK, word.text):
        return False
    if word.text[-1] in "²³⁴⁵⁶⁷⁸⁹":
        return True
    # A word's box may end at the top of a faint last digit.
    start = _raised_from(ink, word.rect._replace(right=word.rect.right + 0.15 * word.rect.height))
    return start is not None and word.place(-1) > start - 2  # or else the mark was never read


def _raised_from(ink: Ink, place: Rect) -> float | None:
    """Where a small raised character starts, if one ends a word whose others stand on one line."""
    left, top = max(0, round(place.left)), max(0, round(place.top - 0.2 * place.height))
    contrast = ink.contrast[top : round(place.bottom), left : round(place.right) + 2]
    if not contrast.size:
        return None
    shapes = cv2.connectedComponentsWithStats((contrast > 0.45 * contrast.max()).astype(np.uint8))[2][1:]
    letters = sorted((x, y, y + h, w) for x, y, w, h, _ in shapes.tolist() if h > 0.18 * place.height)
    if len(letters) < 2 or any(low >= len(contrast) for _, _, low, _ in letters):  # a rule or a bar is in it
        return None
    *others, (start, head, foot, width) = letters
    size = max(low - high for _, high, low, _ in others)
    feet = [low for _, high, low, _ in others if low - high > 0.7 * size]
    is_raised = foot < min(feet) - 0.3 * size and head < min(feet) - 0.75 * size
    is_level = max(feet) - min(feet) < 0.2 * size
    # The top of a thin or faded digit may part from the rest, so even faint ink under it counts.
    under = contrast[foot + 2 : max(feet) + 1, start + 1 :]
    is_alone = not (under > 0.12 * contrast[head:foot, start:].max()).any()
    is_small = width < foot - head + 2 and 0.4 * size < foot - head < 0.9 * size  # not the bar of a 7
    return left + start if is_raised and is_level and is_alone and is_small else None

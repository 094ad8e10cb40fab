"""Monitors and meters: the large numbers are read apart, and then the small print around them."""

import re
from collections.abc import Callable
from dataclasses import replace

import cv2
import numpy as np
from PIL.Image import Image, Resampling

from tools.page.layout.readouts import vital_named
from tools.page.ocr.large_numbers import SIDE, large_numbers
from tools.page.ocr.straighten import moved, rotation
from tools.page.ocr.tokens import Rect, Run, height_of
from tools.page.stages import Recognised
from tools.page.text.units import is_unit

_MOST_WORDS = 120
_FEW_WORDS = 8
_MOST_UNNAMED = 4  # large numbers beyond one for each label
_DARK = 90
_UNIT = re.compile(r"(?:°[CF]|[℃℉]|kg|lb)$")
_LETTERED = re.compile(r"(?=\D\D).*[^\W\dbSOIlqgBZ]")  # segments are often read as those letters


def display(
    image: Image, first: Recognised, angle: float, read_level: Callable[[np.ndarray], Recognised]
) -> Recognised | None:
    """None for any other picture. `first` is its reading as a page, whose text runs at `angle`."""
    words = [token for token in first.tokens if not token.is_mark]
    labels = [word for word in words if vital_named(word.text)] if len(words) <= _MOST_WORDS else []
    is_named = bool(labels)
    is_light = np.median(np.asarray(image.resize((32, 32), Resampling.NEAREST).convert("L"))) >= _DARK
    if (is_light and _is_paper(words, labels)) if is_named else len(words) > _FEW_WORDS:
        return None
    lettered = [word for word in words if _LETTERED.match(word.text) and word.confidence > 0.9]
    angle, turn = (angle, first.turn) if lettered else (0, 0)  # segments alone give no sure direction
    page, to_picture = _level(image, angle)
    to_page = np.linalg.inv(to_picture) @ first.to_picture
    places = [_moved(to_page, word.rect) for word in lettered]
    # A large number is as tall as a line of small print, which is half as high again as its capitals.
    line = np.percentile([place.height for place in places], 20) if places else 0
    numbers = large_numbers(page, float(np.clip(line, 0.02 * SIDE, 0.08 * SIDE)), places)
    if not any(len(number.text) > 1 and (number.medium == "segments" or is_named) for number in numbers):
        return None
    if len(numbers) > len(labels) + _MOST_UNNAMED:  # a table in large type
        return None
    if is_light and is_named and len(numbers) < _count_handwritten(words, height_of(labels)):
        return None
    rest = read_level(_without(numbers, page))
    from_rest = np.diag([*page.shape[::-1], 1]) @ rest.to_picture if rest.tokens else np.eye(3)
    if not any(is_unit(token.text) for token in rest.tokens):  # a small unit on its own escapes detection
        numbers += [replace(unit, rect=_moved(to_page, unit.rect)) for unit in _units(words)]
    numbers = [replace(number, rect=_moved(np.linalg.inv(from_rest), number.rect)) for number in numbers]
    return Recognised(rest.tokens + numbers, to_picture @ from_rest, turn)


def _units(words: Run) -> Run:
    found = ((word, _UNIT.search(word.text)) for word in words)
    return [word.part(*unit.span()) for word, unit in found if unit]


def _is_paper(words: Run, labels: Run) -> bool:
    """Paper has a number of ordinary size for each label, or many of its largest. That spares the search."""
    heights = [word.rect.height for word in words if re.fullmatch(r"\d[\d./]+", word.text)]
    largest = [height for height in heights if height > 0.65 * max(heights)]
    is_ordinary = max(heights, default=0) < 1.5 * height_of(labels)
    return len(largest) > len(labels) + _MOST_UNNAMED or (is_ordinary and len(heights) >= max(2, len(labels)))


def _count_handwritten(words: Run, least_height: float) -> int:
    return sum(w.medium == "hand" and len(w.text) > 1 and w.rect.height > least_height for w in words)


def _level(image: Image, angle: float) -> tuple[np.ndarray, np.ndarray]:
    """The picture level and SIDE long, and the way back to fractions of it."""
    scale = SIDE / max(image.size)
    size = np.array([max(1, round(side * scale)) for side in image.size])
    # Red or blue on black is dim in grey, but not in its own channel.
    red, green, blue = cv2.split(np.asarray(image.convert("RGB").resize(tuple(size))))
    matrix = rotation(angle)
    corners = moved(matrix, np.array([(0, 0), (1, 0), (0, 1), (1, 1)]) * size)
    matrix[:2, 2] = -corners.min(0)
    extent = tuple(np.ptp(corners, axis=0).round().astype(int))
    page = cv2.warpAffine(
        np.maximum(np.maximum(red, green), blue), matrix[:2], extent, borderMode=cv2.BORDER_REPLICATE
    )
    return page, np.diag([*1 / size, 1]) @ np.linalg.inv(matrix)


def _without(numbers: Run, page: np.ndarray) -> np.ndarray:
    page = page.copy()
    for left, top, right, bottom in (map(round, number.rect) for number in numbers):
        patch = page[max(0, top - 3) : bottom + 3, max(0, left - 3) : right + 3]
        patch[:] = np.median(np.r_[patch[0], patch[-1]])
    return 255 - page if np.median(page) < _DARK else page


def _moved(matrix: np.ndarray, rect: Rect) -> Rect:
    corners = moved(matrix, np.array([(x, y) for x in rect[::2] for y in rect[1::2]]))
    return Rect(*corners.min(0).tolist(), *corners.max(0).tolist())

"""Monitors and meters: the large numbers are read apart, and then the small print around them.

They are found by their strokes, since text detection misses segments or cuts them short.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace

import cv2
import numpy as np
from PIL.Image import Image, Resampling
from rapidfuzz.distance import Levenshtein

from tools.page.doubts import with_slash
from tools.page.layout.readouts import vital_named
from tools.page.ocr import digits, engine
from tools.page.ocr.ink import block, patches_of, rubbed_out, stretches, within
from tools.page.ocr.rows import height_of
from tools.page.ocr.straighten import bounds, framing, rotation
from tools.page.ocr.tokens import NOTHING, Rect, Run, Token, written
from tools.page.stages import Recognised

_MOST_WORDS = 120
_FEW_WORDS = 8
_MOST_UNNAMED = 4  # large numbers beyond one for each label
_DARK = 90
_LETTERED = re.compile(r"(?=\D\D).*[^\W\dbSOIlqgBZ]")  # segments are often read as those letters
_SIDE = 900  # the longer side of the picture that is searched; the other lengths here are its pixels
_BROADEST_STROKE = 55
_GAPS = (1, 7, 13, 21, 31)  # between a digit's segments; each is tried
_MOST_TRIED = 60
_MARGIN = 0.2  # beside a number as it is read, in its heights


def display(
    image: Image, first: Recognised, angle: float, read_level: Callable[[np.ndarray], Recognised]
) -> Recognised | None:
    """None for any other picture. `first` is its reading as a page, whose text runs at `angle`."""
    words = written(first.tokens)
    labels = [word for word in words if vital_named(word.text)] if len(words) <= _MOST_WORDS else []
    is_named = bool(labels)
    is_light = np.median(np.asarray(image.resize((32, 32), Resampling.NEAREST).convert("L"))) >= _DARK
    if (is_light and _is_paper(words, labels)) if is_named else len(words) > _FEW_WORDS:
        return None
    lettered = [word for word in words if _LETTERED.match(word.text) and word.confidence > 0.9]
    angle, turn = (angle, first.turn) if lettered else (0, 0)  # segments alone give no sure direction
    page, to_picture = _level(image, angle)
    to_page = np.linalg.inv(to_picture) @ first.to_picture
    places = [bounds(to_page, word.rect) for word in lettered]
    # A large number is as tall as a line of small print, which is half as high again as its capitals.
    line = np.percentile([place.height for place in places], 20) if places else 0
    numbers = _large_numbers(page, float(np.clip(line, 0.02 * _SIDE, 0.08 * _SIDE)), places)
    if not any(len(number.text) > 1 and (number.medium == "segments" or is_named) for number in numbers):
        return None
    if len(numbers) > len(labels) + _MOST_UNNAMED:  # a table in large type
        return None
    by_hand = [word.rect.height for word in words if word.medium == "hand" and len(word.text) > 1]
    if is_light and is_named and len(numbers) < sum(tall > height_of(labels) for tall in by_hand):
        return None
    blank = rubbed_out(page, [number.rect for number in numbers], 3)
    rest = read_level(255 - blank if np.median(blank) < _DARK else blank)
    from_rest = np.diag([*page.shape[::-1], 1]) @ rest.to_picture if rest.tokens else np.eye(3)
    numbers = [replace(number, rect=bounds(np.linalg.inv(from_rest), number.rect)) for number in numbers]
    return Recognised(rest.tokens + numbers, to_picture @ from_rest, turn)


def _is_paper(words: Run, labels: Run) -> bool:
    """Paper has a number of ordinary size for each label, or many of its largest. That spares the search."""
    heights = [word.rect.height for word in words if re.fullmatch(r"\d[\d./]+", word.text)]
    largest = [height for height in heights if height > 0.65 * max(heights)]
    is_ordinary = max(heights, default=0) < 1.5 * height_of(labels)
    return len(largest) > len(labels) + _MOST_UNNAMED or (is_ordinary and len(heights) >= max(2, len(labels)))


def _level(image: Image, angle: float) -> tuple[np.ndarray, np.ndarray]:
    """The picture level and _SIDE long, and the way back to fractions of it."""
    scale = _SIDE / max(image.size)
    size = np.array([max(1, round(side * scale)) for side in image.size])
    # Red or blue on black is dim in grey, but not in its own channel.
    grey = np.maximum.reduce(cv2.split(np.asarray(image.convert("RGB").resize(tuple(size)))))
    turned = bounds(rotation(angle), Rect(0, 0, *size))
    matrix = framing(turned.left, turned.top) @ rotation(angle)
    extent = round(turned.width), round(turned.height)
    page = cv2.warpAffine(grey, matrix[:2], extent, borderMode=cv2.BORDER_REPLICATE)
    return page, np.diag([*1 / size, 1]) @ np.linalg.inv(matrix)


def _large_numbers(page: np.ndarray, least_height: float, words: list[Rect]) -> list[Token]:
    """`page` is level. `words` are places known to hold something else."""
    sides = (_dark_numbers(side, least_height, words) for side in (page, 255 - page))
    other, usual = sorted(sides, key=lambda numbers: sum(map(_credit, numbers)))
    # A reading in alarm may be shown in reverse.
    reversed_ = [one for one in other if len(one.text) > 1 and not one.rival]
    return usual + [one for one in reversed_ if not any(one.rect.share_of(own.rect) for own in usual)]


def _credit(number: Token) -> float:
    """The gaps between light strokes can pass for dark digits, but seldom for several, to both readers."""
    return (len(number.text) - 0.9) * (0.3 if number.rival else 1)


def _dark_numbers(page: np.ndarray, least_height: float, words: list[Rect]) -> list[Token]:
    strokes = _strokes(page, words)
    rows = (row for gap in _GAPS for row in _rows(strokes, gap, 0.7 * least_height))
    places = dict.fromkeys(row for row in rows if row.height > least_height)
    tallest = sorted(places, key=lambda rect: -rect.height)[:_MOST_TRIED]
    numbers = [number for rect in tallest if (number := _read(page, strokes, rect))]
    numbers = [number for number in numbers if not any(_is_tighter(other, number) for other in numbers)]
    kept: Run = []
    # Half a digit may pass for a digit, so of readings that overlap the largest stands.
    for token in sorted(numbers, key=lambda number: -number.rect.area * (0.75 if number.rival else 1)):
        if not any(token.rect.share_of(other.rect) for other in kept):
            kept.append(token)
    return kept


def _is_tighter(one: Token, other: Token) -> bool:
    """Whether it is the same reading without some label or rule that the other took in."""
    share = one.rect.height / other.rect.height
    is_same = one.text == other.text and one.rival in ("", other.rival)
    lacks_bracket = one.medium == "screen" and one.text == other.rival and not one.rival and share < 0.95
    return (is_same or lacks_bracket) and 0.6 < share < 1 and one.rect.share_of(other.rect) > 0


def _strokes(page: np.ndarray, words: list[Rect]) -> np.ndarray:
    """1 where a stroke is darker than its surroundings. Unlit segments are too faint beside lit ones."""
    contrast = cv2.morphologyEx(cv2.blur(page, (2, 2)), cv2.MORPH_BLACKHAT, block(_BROADEST_STROKE))
    strokes = (contrast > np.maximum(28, cv2.dilate(contrast, block(25)) // 2)).astype(np.uint8)
    _, numbers, places, _ = cv2.connectedComponentsWithStats(strokes)
    left, top, wide, tall, area = places.T
    is_frame = (np.maximum(wide, tall) > 0.3 * _SIDE) & ((area < 0.15 * wide * tall) | (wide > 6 * tall))
    is_rule = np.maximum(wide, tall) > np.maximum(40, area / 2.5)
    is_other = is_frame | is_rule | (area < 12)
    for word in words:
        inside = (left > word.left - 4) & (left + wide < word.right + 4)
        is_other |= inside & (top > word.top - 4) & (top + tall < word.bottom + 4)
    return strokes & ~is_other[numbers]


def _rows(strokes: np.ndarray, gap: int, least_height: float) -> Iterator[Rect]:
    """Glyphs of one height that stand side by side."""
    patches = patches_of(cv2.morphologyEx(strokes, cv2.MORPH_CLOSE, block(gap)))
    solid = [at for at, area in patches if 0.05 < at.width / at.height < 5 and area > 0.12 * at.area]
    waiting = sorted(at for at in solid if at.height > max(least_height, 4 * gap))
    while waiting:
        row = waiting.pop(0)
        for glyph in list(waiting):
            if _follows(row, glyph, strokes):
                waiting.remove(glyph)
                row = Rect.around([row, glyph])
        if row.width > 0.35 * row.height:  # a lone bar is as likely the edge of something
            yield row


def _follows(row: Rect, glyph: Rect, strokes: np.ndarray) -> bool:
    height = max(row.height, glyph.height)
    if min(row.bottom, glyph.bottom) - max(row.top, glyph.top) < 0.55 * height:
        return False
    has_point = bool(strokes[round(row.y) : round(row.bottom), round(row.right) : round(glyph.left)].any())
    # A seven-segment 1 leaves most of its place empty.
    return glyph.left - row.right < max(0.55 * height, 1.15 * height - glyph.width) + 0.6 * height * has_point


def _read(page: np.ndarray, strokes: np.ndarray, rect: Rect, may_trim: bool = True) -> Token | None:
    if (strip := _cut(page, strokes, rect)) is None:
        return None
    own = digits.read(strip)
    seen = digits.likeliest(own.chances)
    is_followed = may_trim and re.match(r"\d\d?(?:\?|[\d./].{2})", seen)
    if is_followed and (alone := _number_alone(strokes, rect, strip)):
        return _read(page, strokes, alone, may_trim=False)
    if not re.fullmatch(r"[\d./]*\d[\d./]*", seen) or own.styles[digits.HAND] > 0.5:
        return None
    text, rival = map(with_slash, digits.weighed(strip, own))
    rival = "" if rival == text else rival
    is_segments = own.styles[digits.SEGMENTS] > 0.5
    # The digit reader sees digits in anything. Only in segments is it trusted far from the other reader.
    is_sure = is_segments and digits.chance_of(seen, own.chances) > 0.8
    is_backed = len(text) > 1 and rival != NOTHING and (is_sure or Levenshtein.distance(text, rival) == 1)
    if (rival and not is_backed) or not re.fullmatch(r"(?!1$)\d{1,3}(?:[./]\d{1,3})?", text):
        return None
    return Token(text, rect, rival=rival, medium="segments" if is_segments else "screen")


def _number_alone(strokes: np.ndarray, rect: Rect, strip: np.ndarray) -> Rect | None:
    """The place without what follows the number, if anything does: a unit, or a mean in brackets."""
    text, places, _ = engine.read([strip])[0]
    number = re.match(r"[\d./]*\d ?(?=[(（%°℃CFk])", text)
    if not number:
        return None
    between = (places[len(number[0].rstrip()) - 1] + places[number.end()]) / 2
    after = between * (rect.width + 2 * _MARGIN * rect.height) - _MARGIN * rect.height
    pieces = stretches(within(strokes, rect).sum(0) > 0)
    return rect._replace(right=rect.left + max((end for start, end in pieces if start < after), default=1))


def _cut(page: np.ndarray, strokes: np.ndarray, rect: Rect) -> np.ndarray | None:
    """A number on plain paper. None if the ground around it is as dark: it is the gaps in a light one."""
    inside, ink = within(page, rect), within(strokes, rect) > 0
    if ink.all() or not ink.any():
        return None
    dark, paper = np.median(inside[ink]), np.percentile(inside[~ink], 60)
    reach = round(3 + 0.05 * rect.height)
    rim = within(page, rect.grown(reach, reach))
    if np.percentile(np.r_[rim[0], rim[-1], rim[:, 0], rim[:, -1]], 30) < (dark + paper) / 2:
        return None
    above, beside = round(0.16 * rect.height), round(_MARGIN * rect.height)
    framed = np.pad(inside, ((above, above), (beside, beside)), constant_values=paper)
    size = (round(framed.shape[1] * engine.STRIP_HEIGHT / len(framed)), engine.STRIP_HEIGHT)
    small = cv2.resize(framed, size, interpolation=cv2.INTER_AREA)
    return np.interp(small, (dark, max(paper, dark + 1)), (30, 230)).astype(np.uint8)

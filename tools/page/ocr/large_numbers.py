"""Finds a display's large numbers by their strokes. Text detection misses segments, or cuts them short."""

import re
from collections.abc import Iterator
from dataclasses import replace

import cv2
import numpy as np
from rapidfuzz.distance import Levenshtein

from tools.page.doubts import with_slash
from tools.page.ocr import digits, engine
from tools.page.ocr.ink import stretches
from tools.page.ocr.second_opinion import weighed
from tools.page.ocr.tokens import NOTHING, Rect, Token

SIDE = 900  # the longer side of the picture that is searched; the other lengths here are its pixels
_BROADEST_STROKE = 55
_GAPS = (1, 7, 13, 21, 31)  # between a digit's segments; each is tried
_MOST_TRIED = 60
_MARGIN = 0.2  # beside a number as it is read, in its heights


def large_numbers(page: np.ndarray, least_height: float, words: list[Rect]) -> list[Token]:
    """`page` is level. `words` are places known to hold something else."""
    sides = (_dark_numbers(side, least_height, words) for side in (page, 255 - page))
    other, usual = sorted(sides, key=lambda numbers: sum(map(_credit, numbers)))
    # A reading in alarm may be shown in reverse.
    reversed_ = [one for one in other if len(one.text) > 1 and not one.rival]
    return usual + [one for one in reversed_ if not any(_overlap(one.rect, own.rect) for own in usual)]


def _credit(number: Token) -> float:
    """The gaps between light strokes can pass for dark digits, but seldom for several, to both readers."""
    return (len(number.text) - 0.9) * (0.3 if number.rival else 1)


def _dark_numbers(page: np.ndarray, least_height: float, words: list[Rect]) -> list[Token]:
    strokes = _strokes(page, words)
    rows = (row for gap in _GAPS for row in _rows(_glyphs(strokes, gap, 0.7 * least_height), strokes))
    places = dict.fromkeys(row for row in rows if row.height > least_height)
    tallest = sorted(places, key=lambda rect: -rect.height)[:_MOST_TRIED]
    readings = {rect: _read(page, strokes, rect) for rect in tallest}
    numbers = [number for number in readings.values() if number]
    numbers = [number for number in numbers if not any(_is_tighter(other, number) for other in numbers)]
    numbers = [number for number in numbers if not any(_is_fuller(other, number) for other in numbers)]
    kept: list[Token] = []
    # Half a digit may pass for a digit, so of readings that overlap the largest stands.
    for token in sorted(numbers, key=_merit, reverse=True):
        if not any(_overlap(token.rect, other.rect) for other in kept):
            is_part = any(_extends(rect, token.rect) for rect, read in readings.items() if not read)
            kept.append(replace(token, confidence=0.4) if is_part else token)
    return kept


def _merit(number: Token) -> float:
    return number.rect.width * number.rect.height * (0.75 if number.rival else 1)


def _is_fuller(one: Token, other: Token) -> bool:
    """More digits, which both readers see. The other is a part, or two lines taken for one."""
    return not one.rival and len(one.text) > len(other.text) and _overlap(one.rect, other.rect)


def _is_tighter(one: Token, other: Token) -> bool:
    """Whether it is the same reading without some label or rule that the other took in."""
    share = one.rect.height / other.rect.height
    is_same = one.text == other.text and one.rival in ("", other.rival)
    lacks_bracket = one.medium == "screen" and one.text == other.rival and not one.rival and share < 0.95
    return (is_same or lacks_bracket) and 0.6 < share < 1 and _overlap(one.rect, other.rect)


def _strokes(page: np.ndarray, words: list[Rect]) -> np.ndarray:
    """1 where a stroke is darker than its surroundings. Unlit segments are too faint beside lit ones."""
    contrast = cv2.morphologyEx(cv2.blur(page, (2, 2)), cv2.MORPH_BLACKHAT, _block(_BROADEST_STROKE))
    strokes = (contrast > np.maximum(28, cv2.dilate(contrast, _block(25)) // 2)).astype(np.uint8)
    _, numbers, places, _ = cv2.connectedComponentsWithStats(strokes)
    left, top, wide, tall, area = places.T
    is_frame = (np.maximum(wide, tall) > 0.3 * SIDE) & ((area < 0.15 * wide * tall) | (wide > 6 * tall))
    is_rule = np.maximum(wide, tall) > np.maximum(40, area / 2.5)
    is_other = is_frame | is_rule | (area < 12)
    for word in words:
        inside = (left > word.left - 4) & (left + wide < word.right + 4)
        is_other |= inside & (top > word.top - 4) & (top + tall < word.bottom + 4)
    return strokes & ~is_other[numbers]


def _glyphs(strokes: np.ndarray, gap: int, least_height: float) -> list[Rect]:
    joined = cv2.morphologyEx(strokes, cv2.MORPH_CLOSE, _block(gap))
    return [
        Rect(x, y, x + wide, y + tall)
        for x, y, wide, tall, area in cv2.connectedComponentsWithStats(joined)[2][1:].tolist()
        if tall > max(least_height, 4 * gap) and 0.05 * tall < wide < 5 * tall and area > 0.12 * wide * tall
    ]


def _rows(glyphs: list[Rect], strokes: np.ndarray) -> Iterator[Rect]:
    """Glyphs of one height that stand side by side."""
    waiting = sorted(glyphs)
    while waiting:
        row = waiting.pop(0)
        for glyph in list(waiting):
            if _follows(row, glyph, strokes):
                waiting.remove(glyph)
                row = Rect(row.left, min(row.top, glyph.top), *map(max, row[2:], glyph[2:]))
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
    strip = _cut(page, strokes, rect)
    if strip is None:
        return None
    own = digits.read(strip)
    seen = digits.likeliest(own.chances)
    if (
        may_trim
        and re.match(r"\d\d?(?:\?|[\d./].{2})", seen)
        and (alone := _number_alone(strokes, rect, strip))
    ):
        return _read(page, strokes, alone, may_trim=False)
    if not re.fullmatch(r"[\d./]*\d[\d./]*", seen) or own.styles[digits.HAND] > 0.5:
        return None
    text, rival = map(with_slash, weighed(strip, own))
    rival = "" if rival == text else rival
    is_segments = own.styles[digits.SEGMENTS] > 0.5
    # The digit reader sees digits in anything. Only in segments is it trusted far from the other reader.
    is_sure = is_segments and digits.chance_of(seen, own.chances) > 0.8
    is_backed = not rival or (
        len(text) > 1 and rival != NOTHING and (is_sure or Levenshtein.distance(text, rival) == 1)
    )
    if not is_backed or not re.fullmatch(r"(?!1$)\d{1,3}(?:[./]\d{1,3})?", text):
        return None
    return Token(text, rect, rival=rival, medium="segments" if is_segments else "screen")


def _number_alone(strokes: np.ndarray, rect: Rect, strip: np.ndarray) -> Rect | None:
    """The place without what follows the number, if anything does: a unit, or a mean in brackets."""
    text, places, _ = engine.read([strip])[0]
    number = re.match(r"[\d./]*\d ?(?=[(（%°℃CFk])", text)
    if not number:
        return None
    left, top, _, bottom = map(round, rect)
    between = (places[len(number[0].rstrip()) - 1] + places[number.end()]) / 2
    after = between * (rect.width + 2 * _MARGIN * rect.height) - _MARGIN * rect.height
    pieces = stretches(strokes[top:bottom, left : round(rect.right)].sum(0) > 0)
    return rect._replace(right=left + max((end for start, end in pieces if start < after), default=1))


def _cut(page: np.ndarray, strokes: np.ndarray, rect: Rect) -> np.ndarray | None:
    """A number on plain paper. None if the ground around it is as dark: it is the gaps in a light one."""
    left, top, right, bottom = map(round, rect)
    inside, ink = page[top:bottom, left:right], strokes[top:bottom, left:right] > 0
    if ink.all() or not ink.any():
        return None
    dark, paper = np.median(inside[ink]), np.percentile(inside[~ink], 60)
    reach = round(3 + 0.05 * rect.height)
    rim = page[max(0, top - reach) : bottom + reach, max(0, left - reach) : right + reach]
    if np.percentile(np.r_[rim[0], rim[-1], rim[:, 0], rim[:, -1]], 30) < (dark + paper) / 2:
        return None
    above, beside = round(0.16 * rect.height), round(_MARGIN * rect.height)
    framed = np.pad(inside, ((above, above), (beside, beside)), constant_values=paper)
    size = (round(framed.shape[1] * engine.STRIP_HEIGHT / len(framed)), engine.STRIP_HEIGHT)
    small = cv2.resize(framed, size, interpolation=cv2.INTER_AREA)
    return np.interp(small, (dark, max(paper, dark + 1)), (30, 230)).astype(np.uint8)


def _block(side: int) -> np.ndarray:
    return np.ones((side, side), np.uint8)


def _overlap(one: Rect, other: Rect) -> bool:
    return one.lines_up_with(other) and one.top < other.bottom and other.top < one.bottom


def _extends(whole: Rect, part: Rect) -> bool:
    is_level = whole.height < 1.15 * part.height
    return is_level and _overlap(whole, part) and whole.width > part.width + 0.15 * part.height

"""From a picture to words on a straightened copy of it."""

import re
import unicodedata
from dataclasses import replace
from itertools import pairwise

import cv2
import numpy as np
from PIL.Image import Image

from tools.page.ocr import engine, marks
from tools.page.ocr.blots import blots_marked
from tools.page.ocr.displays import display
from tools.page.ocr.footnotes import without_footnotes
from tools.page.ocr.ink import Ink, separate, without_watermark
from tools.page.ocr.second_opinion import handwriting_checked
from tools.page.ocr.slanting import slanted_headings
from tools.page.ocr.straighten import is_square_on, moved, rotation, straightening, text_angle, text_height
from tools.page.ocr.strips import LARGE_TEXT, Strip, parted, strips_of
from tools.page.ocr.tick_boxes import rubbed_out, tick_boxes
from tools.page.ocr.tokens import BLOT, Rect, Token, unmerged
from tools.page.ocr.watermarks import without_flat_watermark
from tools.page.stages import Recognised

_FIRST_LOOK = 900_000  # pixels; detection costs in proportion
_CLOSEST_LOOK = 3_000_000
_SMALLEST_TEXT = 13  # the height in pixels below which detection starts to miss and merge
_WORKING_HEIGHT = 30
_MOST_PIXELS = 8_000_000
_MOST_STRAYS = 300
_MOST_REREAD = 40


def recognise(image: Image) -> Recognised:
    grey = without_flat_watermark(np.asarray(image.convert("L")))
    quads = _first_look(grey)
    found = _recognise(grey, quads)
    if len(found.tokens) > 8 and _confidence(found) < 0.9:  # perhaps it was taken in a mirror
        flipped = cv2.flip(grey, 1)
        again = _recognise(flipped, _first_look(flipped))
        if _confidence(again) > _confidence(found) + 0.08 and _sure(again) > _sure(found):
            return again._replace(to_picture=np.array([[-1, 0, 1], [0, 1, 0], [0, 0, 1]]) @ again.to_picture)
    angle = text_angle(quads) if len(quads) else 0.0
    angle += 90 * round((found.turn - angle) / 90)
    if shown := display(image, found, angle, lambda page: _recognise(page, _first_look(page), is_level=True)):
        return shown
    patches = [
        t for t in found.tokens if t.text == BLOT and min(t.rect.width, t.rect.height) > _WORKING_HEIGHT
    ]
    if sum(_is_pale(grey, found, patch.rect) for patch in patches) >= 3:  # perhaps a watermark
        corners = moved(found.to_picture, np.array([(0, 0), (_WORKING_HEIGHT, 0)])) * image.size
        plain = without_watermark(grey, float(np.linalg.norm(corners[1] - corners[0])))
        again = _recognise(plain, _first_look(plain), not found.turn and is_square_on(grey, quads))
        return again if _noise(again) < 0.5 * _noise(found) and _sure(again) >= _sure(found) else found
    return found


def _is_pale(grey: np.ndarray, found: Recognised, rect: Rect) -> bool:
    """As a watermark's letters are, and a chart's bars seldom."""
    corners = moved(found.to_picture, np.array([rect[:2], rect[2:]])).clip(0, 1) * grey.shape[::-1]
    (left, top), (right, bottom) = np.sort(corners, axis=0).astype(int)
    patch = grey[top:bottom, left:right]
    return bool(patch.size and np.percentile(patch, 30) > 0.6 * np.median(grey[::9, ::9]))


def _noise(found: Recognised) -> int:
    return sum(token.text == BLOT or token.confidence < 0.8 for token in found.tokens)


def _confidence(found: Recognised) -> float:
    return float(np.mean([token.confidence for token in found.tokens if len(token.text) > 1] or [1]))


def _sure(found: Recognised) -> int:
    return sum(len(token.text) > 1 and token.confidence > 0.9 for token in found.tokens)


def _first_look(grey: np.ndarray) -> np.ndarray:
    return np.array(engine.detect(grey, min(_FIRST_LOOK, 4 * grey.size)))


def _recognise(grey: np.ndarray, quads: np.ndarray, is_level: bool = False) -> Recognised:
    if not len(quads):
        return Recognised([], np.eye(3), 0)
    is_square = is_level or is_square_on(grey, quads)
    angle = 0.0 if is_square else text_angle(quads)
    page, matrix = _flatten(grey, quads, np.eye(3) if is_square else straightening(quads, angle))
    strips = strips_of(moved(matrix, quads))
    if not is_level and _is_upside_down(page, strips):
        page, angle = cv2.rotate(page, cv2.ROTATE_180), angle + 180
        matrix = (
            np.array([[1, 0, page.shape[1] - 1], [0, 1, page.shape[0] - 1], [0, 0, 1]])
            @ rotation(180)
            @ matrix
        )
        strips = strips_of(moved(matrix, quads))

    height = text_height(moved(matrix, quads))
    if abs(angle) > 10 or text_height(quads) * min(_FIRST_LOOK / grey.size, 4) ** 0.5 < _SMALLEST_TEXT:
        again = np.array(engine.detect(page, min(_CLOSEST_LOOK, page.size * (20 / height) ** 2)))
        if len(again):
            strips, height = strips_of(again), text_height(again)

    ink = separate(page, height)
    boxes, turned = tick_boxes(ink, height), _turned(page, strips, height)
    turned = turned or slanted_headings(page, moved(matrix, quads), height)
    if taken := [token.covers or token.rect for token in boxes + turned]:
        ink = separate(rubbed_out(page, taken, round(0.18 * height)), height)
        strips = [strip for strip in strips if not any(_is_within(strip, token) for token in turned)]
    pieces = parted(strips, ink, height)
    height = marks.nominal_height(ink, [piece.rect for piece in pieces], height)
    pieces = [piece for piece in pieces if not marks.is_short(ink, piece.rect, height)]
    tokens = [token for words in _read(pieces, ink) for token in words]
    tokens = without_footnotes(tokens + _strays(ink, tokens, height), ink)
    tokens = marks.rings_marked(blots_marked(tokens, ink, height), ink, height)
    tokens = handwriting_checked(tokens, ink.clean) + boxes + turned
    to_picture = np.diag([1 / grey.shape[1], 1 / grey.shape[0], 1]) @ np.linalg.inv(matrix)
    return Recognised(tokens, to_picture, round(angle / 90) % 4 * 90, ink.rules())


def _flatten(grey: np.ndarray, quads: np.ndarray, matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The written part of the page, straightened, with its text at a standard size."""
    flat = moved(matrix, quads)
    height = text_height(flat)
    low, high = flat.min((0, 1)) - 3 * height, flat.max((0, 1)) + 3 * height
    scale = min(
        _WORKING_HEIGHT / height, (_MOST_PIXELS / np.prod(high - low)) ** 0.5, 16000 / max(high - low)
    )
    matrix = np.array([[scale, 0, -low[0] * scale], [0, scale, -low[1] * scale], [0, 0, 1]]) @ matrix
    shrink = np.eye(3)
    if scale < 0.7:  # warping alone would skip pixels and break thin strokes
        size = (max(1, round(grey.shape[1] * scale)), max(1, round(grey.shape[0] * scale)))
        shrink = np.diag([grey.shape[1] / size[0], grey.shape[0] / size[1], 1])
        grey = cv2.resize(grey, size, interpolation=cv2.INTER_AREA)
    width, depth = (int(side) + 8 for side in (high - low) * scale)
    page = cv2.warpPerspective(
        grey, matrix @ shrink, (width, depth), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE
    )
    return page, matrix


def _is_upside_down(page: np.ndarray, strips: list[Strip]) -> bool:
    longest = sorted(strips, key=lambda strip: (strip.left - strip.right) / strip.height)[:10]
    samples = [strip.for_reading(page)[:, :320] for strip in longest]
    likelihood = engine.upside_down(samples)
    if likelihood < 0.2:
        return False
    as_is, turned = (
        np.mean(
            [reading.confidence for reading in engine.read([sample[::way, ::way] for sample in samples[:5]])]
        )
        for way in (1, -1)
    )
    return bool(likelihood - 0.6 + 3 * (turned - as_is) > 0)


def _turned(page: np.ndarray, strips: list[Strip], height: float) -> list[Token]:
    """A row of headings that are written upwards or downwards, as if they were level."""
    tall = [strip for strip in strips if strip.height > 1.35 * (strip.right - strip.left) < 2.2 * height]
    best: list[Token] = []
    for way in (-1, 1) if len(tall) > 1 else ():
        cuts = [strip.cut_from(page, engine.STRIP_HEIGHT / strip.rect.width) for strip in tall]
        readings = engine.read([np.rot90(cut, way) for cut in cuts])
        read = [
            (s.rect, r) for s, r in zip(tall, readings, strict=True) if len(r.text) > 1 and r.confidence > 0.9
        ]
        tokens = []
        for rect, reading in read:
            row = [other.y for other, _ in read if other.top < rect.bottom and rect.top < other.bottom]
            level = Rect(rect.left, np.median(row) - height / 2, rect.right, np.median(row) + height / 2)
            tokens += [Token(reading.text, level, reading.confidence, covers=rect)] if len(row) > 1 else []
        best = max(best, tokens, key=lambda found: sum(t.confidence * len(t.text) for t in found))
    return best


def _is_within(strip: Strip, heading: Token) -> bool:
    place = heading.covers or heading.rect
    return place.left < strip.rect.x < place.right and place.top < strip.rect.y < place.bottom


def _read(strips: list[Strip], ink: Ink) -> list[list[Token]]:
    pictures = [strip.for_reading(ink.clean if strip.height < LARGE_TEXT else ink.page) for strip in strips]
    readings = engine.read(pictures)
    # A short, doubtful strip gets a second reading, stretched, which parts characters that touch.
    doubtful = [
        i
        for i, reading in enumerate(readings)
        if len(reading.text) < 16 and min(reading.confidences, default=0) < 0.9
    ]
    again = engine.read([cv2.resize(pictures[i], None, fx=1.35, fy=1) for i in doubtful[:_MOST_REREAD]])
    for index, reading in zip(doubtful, again, strict=False):
        readings[index] = max(readings[index], reading, key=lambda one: min(one.confidences, default=0))
    return [_words(strip, reading, ink) for strip, reading in zip(strips, readings, strict=True)]


def _words(strip: Strip, reading: engine.Reading, ink: Ink) -> list[Token]:
    if reading.confidence < 0.5:
        return []
    text = "".join(_plain(character) for character in reading.text)
    places = [strip.left + place * (strip.right - strip.left) for place in reading.places]
    inked = strip.left + np.flatnonzero(
        strip._replace(height=strip.height * 0.6).cut_from(ink.writing).any(0)
    )
    spans = [match.span() for match in re.finditer(r"[^\s|]+", text)]
    partings = [_parting(inked, places[a[1] - 1], places[b[0]]) for a, b in pairwise(spans)]
    edges = [strip.left, *partings, strip.right]
    tokens = []
    for (start, end), low, high in zip(spans, edges, edges[1:], strict=False):
        own = inked[(inked >= low) & (inked <= high)]
        left, right = places[start] - 1, places[end - 1] + 1
        left, right = (min(left, own[0]), max(right, own[-1] + 1)) if len(own) else (low, high)
        rect = strip.part(float(left), float(right)).rect
        confidence = sum(reading.confidences[start:end]) / (end - start)
        after_rule = strip.height < LARGE_TEXT and marks.follows_rule(ink, rect)
        struck = marks.strike_through(ink, rect)
        is_long_stroke = struck > 0.9 or rect.width > 0.7 * rect.height  # not the foot of a 2
        token = Token(
            text[start:end],
            rect,
            confidence,
            tuple(places[start:end]),
            after_rule,
            struck=struck,
            crossed_out=text[start:end].strip("-")[:1].isdigit()
            and ((is_long_stroke and marks.is_crossed_out(ink, rect)) or marks.is_slashed(ink, rect)),
        )
        tokens += unmerged(token)
    if re.fullmatch(r"\+{1,4}", text):  # a result, or a point on a plot: its neighbours will tell
        return [replace(token, is_mark=True) for token in tokens]
    return tokens if any(character.isalnum() or character in ":%$£€<>" for character in text) else []


def _plain(character: str) -> str:
    """Full-width and subscript forms as their ordinary selves."""
    plain = unicodedata.normalize("NFKC", character)
    return plain if len(plain) == 1 and character not in "²³⁴⁵⁶⁷⁸⁹µº" else character


def _parting(inked: np.ndarray, low: float, high: float) -> float:
    """The middle of the widest gap between two characters."""
    points = np.r_[low, inked[(inked > low) & (inked < high)], high]
    widest = int(np.diff(points).argmax())
    return float(points[widest : widest + 2].mean())


def _strays(ink: Ink, tokens: list[Token], height: float) -> list[Token]:
    """What detection missed: lone digits and letters, dashes, ditto marks and plotted points."""
    found, unread = [], []
    for patch in marks.leftovers(ink, tokens, height):
        shape = marks.shape_of(ink, patch, height)
        strip = Strip(patch.left, patch.right, patch.y, 0.0, height)
        if shape is None and not any(abs(token.rect.y - patch.y) < 0.7 * height for token in tokens):
            shape = BLOT  # a missed digit stands in a line of text
        if shape is None:
            unread.append(strip.part(patch.left - 0.25 * height, patch.right + 0.25 * height))
        elif shape:
            found.append(Token(shape, patch if shape == BLOT else strip.rect, is_mark=True))
    unread = unread if len(unread) <= _MOST_STRAYS else []  # a photograph's texture, not writing
    for strip, words in zip(unread, _read(unread, ink), strict=True):
        is_text = words and all(word.confidence > 0.6 and word.text.isascii() for word in words)
        found += words if is_text else [Token(BLOT, strip.rect, is_mark=True)]
    return found

"""From a picture to words on a straightened copy of it."""

import re
import unicodedata
from dataclasses import replace
from itertools import pairwise
from statistics import fmean

import cv2
import numpy as np
from PIL.Image import Image

from tools.page.ocr import engine, marks
from tools.page.ocr.digits import handwriting_checked
from tools.page.ocr.displays import display
from tools.page.ocr.ink import Ink, rubbed_out, separate, within, without_flat_watermark
from tools.page.ocr.slanting import turned_headings
from tools.page.ocr.straighten import moved, straightened, text_height
from tools.page.ocr.strips import LARGE_TEXT, Strip, parted, strips_of
from tools.page.ocr.tokens import BLOT, Run, Token, unmerged
from tools.page.stages import Recognised

_FIRST_LOOK = 900_000  # pixels; detection costs in proportion
_CLOSEST_LOOK = 3_000_000
_SMALLEST_TEXT = 13  # the height in pixels below which detection starts to miss and merge
_MOST_STRAYS = 300
_MOST_REREAD = 40


def recognise(image: Image) -> Recognised:
    grey = without_flat_watermark(np.asarray(image.convert("L")))
    found, angle = _recognise(grey)
    if len(found.tokens) > 8 and _sureness(found).mean() < 0.9:  # perhaps it was taken in a mirror
        again = _recognise(cv2.flip(grey, 1))[0]
        own, mirrored = _sureness(found), _sureness(again)
        if mirrored.mean() > own.mean() + 0.08 and (mirrored > 0.9).sum() > (own > 0.9).sum():
            return again._replace(to_picture=np.array([[-1, 0, 1], [0, 1, 0], [0, 0, 1]]) @ again.to_picture)
    return display(image, found, angle, lambda page: _recognise(page, is_level=True)[0]) or found


def _sureness(found: Recognised) -> np.ndarray:
    return np.array([token.confidence for token in found.tokens if len(token.text) > 1] or [1])


def _recognise(grey: np.ndarray, is_level: bool = False) -> tuple[Recognised, float]:
    """Also the angle at which the text runs."""
    if not len(quads := engine.detect(grey, min(_FIRST_LOOK, 4 * grey.size))):
        return Recognised([], np.eye(3), 0), 0
    is_small = text_height(quads) * min(_FIRST_LOOK / grey.size, 4) ** 0.5 < _SMALLEST_TEXT
    page, matrix, angle = straightened(grey, quads, is_level)
    quads = moved(matrix, quads)
    if abs(angle) > 10 or is_small:
        again = engine.detect(page, min(_CLOSEST_LOOK, page.size * (20 / text_height(quads)) ** 2))
        quads = again if len(again) else quads
    tokens, ink = _words_on(page, quads)
    to_picture = np.diag([1 / grey.shape[1], 1 / grey.shape[0], 1]) @ np.linalg.inv(matrix)
    return Recognised(tokens, to_picture, round(angle / 90) % 4 * 90, ink.rules()), angle


def _words_on(page: np.ndarray, quads: np.ndarray) -> tuple[Run, Ink]:
    height = text_height(quads)
    ink, turned = separate(page, height), list(turned_headings(page, quads, height))
    boxes, headings = marks.tick_boxes(ink, height), [token.covers or token.rect for token in turned]
    if taken := [box.rect for box in boxes] + headings:
        ink = separate(rubbed_out(page, taken, round(0.18 * height)), height)
    strips = [strip for strip in strips_of(quads) if not any(at.holds(strip.rect) for at in headings)]
    pieces = parted(strips, ink, height)
    # A line's ink varies less than the detector's boxes do.
    inked = [within(ink.writing, piece.rect).any(1).sum() / 0.54 for piece in pieces] or [height]
    height = float(np.clip(np.percentile(inked, 35), 0.8 * height, 1.4 * height))
    pieces = [piece for piece in pieces if not marks.is_short(ink, piece.rect, height)]
    tokens = [token for words in _read(pieces, ink) for token in words]
    tokens = [marks.without_footnote(token, ink) for token in tokens + _strays(ink, tokens, height)]
    tokens = marks.rings_marked(marks.blots_marked(tokens, ink, height), ink, height)
    return handwriting_checked(tokens, ink.clean) + boxes + turned, ink


def _read(strips: list[Strip], ink: Ink) -> list[Run]:
    pictures = [strip.for_reading(ink.clean if strip.height < LARGE_TEXT else ink.page) for strip in strips]
    readings = engine.read(pictures)
    # A short, doubtful strip gets a second reading, stretched, which parts characters that touch.
    doubtful = [at for at, one in enumerate(readings) if len(one.text) < 16 and one.least < 0.9]
    again = engine.read([cv2.resize(pictures[at], None, fx=1.35, fy=1) for at in doubtful[:_MOST_REREAD]])
    for at, reading in zip(doubtful, again, strict=False):
        readings[at] = max(readings[at], reading, key=lambda one: one.least)
    return [_words(strip, reading, ink) for strip, reading in zip(strips, readings, strict=True)]


def _words(strip: Strip, reading: engine.Reading, ink: Ink) -> Run:
    text = "".join(map(_plain, reading.text)) if reading.confidence >= 0.5 else ""
    places = [strip.left + place * (strip.right - strip.left) for place in reading.places]
    core = strip._replace(height=strip.height * 0.6).cut_from(ink.writing)
    inked = strip.left + np.flatnonzero(core.any(0))
    spans = [match.span() for match in re.finditer(r"[^\s|]+", text)]
    partings = [_parting(inked, places[a[1] - 1], places[b[0]]) for a, b in pairwise(spans)]
    edges, tokens = [strip.left, *partings, strip.right], []
    for (start, end), low, high in zip(spans, edges, edges[1:], strict=False):
        own = inked[(inked >= low) & (inked <= high)]
        left, right = places[start] - 1, places[end - 1] + 1
        left, right = (min(left, own[0]), max(right, own[-1] + 1)) if len(own) else (low, high)
        word, rect = text[start:end], strip.part(float(left), float(right)).rect
        token = Token(word, rect, fmean(reading.confidences[start:end]), tuple(places[start:end]))
        is_struck = word.strip("-")[:1].isdigit() and marks.is_crossed_out(ink, rect)
        tokens += unmerged(replace(token, struck=marks.strike_through(ink, rect), crossed_out=is_struck))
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

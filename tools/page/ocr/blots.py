"""Ink that hides a value: a blot or a scribble. What recognition makes of one is never a reading."""

import re
from collections.abc import Iterator

import cv2
import numpy as np

from tools.page.ocr.ink import Ink, runs
from tools.page.ocr.marks import within
from tools.page.ocr.tokens import BLOT, Rect, Run, Token, around, phrases_of, rows_of, text_of
from tools.page.text.signs import sign_of
from tools.page.text.units import is_unit

_ONE_LOOP, _TWO_LOOPS = "0469abdeopqADOPQR", "8Bg%&#@"
_FEWEST_KNOTS = 4  # enclosed spaces beyond those that the characters have
_FEWEST_CROSSINGS = 7


def blots_marked(tokens: Run, ink: Ink, height: float) -> Run:
    """Each blot as the word BLOT, in place of whatever it touches. Stamps and logos on pages that name
    no sign are left alone."""
    if np.percentile(ink.page[::8, ::8], 30) < 70:  # a dark screen
        return tokens
    dark = _dark(ink.page, height)
    blots = [*_solid(dark, ink.page, height), *_scribbled(dark, tokens, height)]
    phrases = [p for row in rows_of(tokens) for p in phrases_of(row)] if blots else []
    labels = [phrase for phrase in phrases if sign_of(text_of(phrase))]
    for blot in blots if labels else ():
        touched = [token for token in tokens if _touches(token, blot, height)]
        if any(_is_word(token) or (token.text == BLOT and not token.is_mark) for token in touched):
            continue
        hidden = [
            token for token in touched if not (token.is_mark or is_unit(token.text) or token.text[-1] == ":")
        ]
        tokens = [
            token for token in tokens if token not in hidden and not (token.is_mark and token in touched)
        ]
        before = [token for token in tokens if not token.is_mark and _leads(token, blot)]
        label = max(before, key=lambda token: token.rect.right, default=None)
        if hidden or any(label in phrase for phrase in labels):
            left, _, right, _ = around([*hidden, Token(BLOT, blot)])
            y = label.rect.y if label else blot.y
            tokens.append(Token(BLOT, Rect(left, y - height / 2, right, y + height / 2)))
        else:
            tokens.append(Token(BLOT, blot, is_mark=True))
    return tokens


def _dark(page: np.ndarray, height: float) -> np.ndarray:
    """Judged against the lightest paper nearby, since a large blot is its own surroundings."""
    paper = cv2.dilate(cv2.blur(page[::4, ::4], (3, 3)), np.ones((int(0.7 * height) | 1,) * 2, np.uint8))
    limit = cv2.resize(cv2.convertScaleAbs(paper, alpha=0.62), page.shape[::-1])
    return (page < limit).view(np.uint8)


def _solid(dark: np.ndarray, page: np.ndarray, height: float) -> Iterator[Rect]:
    """Broader than any stroke, and plain: a shaded cell or a badge has writing inside."""
    broad = runs(dark, round(0.2 * height), round(0.2 * height))
    for rect, shape, _ in _patches(broad, height):
        depth = cv2.distanceTransform(np.pad(shape, 1), cv2.DIST_L2, 3)[1:-1, 1:-1]
        if depth.max() > 0.24 * max(height, min(rect.width, rect.height)):
            inside = within(page, rect)[depth > 0.12 * height]
            if (abs(inside - np.median(inside)) > 35).mean() < 0.03 and not _is_bar(rect, broad, height):
                yield rect


def _is_bar(rect: Rect, broad: np.ndarray, height: float) -> bool:
    """A chart's short bar has the base and the thickness of one that is too long for a value."""
    left, top, wide, tall, _ = cv2.connectedComponentsWithStats(broad)[2][1:].T
    slack = 0.3 * height
    lying = (wide > 6 * height) & (abs(left - rect.left) < slack) & (abs(tall - rect.height) < slack)
    standing = (
        (tall > 3 * height) & (abs(top + tall - rect.bottom) < slack) & (abs(wide - rect.width) < slack)
    )
    return bool((lying & (wide > rect.width + height)).any() or standing.any())


def _scribbled(dark: np.ndarray, tokens: Run, height: float) -> Iterator[Rect]:
    """A pen that goes to and fro encloses more spaces, or crosses the line more often, than characters do."""
    level, upright = runs(dark, round(3 * height), 1), runs(dark, 1, round(1.8 * height))
    thick = round(0.25 * height)
    rules = (level & ~runs(level, 1, thick)) | (upright & ~runs(upright, thick, 1))
    for rect, shape, holes in _patches(dark & ~rules, height):
        ink = within(dark, rect) & shape
        crossings = np.median(np.diff(ink[len(ink) // 4 : -len(ink) // 4], prepend=0).clip(0).sum(1))
        if ink.mean() < 0.25 or (holes < _FEWEST_KNOTS and crossings < _FEWEST_CROSSINGS):
            continue
        under = [token for token in tokens if not token.is_mark and _touches(token, rect, 0)]
        loops = sum((c in _ONE_LOOP) + 2 * (c in _TWO_LOOPS) for token in under for c in token.text)
        is_struck = any(token.crossed_out for token in under) and rect.height < 0.8 * height
        is_read = any(token.confidence > 0.8 and re.search(r"\d.*\d", token.text) for token in under)
        is_zigzag = crossings >= _FEWEST_CROSSINGS and rect.height > 0.8 * height and not is_read
        if not is_struck and (is_zigzag or holes >= loops + _FEWEST_KNOTS):
            yield rect


def _patches(mask: np.ndarray, height: float) -> Iterator[tuple[Rect, np.ndarray, int]]:
    """Each patch of a value's size: its place, its shape with the holes filled, and how many there were."""
    outlines, links = cv2.findContours(mask, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    parents = links[0, :, 3] if outlines else np.zeros(0, int)
    for index in np.flatnonzero(parents < 0):
        x, y, wide, tall = cv2.boundingRect(outlines[index])
        if 0.6 * height < tall < 2.6 * height and 0.6 * height < wide < 9 * height:
            shape = np.zeros((tall, wide), np.uint8)
            cv2.drawContours(shape, [outlines[index]], 0, 1, cv2.FILLED, offset=(-x, -y))
            yield Rect(x, y, x + wide, y + tall), shape, int((parents == index).sum())


def _touches(token: Token, blot: Rect, height: float) -> bool:
    rect, reach = token.rect, 0.25 * height
    return (
        blot.top < rect.y < blot.bottom and blot.left - reach < rect.right and rect.left < blot.right + reach
    )


def _leads(token: Token, blot: Rect) -> bool:
    return token.rect.right < blot.x and abs(token.rect.y - blot.y) < 0.5 * token.rect.height


def _is_word(token: Token) -> bool:
    """A label or a title beside a logo, or letters that blur has run together."""
    is_lettered = bool(re.search(r"[^\W\d]{3}", token.text)) and not is_unit(token.text)
    return is_lettered and token.confidence > 0.9 and not token.text.endswith(":")

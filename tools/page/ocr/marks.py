"""Ink that is told by its shape: dashes, dittos, strokes, rings, tick boxes, footnotes and blots."""

import re
from collections.abc import Iterator
from dataclasses import replace
from math import inf

import cv2
import numpy as np

from tools.page.ocr.ink import Ink, block, patches_of, runs, stretches, within
from tools.page.ocr.rows import phrases_of, rows_of
from tools.page.ocr.tokens import BLOT, DASH, DITTO, TICKED, UNTICKED, Rect, Run, Token, text_of, written
from tools.page.text.signs import sign_of
from tools.page.text.units import is_unit

_NUMBER_AND_MARK = re.compile(r"[-+−<>]?\d[\d.,/]*%?[^\s°º%.,)'\"↑↓]")
_POWER_OF_TEN = re.compile(r"(.*[x×*]|)10([²³⁴-⁹°]|[2-9]|¹²|12)(/(?!\d\d).*|)")  # 104/56 is a pressure
_LOWERED = str.maketrans("¹²³⁴⁵⁶⁷⁸⁹°", "1234567899")  # a small 9 is read as a degree sign
_ONE_LOOP, _TWO_LOOPS = "0469abdeopqADOPQR", "8Bg%&#@"
_FEWEST_KNOTS = 4  # enclosed spaces beyond those that the characters have
_FEWEST_CROSSINGS = 7


def leftovers(ink: Ink, tokens: list[Token], height: float) -> list[Rect]:
    """Patches of ink that no word accounts for."""
    rest = ink.writing.copy()
    for token in tokens:
        within(rest, token.rect._replace(left=token.rect.left - 3, right=token.rect.right + 4))[:] = 0
    joined = cv2.morphologyEx(rest, cv2.MORPH_CLOSE, np.ones((3, int(0.4 * height) | 1), np.uint8))
    return [rect for rect, area in patches_of(joined) if area >= 0.008 * height**2]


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
    brim = np.minimum(np.maximum.accumulate(darkness), np.maximum.accumulate(darkness[::-1])[::-1])
    return len(stretches(brim - darkness > 0.08 * darkness.max())) == 1


def is_short(ink: Ink, rect: Rect, height: float) -> bool:
    """Whether the ink in a place is too small to be a letter or a digit."""
    tall = within(ink.writing, rect).any(1).sum() / height
    return rect.width < 1.2 * height and 0 < tall < (0.33 if rect.width < 0.7 * height else 0.2)


def strike_through(ink: Ink, rect: Rect) -> float:
    """The share of a word's length along which ink runs through its middle."""
    contrast = within(ink.contrast, rect)
    dark = contrast > 0.45 * contrast.max(initial=0)
    if not dark.any():
        return 0.0
    middle, reach = round(np.nonzero(dark)[0].mean()), round(0.1 * rect.height)
    return float(dark[max(0, middle - reach) : middle + reach + 1].any(0).mean())


def is_crossed_out(ink: Ink, rect: Rect) -> bool:
    """One straight stroke, level or slanting, sticks out at both ends and then stops as no rule does."""
    contrast = within(ink.contrast, rect.grown(0.9 * rect.height, 0.3 * rect.height))
    if rect.width < 0.7 * rect.height or not contrast.size:
        return False
    dark, tip = (contrast > max(25, 0.2 * contrast.max())).astype(np.uint8), max(2, round(0.12 * rect.height))
    _, numbers, shapes, _ = cv2.connectedComponentsWithStats(dark)
    for number, (left, _, wide, _, _) in enumerate(shapes[1:].tolist(), 1):
        if wide < 0.85 * rect.width or left == 0 or left + wide == dark.shape[1]:
            continue
        shape = (numbers[:, left : left + wide] == number).astype(np.uint8)
        start, end = (np.flatnonzero(shape[:, side]).mean() for side in (0, -1))
        path, thickness = np.linspace(start, end, wide).round().astype(int), shape.sum(0) / rect.height
        is_straight = cv2.dilate(shape, np.ones((3, 1)))[path, np.arange(wide)].mean() > 0.97
        is_midway = abs(path.mean() - len(shape) / 2) < 0.17 * rect.height  # not an underline, or a 2's foot
        sticks_out = max(*thickness[:tip], *thickness[-tip:]) < 0.2
        if is_straight and is_midway and sticks_out and thickness.max() > 0.3:
            return True
    return False


def rings_marked(tokens: Run, ink: Ink, height: float) -> Run:
    """Words with an oval drawn round them. A box fills its corners, and a letter is no larger than a line."""
    ringed, dark = set(), (ink.contrast > 40).astype(np.uint8)
    for contour in cv2.findContours(dark, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]:
        x, y, wide, tall = cv2.boundingRect(contour)
        is_of_a_size = 0.85 * height < tall < 3 * height and 0.8 * height < wide < 10 * height
        if is_of_a_size and 0.65 < cv2.contourArea(cv2.convexHull(contour)) / (wide * tall) < 0.87:
            inside = [t for t in tokens if Rect(x, y, x + wide, y + tall).holds(t.rect)]
            ringed |= {t for t in inside if t.rect.height < 1.1 * tall and t.rect.width < wide + 0.3 * height}
    return [replace(token, is_ringed=True) if token in ringed else token for token in tokens]


def tick_boxes(ink: Ink, height: float) -> Run:
    """Recognition would read them as brackets and letters."""
    dark = (ink.contrast > 45).astype(np.uint8)
    level, upright = runs(dark, round(0.42 * height), 1), runs(dark, 1, round(0.42 * height))
    boxes, in_words = [], []
    for rect, _ in patches_of(level | upright):
        if not all(0.45 * height < side < 1.6 * height for side in (rect.width, rect.height)):
            continue
        # A tick may stick out, so the box is where the long strokes are.
        ys = int(rect.top) + np.flatnonzero(within(level, rect).mean(1) > 0.7)
        xs = int(rect.left) + np.flatnonzero(within(upright, rect).mean(0) > 0.7)
        if min(len(xs), len(ys)) < 2:
            continue
        before, inside, after = np.hsplit(dark[ys[0] : ys[-1] + 1], [xs[0], xs[-1] + 1])
        sides = [side[:, 2 : round(0.8 * inside.shape[1])].mean(0) for side in (before[:, ::-1], after)]
        # A blurred O is square too, but it has the next letter close beside it.
        stands_apart = all(side[: round(0.4 * inside.shape[1]) - 2].max(initial=0) < 0.4 for side in sides)
        if _is_square(inside, height) and stands_apart:
            rim = round(0.25 * len(inside))
            is_ticked = inside[rim:-rim, rim:-rim].mean() > 0.1
            boxes.append(Token(TICKED if is_ticked else UNTICKED, rect, is_mark=True))
            in_words.append(all(side.any() for side in sides))
    states = {box.text for box in boxes}
    if all(in_words) and TICKED not in states:
        return []  # the O of CO2, in widely set type
    # With no empty one to go by, they may be a legend's swatches or boxed letters.
    return boxes if len(boxes) > 1 and UNTICKED in states else []


def _is_square(dark: np.ndarray, height: float) -> bool:
    tall, wide = dark.shape
    sides = dark[:2].any(0), dark[-2:].any(0), dark[:, :2].any(1), dark[:, -2:].any(1)
    corners = sum(dark[::down, ::across][:2, :2].mean() > 0.5 for down in (1, -1) for across in (1, -1))
    is_closed = min(side.mean() for side in sides) > 0.93 and corners >= 3
    return is_closed and wide > 0.45 * height and 0.86 < wide / tall < 1.16


def without_footnote(word: Token, ink: Ink) -> Token:
    """Raised characters would turn 24¹ into 241 and 10⁵ into 105: a footnote goes, and a power gets a ^."""
    if (power := _POWER_OF_TEN.fullmatch(word.text)) and power[0] != "10°":
        is_plain = power[1] and power[3] or not power[2].isascii()  # as in x109/L
        if is_plain or _raised_from(ink, word.part(0, power.end(2)).rect) is not None:
            return replace(word, text=f"{power[1]}10^{power[2].translate(_LOWERED)}{power[3]}", places=())
    if not _NUMBER_AND_MARK.fullmatch(word.text):
        return word
    start = -inf if word.text[-1] in "²³⁴⁵⁶⁷⁸⁹" else _raised_from(ink, word.rect)
    is_footnote = start is not None and word.place(-1) > start - 2  # or else the mark was never read
    return word.part(0, len(word.text) - 1) if is_footnote else word


def _raised_from(ink: Ink, place: Rect) -> float | None:
    """Where a small raised character starts, if one ends a word whose others stand on one line."""
    # A word's box may end at the top of a faint last digit.
    wider = place._replace(top=place.top - 0.2 * place.height, right=place.right + 0.15 * place.height + 2)
    if not (contrast := within(ink.contrast, wider)).size:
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
    return max(0, round(place.left)) + start if is_raised and is_level and is_alone and is_small else None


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
        hidden = [token for token in written(touched) if not (is_unit(token.text) or token.text[-1] == ":")]
        tokens = [token for token in tokens if not (token in hidden or (token.is_mark and token in touched))]
        level = [token for token in written(tokens) if abs(token.rect.y - blot.y) < 0.5 * token.rect.height]
        before = [token for token in level if token.rect.right < blot.x]
        label = max(before, key=lambda token: token.rect.right, default=None)
        if hidden or any(label in phrase for phrase in labels):
            place = Rect.around([blot, *(token.rect for token in hidden)])
            tokens.append(Token(BLOT, place.at_level(label.rect.y if label else blot.y, height)))
        else:
            tokens.append(Token(BLOT, blot, is_mark=True))
    return tokens


def _dark(page: np.ndarray, height: float) -> np.ndarray:
    """Judged against the lightest paper nearby, since a large blot is its own surroundings."""
    paper = cv2.dilate(cv2.blur(page[::4, ::4], (3, 3)), block(int(0.7 * height) | 1))
    limit = cv2.resize(cv2.convertScaleAbs(paper, alpha=0.62), page.shape[::-1])
    return (page < limit).view(np.uint8)


def _solid(dark: np.ndarray, page: np.ndarray, height: float) -> Iterator[Rect]:
    """Broader than any stroke, and plain: a shaded cell or a badge has writing inside."""
    broad = runs(dark, round(0.2 * height), round(0.2 * height))
    for rect, shape, _ in _patches(broad, height):
        depth = cv2.distanceTransform(np.pad(shape, 1), cv2.DIST_L2, 3)[1:-1, 1:-1]
        if depth.max() > 0.24 * max(height, min(rect.width, rect.height)):
            inside = within(page, rect)[depth > 0.12 * height]
            if (abs(inside - np.median(inside)) > 35).mean() < 0.03:
                yield rect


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
        under = [token for token in written(tokens) if _touches(token, rect, 0)]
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
    return blot.top < token.rect.y < blot.bottom and blot.grown(0.25 * height).lines_up_with(token.rect)


def _is_word(token: Token) -> bool:
    """A label or a title beside a logo, or letters that blur has run together."""
    is_lettered = bool(re.search(r"[^\W\d]{3}", token.text)) and not is_unit(token.text)
    return is_lettered and token.confidence > 0.9 and not token.text.endswith(":")

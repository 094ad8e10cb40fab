"""A piece of the straightened page in colour, and the colours that a chart's series are drawn in."""

from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np

from tools.page.box import WHOLE_PICTURE
from tools.page.ocr import engine
from tools.page.ocr.ink import within
from tools.page.ocr.slanting import Slanted, slanted
from tools.page.ocr.straighten import bounds, framing, moved
from tools.page.ocr.tokens import Rect, Run, Token, around, text_of
from tools.page.stages import Unread

_MOST_PIXELS = 12_000_000
Colour = tuple[int, ...]
_ALIKE = 32  # in any one of red, green and blue
_MOST_COLOURS = 10


class Frame(NamedTuple):
    pixels: np.ndarray
    matrix: np.ndarray  # takes a point of the straightened page to these pixels

    def inside(self, rect: Rect) -> Rect:
        return bounds(self.matrix, rect)

    def on_page(self, rect: Rect) -> Rect:
        return bounds(np.linalg.inv(self.matrix), rect)

    def words(self, on_page: Run) -> Run:
        return [replace(token, rect=self.inside(token.rect)) for token in on_page]

    def slanted_in(self, place: Rect, least_degrees: float) -> list[Slanted]:
        """The text that is turned on its side or set at a slant, from left to right."""
        piece, origin = within(self.pixels, place), np.maximum(0, place[:2])
        if min(piece.shape[:2]) < 16:
            return []
        grey = cv2.cvtColor(piece, cv2.COLOR_RGB2GRAY)
        found = slanted(grey, engine.detect(grey, min(0.6 * grey.size, 600_000)), least_degrees)
        return sorted((one._replace(quad=one.quad + origin) for one in found), key=lambda one: one.tip[0])


def frame_of(unread: Unread, rect: Rect | None = None, scale: float = 1.0) -> Frame:
    """With no `rect`, the whole picture."""
    assert unread.image is not None and unread.to_picture is not None
    rect = rect or bounds(np.linalg.inv(unread.to_picture), WHOLE_PICTURE)
    scale *= min(1, (_MOST_PIXELS / max(1.0, rect.area)) ** 0.5)
    matrix = framing(rect.left, rect.top, scale)
    size = [max(8, round(side * scale)) for side in (rect.width, rect.height)]
    back = unread.to_picture @ np.linalg.inv(matrix)
    step = np.ptp(moved(back, np.array([(0, 0), (1, 0)])) * unread.image.size, axis=0).max()
    image = unread.image.convert("RGB").reduce(max(1, int(step)))  # warping alone would skip thin lines
    back, flags = np.diag([*image.size, 1]) @ back, cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    pixels = cv2.warpPerspective(np.asarray(image), back, size, None, flags, cv2.BORDER_REPLICATE)
    return Frame(pixels, matrix)


def rules_of(pixels: np.ndarray) -> np.ndarray:
    """For each row of pixels, how strongly a line or the edge of a band runs along it."""
    grey = pixels.min(2).astype(np.float32)
    edges = np.percentile(np.abs(np.gradient(grey, axis=0))[:, ::4], 40, axis=1)
    return np.asarray(cv2.GaussianBlur(edges[:, None], (1, 0), 1, sigmaY=1.8)[:, 0])


def apart(pixels: np.ndarray, colour: Colour) -> np.ndarray:
    red, green, blue = cv2.split(cv2.absdiff(pixels, (*colour, 0)))
    return np.asarray(cv2.max(cv2.max(red, green), blue))


def in_colour(pixels: np.ndarray, colour: Colour) -> np.ndarray:
    return (apart(pixels, colour) < _ALIKE).astype(np.uint8)


def paper_of(pixels: np.ndarray) -> Colour:
    """The commonest light colour, since bars may cover more of a chart than its background does."""
    some = pixels[::7, ::7].reshape(-1, 3)
    light = some[some.min(1) > 170]
    return tuple(np.median(light if len(light) > 0.2 * len(some) else some, 0).astype(int).tolist())


def palette(inked: np.ndarray, fewest: int) -> list[Colour]:
    """The colours that at least `fewest` of a list of pixels have, commonest first."""
    colours: list[Colour] = []
    while len(inked) >= max(1, fewest) and len(colours) < _MOST_COLOURS:
        bins = (inked >> 4).astype(np.int32) @ (256, 16, 1)
        colour = tuple(np.median(inked[bins == np.bincount(bins).argmax()], 0).astype(int).tolist())
        same = in_colour(inked[None], colour)[0] > 0
        if same.sum() < fewest:
            break
        colours.append(colour)
        inked = inked[~same]
    return colours


def legend(pixels: np.ndarray, colours: list[Colour], phrases: list[Run]) -> dict[Colour, Run]:
    """The phrase that has a sample of each colour just before it, or else is written in it."""

    def share(place: Rect, colour: Colour) -> float:
        return float(in_colour(part, colour).mean()) if (part := within(pixels, place)).size else 0.0

    def fit(phrase: Run, colour: Colour) -> float:
        at = around(phrase)
        middle = at.at_level(at.y, 2 / 3 * at.height)
        before = middle._replace(left=at.left - 1.4 * at.height, right=at.left - 1)
        own = share(middle, colour)
        is_grey = np.ptp(colour) < 45  # as any text is
        return (share(before, colour) + 0.3 * own * (not is_grey)) * (own < 0.5)

    def is_sample(word: Token) -> bool:
        """Recognition takes a sample for a letter or two."""
        return len(word.text) < 3 and any(share(word.rect, colour) > 0.02 for colour in colours)

    phrases = [phrase[len(phrase) > 1 and is_sample(phrase[0]) :] for phrase in phrases]
    phrases = [phrase for phrase in phrases if len(text_of(phrase)) > 1]
    named: dict[Colour, Run] = {}
    fits = [(fit(phrase, colour), colour, at) for colour in colours for at, phrase in enumerate(phrases)]
    for merit, colour, index in sorted(fits, reverse=True):
        if merit > 0.02 and colour not in named and phrases[index] not in named.values():
            named[colour] = phrases[index]
    return named

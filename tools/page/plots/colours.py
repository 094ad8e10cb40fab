"""The colours that a chart's series are drawn in, and the names that its legend gives them."""

import cv2
import numpy as np

from tools.page.ocr.tokens import Run, Token, around, text_of
from tools.page.plots.frame import Frame

Colour = tuple[int, ...]
_ALIKE = 32  # in any one of red, green and blue
_MOST_COLOURS = 10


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


def legend(frame: Frame, colours: list[Colour], phrases: list[Run]) -> dict[Colour, Run]:
    """The phrase that has a sample of each colour just before it, or else is written in it."""

    def sample(phrase: Run, colour: Colour) -> float:
        at = around(phrase)
        middle = at._replace(top=at.y - at.height / 3, bottom=at.y + at.height / 3)
        before = frame.cut(middle._replace(left=at.left - 1.4 * at.height, right=at.left - 1))
        shares = [
            in_colour(part, colour).mean() if part.size else 0.0 for part in (before, frame.cut(middle))
        ]
        is_grey = np.ptp(colour) < 45  # as any text is
        return float(shares[0] + 0.3 * shares[1] * (not is_grey)) * (shares[1] < 0.5)

    def is_sample(word: Token) -> bool:
        """Recognition takes a sample for a letter or two."""
        pixels = frame.cut(word.rect)
        return (
            len(word.text) < 3
            and bool(pixels.size)
            and any(in_colour(pixels, c).mean() > 0.02 for c in colours)
        )

    phrases = [phrase[len(phrase) > 1 and is_sample(phrase[0]) :] for phrase in phrases]
    phrases = [phrase for phrase in phrases if len(text_of(phrase)) > 1]
    named: dict[Colour, Run] = {}
    fits = [
        (sample(phrase, colour), colour, index) for colour in colours for index, phrase in enumerate(phrases)
    ]
    for share, colour, index in sorted(fits, reverse=True):
        if share > 0.02 and colour not in named and phrases[index] not in named.values():
            named[colour] = phrases[index]
    return named

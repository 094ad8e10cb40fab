"""Single values as the page reader cuts them: printed, handwritten or in seven segments, and spoilt."""

from functools import lru_cache
from pathlib import Path
from random import Random

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from synth.filled import SPLIT_TYPEFACES
from synth.paper import Font, font
from synth.pen import Glyphs, Writer
from synth.segments import Segments
from tools.page.ocr.digits import HAND, PRINT, SEGMENTS

_LETTERS = {PRINT: "ACEFHLMNPRTUVXacdeghkmnprtuy%:()-+", HAND: "ACVPUNLRMkmc%-"}


def some_text(rng: Random, style: int) -> str:
    """Any digits at all, so that the reader does not learn which values are likely."""

    def number(fewest: int, most: int) -> str:
        return "".join(rng.choices("01234567891", k=rng.randint(fewest, most)))

    form = rng.random()
    if form < 0.25:
        return f"{number(1, 3)}.{number(1, rng.choice((1, 1, 2)))}"
    if style != SEGMENTS and form < 0.45:
        return f"{number(2, 3)}/{number(2, rng.choice((2, 3)))}"
    if style != SEGMENTS and form < 0.57:
        return number(0, 2) + "".join(rng.choices(_LETTERS[style], k=rng.randint(1, 2))) + number(0, 1)
    return number(1, 3) if form < 0.9 else number(3, 4)


def ink_of(text: str, style: int, rng: Random, digits: Glyphs | None = None) -> np.ndarray:
    if style == HAND:
        mask = Writer.at_random(rng, digits).ink_of(text, rng)
    elif style == SEGMENTS:
        mask = Segments.at_random(rng, digits).ink_of(" " * (rng.random() < 0.15) + text, rng)
    else:
        mask = Image.new("L", (70 * len(text) + 40, 100))
        ImageDraw.Draw(mask).text((20, 50), text, 255, rng.choice(_faces()), "lm")
    return np.asarray(mask.crop(mask.getbbox()))


@lru_cache(maxsize=1)
def _faces() -> list[Font]:
    """The tune split's typefaces, and those that come with matplotlib."""
    import matplotlib

    folder = Path(matplotlib.get_data_path()) / "fonts" / "ttf"
    patterns = ("STIXGeneral*", "DejaVuSansMono*", "cmr10*", "cmss10*", "cmtt10*")
    own = [
        font(name, 56, style) for name in SPLIT_TYPEFACES["tune"] for style in ("regular", "bold", "italic")
    ]
    return own * 2 + [ImageFont.truetype(file, 56) for one in patterns for file in sorted(folder.glob(one))]


def spoilt(ink: np.ndarray, rng: Random, height: int) -> np.ndarray:
    """Dark on light and `height` high: loosely cut, leaning, among scraps of rules, blurred and grainy."""
    if (weight := rng.random()) < 0.35:
        ink = (cv2.erode if weight < 0.1 else cv2.dilate)(ink, np.ones((2 + (weight > 0.25),) * 2, np.uint8))
    tall = 2 * height
    down = tall * rng.uniform(0.55, 0.95) / max(len(ink), 36)
    across, (before, after) = down * rng.uniform(0.75, 1.2), (tall * rng.uniform(0.03, 0.35) for _ in "lr")
    wide = round(ink.shape[1] * across + before + after)
    matrix = np.array([[across, rng.gauss(0, 0.07) * down, 0], [rng.gauss(0, 0.015) * down, down, 0]])
    middle = (before + ink.shape[1] * across / 2, tall * rng.gauss(0.5, 0.04))
    matrix[:, 2] = middle - matrix[:, :2] @ (ink.shape[1] / 2, len(ink) / 2)
    strip = cv2.warpAffine(ink, matrix, (wide, tall))
    if rng.random() < 0.35:
        y = round(tall * rng.choice((rng.uniform(0, 0.15), rng.uniform(0.78, 1), rng.uniform(0.78, 1))))
        line = strip[y : y + rng.randint(1, 4)]
        line[:, np.arange(wide) % rng.choice((1, 1, rng.randint(8, 14))) < 4] |= rng.randint(80, 255)
    if rng.random() < 0.12:
        x = rng.choice((rng.randint(0, 3), wide - rng.randint(2, 5)))
        strip[:, x : x + rng.randint(1, 4)] |= rng.randint(80, 255)
    small = cv2.resize(strip, (max(8, wide // 2), height), interpolation=cv2.INTER_AREA).astype(np.float32)
    small = cv2.GaussianBlur(small, (0, 0), height / 32 * rng.uniform(0.3, 1.1)) * rng.uniform(0.3, 0.75)
    grain = np.random.default_rng(rng.getrandbits(32)).standard_normal(small.shape, np.float32)
    light = np.linspace(1, rng.uniform(0.85, 1), small.shape[1])[:: rng.choice((1, -1))]
    return ((225 - small) * light + grain * rng.uniform(0, 5)).clip(0, 255).astype(np.uint8)

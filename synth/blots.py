"""Blots and scribbles over a drawn page's values."""

import math
from random import Random

from PIL import Image, ImageDraw

from synth.filled import Drawn
from tools.page.box import Box

KINDS = ("blot", "bar", "splash", "scribble", "zigzag", "loops")


def cover(image: Image.Image, box: Box, kind: str, rng: Random) -> None:
    """A splash hides only the end of the value."""
    left, top, right, bottom = map(float, box.pixels(image.size))
    draw, ink = ImageDraw.Draw(image), rng.choice(("#000", "#1b2a8a", "#333"))
    y, half = (top + bottom) / 2, 0.6 * (bottom - top)
    left, wide, pen = left - half / 3, right - left + 2 * half / 3, max(2, round(half / 6))
    if kind == "blot":
        draw.ellipse((left - half / 2, y - 1.2 * half, left + wide + half / 2, y + 1.2 * half), ink)
    elif kind == "bar":
        draw.rectangle((left, y - half, left + wide, y + half), ink)
    elif kind == "splash":
        for _ in range(7):
            centre = (right - half / 2 + rng.gauss(0, half / 4), y + rng.gauss(0, half / 4))
            draw.circle(centre, half * rng.uniform(0.5, 0.8), ink)
    elif kind == "scribble":
        draw.line([(left + rng.uniform(0, wide), y + rng.uniform(-half, half)) for _ in range(30)], ink, pen)
    elif kind == "zigzag":
        draw.line(
            [(left + wide * n / 14, y + (-1) ** n * half * rng.uniform(0.8, 1.1)) for n in range(15)],
            ink,
            pen,
        )
    else:
        turns = ((n / 200, math.cos(n / 3.5), math.sin(n / 3.5)) for n in range(200))
        draw.line([(left + wide * along + half * c / 2, y + half * s) for along, c, s in turns], ink, pen)


def blotted(page: Drawn, rng: Random) -> Drawn:
    """Covers one value of each label, and gives only those cells, with no text."""
    labels = dict.fromkeys(cell.label for cell in page.cells)
    cells = [rng.choice([cell for cell in page.cells if cell.label == label]) for label in labels]
    for cell in cells:
        cover(page.image, cell.box, rng.choice(KINDS), rng)
    return Drawn(page.image, [cell.model_copy(update={"text": ""}) for cell in cells])

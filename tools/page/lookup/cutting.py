"""Cuts regions from the original picture, and has the model look where there is no text to read."""

import re

from PIL import Image

from tools.page.box import Box
from tools.tool import Context, Result, ToolError

BRIEFLY = "Give a very brief answer."
_LONG_SIDE = 768
_MOST_ENLARGED = 4
_ACROSS = {"left": (0.0, 0.5), "right": (0.5, 1.0)}
_DOWN = {"top": (0.0, 0.5), "upper": (0.0, 0.5), "bottom": (0.5, 1.0), "lower": (0.5, 1.0)}
_DOWN |= {"header": (0.0, 0.25), "footer": (0.75, 1.0)}
_MIDDLE = {"centre", "center", "middle", "central"}
_WHOLE = {"whole", "all", "full", "entire", "everything", "image", "picture", "page", "photo"}
_FILLER = {"the", "of", "half", "corner", "side", "part", "quarter", "quadrant", "region", "area", "hand"}


def named_region(argument: str) -> Box | None:
    """The box for "top left", "centre", "bottom half" and the like."""
    words = set(re.findall(r"\w+", argument.lower().replace("_", " "))) - _FILLER
    if not words or words - {*_ACROSS, *_DOWN, *_MIDDLE, *_WHOLE}:
        return None
    rest = (0.25, 0.75) if words & _MIDDLE else (0.0, 1.0)
    left, right = next((span for word, span in _ACROSS.items() if word in words), rest)
    top, bottom = next((span for word, span in _DOWN.items() if word in words), rest)
    return Box(left, top, right, bottom)


def cut(context: Context, box: Box) -> Image.Image:
    """The region at full resolution with a little around it, enlarged, its text upright."""
    if context.image is None:
        raise ToolError("There is no image.")
    left, top, right, bottom = box.pixels(context.image.size)
    margin = min(right - left, bottom - top, 60) // 5
    width, height = context.image.size
    piece = context.image.crop(
        (
            max(0, left - margin),
            max(0, top - margin),
            min(width, right + margin),
            min(height, bottom + margin),
        )
    )
    scale = min(_LONG_SIDE / max(piece.size), _MOST_ENLARGED)
    if scale > 1:
        piece = piece.resize(
            (round(piece.width * scale), round(piece.height * scale)), Image.Resampling.LANCZOS
        )
    turn = context.read_page().turn
    return piece.rotate(turn, expand=True) if turn else piece


def is_empty(context: Context, box: Box) -> bool:
    """Whether a part of a plot holds only paper, ruled lines and words. A model would invent a reading."""
    import cv2
    import numpy as np

    from tools.page.ocr.ink import runs

    if context.image is None:
        return False
    grey = np.array(context.image.convert("L"))
    left, top, right, bottom = box.pixels(context.image.size)
    paper = int(np.median(grey[top:bottom, left:right]))
    for word in (word for line in context.read_page().lines for word in line.words if len(word.text) > 1):
        x0, y0, x1, y1 = word.box.pixels(context.image.size)
        grey[y0:y1, x0:x1] = paper
    ink = (cv2.absdiff(grey[top:bottom, left:right], paper) > 30).astype(np.uint8)
    rules = runs(ink, round(0.4 * ink.shape[1]), 1) | runs(ink, 1, round(0.4 * ink.shape[0]))
    thick = max(5, round(0.004 * max(grey.shape)))  # a bar or a band is no rule
    rules = cv2.dilate(rules & (1 - runs(rules, thick, thick)), np.ones((3, 3), np.uint8))
    return int((ink & (1 - rules)).sum()) < 6


def looked_at(context: Context, box: Box, subject: str = "", around: Box | None = None) -> Result:
    """The model's own reading of a region. `around` takes in more for it to see, such as axes."""
    picture = cut(context, around or box)
    if context.look is None:
        what = f"{subject} is not printed as legible text" if subject else "There is no legible text there"
        text = f"{what}, and no model is loaded to look at it."
        return Result(text, regions=[box], image=picture, caveat="It was not read." if subject else None)
    task = f"Read {subject} from this picture." if subject else "Say what this picture shows."
    purpose = f" It is needed to answer: {context.question}" if context.question else ""
    asked = context.question if context.terse and context.question else task + purpose
    seen = " ".join(context.look(picture, f"{asked}\n{BRIEFLY}").split())
    return Result(
        f"{subject or 'The region'}, as the model sees it: {seen or 'nothing'}",
        regions=[box],
        answers=[seen.rstrip(".")] if seen else [],
        image=picture,
        seen_by_model=True,
    )

"""Reads a picture's text and layout, once for each picture."""

import threading
import time

from cachetools import LRUCache, cached
from PIL.Image import Image

from tools.page.box import Box
from tools.page.content import Page
from tools.page.doubts import settled
from tools.page.layout.assemble import STRUCTURERS, lay_out
from tools.page.ocr.tokens import Rect
from tools.page.pixels import fingerprint
from tools.page.stages import Recognised, Stages, Unread

_MARGIN = 4  # pixels of the straightened page, where text is about 30 high


def _printed_text(image: Image) -> Recognised:
    from tools.page.ocr.recognise import recognise  # OpenCV is slow to import

    return recognise(image)


STAGES = Stages(_printed_text, STRUCTURERS)


@cached(
    LRUCache(24), lambda image, stages=STAGES: (fingerprint(image), stages), condition=threading.Condition()
)
def read_page(image: Image, stages: Stages = STAGES) -> Page:
    """Safe from any thread. A second caller with the same pixels waits for the first one's result."""
    return _read(image, stages)


def _read(image: Image, stages: Stages) -> Page:
    from tools.page.ocr.straighten import bounds

    started = time.perf_counter()
    tokens, to_picture, turn, rules = stages.recognise(image)

    def box_of(rect: Rect) -> Box:
        return Box(*(round(min(max(edge, 0.0), 1.0), 4) for edge in bounds(to_picture, rect.grown(_MARGIN))))

    page = lay_out(tokens, box_of, stages.structure, Unread([], image, to_picture, rules))
    unprinted = [(token, box_of(token.rect)) for token in tokens if token.medium != "print"]
    cells = [settled(cell, unprinted) for cell in page.cells]
    return page.model_copy(update={"cells": cells, "turn": turn, "seconds": time.perf_counter() - started})

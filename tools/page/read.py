"""Reads a picture's text and layout, once for each picture."""

import threading
import time
from collections import OrderedDict
from dataclasses import dataclass, field

from PIL.Image import Image

from tools.page.box import Box
from tools.page.content import Page
from tools.page.pixels import fingerprint
from tools.page.tokens import Rect

_PAGES_KEPT = 8
_MARGIN = 4  # pixels of the straightened page, where text is about 30 high


@dataclass
class _Entry:
    reading: threading.Lock = field(default_factory=threading.Lock)
    page: Page | None = None


_entries: OrderedDict[str, _Entry] = OrderedDict()
_entries_lock = threading.Lock()


def read_page(image: Image) -> Page:
    """Safe from any thread. A second caller with the same pixels waits for the first one's result."""
    key = fingerprint(image)
    with _entries_lock:
        entry = _entries.setdefault(key, _Entry())
        _entries.move_to_end(key)
        while len(_entries) > _PAGES_KEPT:
            _entries.popitem(last=False)
    with entry.reading:
        if entry.page is None:
            entry.page = _read(image)
        return entry.page


def forget_pages() -> None:
    """Drop the text of every page read so far."""
    with _entries_lock:
        _entries.clear()


def _read(image: Image) -> Page:
    import numpy as np

    from tools.page.layout import lay_out
    from tools.page.recognise import recognise
    from tools.page.straighten import moved

    started = time.perf_counter()
    tokens, to_picture, turn = recognise(image)

    def box_of(rect: Rect) -> Box:
        corners = [
            (x, y) for x in (rect.left - _MARGIN, rect.right + _MARGIN) for y in (rect.top, rect.bottom)
        ]
        points = moved(to_picture, np.array(corners)).clip(0, 1).round(4)
        return Box(*points.min(0).tolist(), *points.max(0).tolist())

    page = lay_out(tokens, box_of)
    return page.model_copy(update={"turn": turn, "seconds": time.perf_counter() - started})

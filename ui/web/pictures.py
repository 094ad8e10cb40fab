"""A visitor's pages as the browser gets them. Each is encoded once, and sent once."""

import secrets
from dataclasses import dataclass, field

from PIL.Image import Image

from agent.case import CasePage
from tools.page.pixels import data_url
from ui.web.casework import Casework


@dataclass(frozen=True, eq=False)
class Picture:
    original: Image
    changes: tuple[object, ...]
    url: str  # turned and masked
    id: str = field(default_factory=lambda: secrets.token_hex(8))

    def shows(self, page: CasePage) -> bool:
        return self.original is page.original and self.changes == _changes(page)


def pictures_of(work: Casework, held: dict[int, Picture]) -> dict[int, Picture]:
    """By page number. Those in `held` that are still true are kept."""
    saved = {page.page_number: page for page in work.run.pages} if work.run else {}
    pictures = {}
    for page in work.case.pages:
        old, recorded = held.get(page.number), saved.get(page.number)
        if old and old.shows(page):
            pictures[page.number] = old
        else:
            is_true = recorded and recorded.page and recorded.image_size == page.size
            url = (recorded and is_true and recorded.image) or data_url(page.picture)
            pictures[page.number] = Picture(page.original, _changes(page), url)
    return pictures


def _changes(page: CasePage) -> tuple[object, ...]:
    return page.turn or 0, page.masks

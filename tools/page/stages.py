"""The three stages of reading a page. A new kind of reading is one file with one such function."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from PIL.Image import Image

from tools.page.content import Cell, Page
from tools.page.layout.grid import Table
from tools.page.ocr.tokens import Rules, Run

if TYPE_CHECKING:
    import numpy as np


class Recognised(NamedTuple):
    tokens: Run
    to_picture: "np.ndarray"  # takes a point of the straightened page to fractions of the picture
    turn: int
    rules: Rules = Rules()


class Unread(NamedTuple):
    """What earlier structurers have left, and the pixels behind it."""

    rows: list[Run]
    image: Image | None = None
    to_picture: "np.ndarray | None" = None
    rules: Rules = Rules()

    @property
    def words(self) -> Run:
        return [word for row in self.rows for word in row]


Recogniser = Callable[[Image], Recognised]
Structurer = Callable[[Unread], Table | None]  # asked again until it finds no more; a find must use up words
Lookup = Callable[[Page, str], list[Cell]]  # the cells that a name stands for; the first to find any wins


class Stages(NamedTuple):
    recognise: Recogniser
    structure: tuple[Structurer, ...]


def by_words(find: Callable[[list[Run]], Table | None]) -> Structurer:
    """For a structurer that needs no pixels."""
    return lambda unread: find(unread.rows)

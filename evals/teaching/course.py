"""The lessons of each training step. They follow from the seed and the step's number alone."""

from collections.abc import Sequence
from pathlib import Path
from random import Random

from evals.teaching.lessons import Author, Lesson
from evals.teaching.pages.document import Document
from evals.teaching.pages.shelf import document, number_of
from tools.tool import Tool

_ABOUT_THE_PAGE = 5
_PAGES = {"sheet": 0.8, "lab": 0.065, "receipt": 0.055, "form": 0.045, "picture": 0.035}


class Course:
    def __init__(
        self, seed: int, pages: int, folder: Path, wiki_url: str, own_tools: Sequence[Tool] = ()
    ) -> None:
        self.seed, self.pages, self.folder = seed, pages, folder
        self.author = Author(wiki_url, own_tools)
        self._documents: dict[int, Document] = {}

    def lessons(self, step: int) -> list[Lesson]:
        """Several about one page, which then share its image, and one that needs no page."""
        rng = Random(f"{self.seed}-{step}")
        page = self._document(rng)
        own = 3 if self.author.own_tools else 0  # the rest keep what was learnt before
        lessons = [self.author.about_page(page, rng) for _ in range(_ABOUT_THE_PAGE - own)]
        lessons += [self.author.about_own_tool(rng.choice([page, None]), rng) for _ in range(own)]
        return [*lessons, self.author.apart_from_page(rng.choice([page, None]), rng)]

    def _document(self, rng: Random) -> Document:
        [kind] = rng.choices(list(_PAGES), list(_PAGES.values()))
        number = number_of(kind, self.pages, rng)
        if number not in self._documents:
            self._documents[number] = document(number, self.seed, self.folder)
        return self._documents[number]

"""The lessons of each training step. They follow from the seed and the step's number alone."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from random import Random

from evals.teaching.lessons import Author, Lesson
from evals.teaching.pages.shelf import document, some_number
from tools.tool import Tool

_ABOUT_THE_PAGE = 4


class Course:
    def __init__(
        self, seed: int, pages: int, folder: Path, wiki_url: str, own_tools: Sequence[Tool] = ()
    ) -> None:
        self.seed, self.pages = seed, pages
        self.author = Author(wiki_url, own_tools)
        self._document = cache(lambda number: document(number, seed, folder))

    def lessons(self, step: int) -> list[Lesson]:
        """Several about one page, which then share its image, one about articles, and one more."""
        rng = Random(f"{self.seed}-{step}")
        page = self._document(some_number(self.pages, rng))
        own = 3 if self.author.own_tools else 0  # the rest keep what was learnt before
        lessons = [self.author.about_page(page, rng) for _ in range(_ABOUT_THE_PAGE - own)]
        lessons += [self.author.about_own_tool(rng.choice([page, None]), rng) for _ in range(own)]
        lessons.append(self.author.about_articles(step, self.seed, rng))
        return [*lessons, self.author.apart_from_page(rng.choice([page, None]), rng)]

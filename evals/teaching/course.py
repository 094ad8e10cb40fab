"""The lessons of each training step. They follow from the seed and the step's number alone."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from random import Random

from evals.teaching.lessons import Author, Lesson
from evals.teaching.pages.document import Document
from evals.teaching.pages.shelf import document, pair, some_number
from evals.teaching.threads import follow_up
from tools.tool import Tool

_ABOUT_THE_PAGE = 4
_PAIRS = 0.12  # of the steps, which have two pages in place of one
_PAGES_A_PAIR = 12
_FOLLOW_UPS = {"sheet": 0.57, "chart": 0.15, "lab": 0.3, "form": 0.3, "pair": 0.25}  # of a page's lessons
_NEW_SUBJECTS = 0.25  # of the others, which follow questions that have nothing to do with them


class Course:
    def __init__(
        self, seed: int, pages: int, folder: Path, wiki_url: str, own_tools: Sequence[Tool] = ()
    ) -> None:
        self.seed, self.pages = seed, pages
        self.author = Author(wiki_url, own_tools)
        self._document = cache(lambda number: document(number, seed, folder))
        self._pair = cache(lambda number: pair(number, seed, folder))

    def lessons(self, step: int) -> list[Lesson]:
        """Several about one page, which then share its image, one about articles, and one more."""
        rng = Random(f"{self.seed}-{step}")
        if rng.random() < _PAIRS:
            page = self._pair(rng.randrange(max(self.pages // _PAGES_A_PAIR, 3)))
        else:
            page = self._document(some_number(self.pages, rng))
        own = 3 if self.author.own_tools else 0  # the rest keep what was learnt before
        lessons = [self._about(page, rng) for _ in range(_ABOUT_THE_PAGE - own)]
        lessons += [self.author.about_own_tool(rng.choice([page, None]), rng) for _ in range(own)]
        lessons.append(self.author.about_articles(step, self.seed, rng))
        lessons.append(self.author.apart_from_page(rng.choice([page, None]), rng))
        return [_after_others(lesson, lessons, rng) for lesson in lessons]

    def _about(self, page: Document, rng: Random) -> Lesson:
        follows = page.topics and rng.random() < _FOLLOW_UPS.get(
            "pair" if page.parts else page.drawing.kind, 0
        )
        return (follow_up(self.author, page, rng) if follows else None) or self.author.about_page(page, rng)


def _after_others(lesson: Lesson, lessons: Sequence[Lesson], rng: Random) -> Lesson:
    """Most second questions stand alone, and the turns before them must not lead the model astray."""
    others = [other for other in lessons if other is not lesson and other.document is lesson.document]
    if not others or rng.random() > _NEW_SUBJECTS / (2 if lesson.before else 1):
        return lesson
    other = rng.choice(others)
    return replace(lesson, before=[*other.before, other, *lesson.before])

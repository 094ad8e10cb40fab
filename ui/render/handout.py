"""A lesson as one HTML file: its deck, and a handout that shows on the screen and prints."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ui.classroom.lesson import Lesson, Question
from ui.classroom.what_if import what_ifs
from ui.render.deck import deck_of_lesson
from ui.render.pages import ShownPage
from ui.render.scene import render


@dataclass(frozen=True)
class Exercise:
    """A question, with the sheets that it needs. A sheet is printed once, where it is first needed."""

    question: Question
    sheets: dict[int, ShownPage]  # by their numbers in the case; each has its own in the handout
    new_sheets: list[ShownPage]


def export_lesson(lesson: Lesson, links: Sequence[tuple[str, str]] = ()) -> str:
    html = render(
        "handout",
        lesson=lesson,
        exercises=_exercises(lesson),
        what_ifs=what_ifs,
        deck=deck_of_lesson(lesson),
        links=links,
        parts=defaultdict(str),
        live=False,
    )
    return str(html)


def _exercises(lesson: Lesson) -> list[Exercise]:
    sheets: dict[object, ShownPage] = {}
    exercises = []
    for question in lesson.questions:
        printed = len(sheets)
        needed = {
            page.number: sheets.setdefault(
                (page.picture, page.focus), replace(page, name="sheet", number=len(sheets) + 1)
            )
            for page in map(ShownPage.of, question.run.pages)
            if page.embedded
        }
        exercises.append(Exercise(question, needed, list(sheets.values())[printed:]))
    return exercises

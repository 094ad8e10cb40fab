"""A lesson as one HTML file: its deck, and a handout that shows on the screen and prints."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from agent.run import RunPage
from ui.classroom.lesson import Lesson, Question
from ui.classroom.what_if import what_ifs
from ui.render.deck import deck_of_lesson
from ui.render.scene import render


@dataclass(frozen=True)
class Printout:
    number: int  # in the handout, from 1
    page: RunPage


@dataclass(frozen=True)
class Exercise:
    """A question, with the sheets that it needs. A sheet is printed once, where it is first needed."""

    question: Question
    sheets: list[Printout]
    new_sheets: list[Printout]


def export_lesson(lesson: Lesson, links: Sequence[tuple[str, str]] = ()) -> str:
    deck = deck_of_lesson(lesson)
    html = render(
        "handout",
        lesson=lesson,
        exercises=_exercises(lesson),
        what_ifs=what_ifs,
        deck=deck.as_json(),
        starts=deck.starts,
        links=links,
        parts=defaultdict(str),
        live=False,
    )
    return str(html)


def _exercises(lesson: Lesson) -> list[Exercise]:
    sheets: dict[object, Printout] = {}
    exercises = []
    for question in lesson.questions:
        printed = len(sheets)
        needed = [
            sheets.setdefault((page.image, page.focus), Printout(len(sheets) + 1, page))
            for page in question.run.pages
            if page.image
        ]
        exercises.append(Exercise(question, needed, list(sheets.values())[printed:]))
    return exercises

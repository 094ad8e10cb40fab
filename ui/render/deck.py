"""Several scenes for Present: a run's turns and what-ifs, or a whole lesson. deck.js plays them."""

from collections.abc import Iterator

from markupsafe import Markup

from agent.run import Run
from ui.classroom.lesson import Entry, Lesson, Question
from ui.classroom.score import contrasts, tallies
from ui.classroom.what_if import WhatIf, changes_in, what_ifs
from ui.render.scene import Scene, render, render_parts

RUN_PARTS = ("heading", "answers", "stage", "chains", "traces")

Parts = dict[str, Markup]


def needs_deck(run: Run) -> bool:
    return bool(run.earlier or run.branches)


def deck_of_run(run: Run) -> dict[str, object]:
    """It relies on the pictures that the page holds already."""
    lesson = Lesson(entries=(Entry(run=run),))
    return _packed([parts for question in lesson.questions for parts in _scenes_of(question, lesson)])


def deck_of_lesson(lesson: Lesson) -> dict[str, object]:
    scenes, starts = [{"traces": render("deck_board", board="cover", lesson=lesson)}], []
    for question in lesson.questions:
        starts.append(len(scenes))
        if question.turn == 0:  # the entry's run has every page that any of its turns has
            picture = render_parts(Scene.of(_alone(question.entry.run)), ["picture"])
        scenes += [parts | picture for parts in _scenes_of(question, lesson)]
    if lesson.has_score:
        for board in ("score", "bought") if contrasts(lesson.runs) else ("score",):
            scenes.append({"traces": render("deck_board", board=board, lesson=lesson)})
    return _packed(scenes) | {"starts": starts}


def _packed(scenes: list[Parts]) -> dict[str, object]:
    """Markup that several scenes share is held once. Every scene names every part, if only to empty it."""
    names = dict.fromkeys(name for parts in scenes for name in parts)
    places: dict[str, int] = {}
    packed = [
        {name: places.setdefault(str(parts.get(name, "")), len(places)) for name in names} for parts in scenes
    ]
    return {"markup": list(places), "scenes": packed}


def _scenes_of(question: Question, lesson: Lesson) -> Iterator[Parts]:
    """The question, and then its what-ifs. The entry's notes close the last of all its scenes."""
    place = f"Question {question.number} of {len(lesson.questions)}"
    before, after = tallies(lesson.runs[: question.number - 1]), tallies(lesson.runs[: question.number])
    shown = [WhatIf(question.run, changes_in(question.run)), *what_ifs(question.run)]
    for at, one in enumerate(shown):
        parts = render_parts(Scene.of(_alone(one.run)), RUN_PARTS)
        parts["marquee"] = render(
            "deck_marquee",
            place=f"{place}: what if" if one.changes else place,
            title=question.entry.title,
            before=after if at else before,
            after=after,
        )
        asides = render(
            "deck_asides",
            run=one.run,
            changes=one.changes,
            overruled=() if at else question.overruled,
            title=question.entry.title or "Notes",
            notes=question.entry.notes if question.ends_its_entry and at == len(shown) - 1 else "",
        )
        yield parts | {"traces": asides + parts["traces"]}


def _alone(run: Run) -> Run:
    return run.model_copy(update={"earlier": [], "branches": [], "added_since": []})

"""Several scenes for Present: a run's turns and what-ifs, or a whole lesson. deck.js plays them."""

from collections.abc import Iterator

from markupsafe import Markup

from agent.run import Run
from ui.classroom.lesson import Entry, Lesson, Question
from ui.classroom.score import Tally, contrasts, tallies
from ui.classroom.what_if import WhatIf, changes_in, what_ifs
from ui.render.scene import Scene, render, render_parts

RUN_PARTS = ("heading", "answers", "stage", "chains", "traces")
PARTS = ("picture", "marquee", *RUN_PARTS)


class Deck:
    def __init__(self) -> None:
        self.starts: dict[int, int] = {}  # each question's scene, by its number
        self._places: dict[str, int] = {}  # so that markup shared by several scenes is held once
        self._pictures: dict[object, Markup] = {}
        self._scenes: list[dict[str, int]] = []

    def add(self, parts: dict[str, Markup]) -> None:
        places = self._places
        self._scenes.append({name: places.setdefault(parts.get(name, ""), len(places)) for name in PARTS})

    def add_questions(self, lesson: Lesson) -> None:
        before = tallies([])
        for question in lesson.questions:
            after = [so_far + own for so_far, own in zip(before, tallies([question.run]), strict=True)]
            self.starts[question.number] = len(self._scenes)
            for parts in _scenes_of(question, len(lesson.questions), before, after):
                self.add(parts | {"picture": self._picture(question.entry.run)})
            before = after

    def as_json(self, pictures: bool = True) -> dict[str, object]:
        """Without `pictures`, the scenes rely on those that the page holds already."""
        left_out = set() if pictures else set(self._pictures.values())
        names = [name for name in PARTS if pictures or name != "picture"]
        return {
            "markup": ["" if markup in left_out else str(markup) for markup in self._places],
            "scenes": [{name: scene[name] for name in names} for scene in self._scenes],
        }

    def _picture(self, run: Run) -> Markup:
        """A run's latest turn has every page that its other turns have."""
        key = tuple((page.page_number, page.image) for page in run.pages)
        if key not in self._pictures:
            self._pictures[key] = render_parts(Scene.of(_alone(run)), ["picture"])["picture"]
        return self._pictures[key]


def needs_deck(run: Run) -> bool:
    return bool(run.earlier or run.branches)


def deck_of_run(run: Run) -> Deck:
    deck = Deck()
    deck.add_questions(Lesson(entries=(Entry(run=run),)))
    return deck


def deck_of_lesson(lesson: Lesson) -> Deck:
    deck = Deck()
    deck.add({"traces": render("deck_board", board="cover", lesson=lesson)})
    deck.add_questions(lesson)
    if lesson.has_score:
        for board in ("score", "bought") if contrasts(lesson.runs) else ("score",):
            deck.add({"traces": render("deck_board", board=board, lesson=lesson)})
    return deck


def _scenes_of(
    question: Question, count: int, before: list[Tally], after: list[Tally]
) -> Iterator[dict[str, Markup]]:
    """The question, and then its what-ifs. The entry's notes close the last of all its scenes."""
    place = f"Question {question.number} of {count}"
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

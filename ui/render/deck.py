"""Several scenes for Present: a run's turns and what-ifs, or a whole lesson. deck.js plays them."""

from collections.abc import Iterator, Sequence

from markupsafe import Markup

from agent.run import Run
from evals.classroom.lesson import Entry, Lesson, Question
from evals.classroom.score import contrasts, tallies
from evals.classroom.what_if import Change, changes_in, what_ifs
from ui.render.scene import Scene, render, render_parts

PARTS = ("picture", "marquee", "heading", "answers", "stage", "chains", "traces")


class Deck:
    def __init__(self) -> None:
        self.starts: dict[int, int] = {}  # each question's scene, by its number
        self._places: dict[str, int] = {}  # so that a picture shared by several scenes is held once
        self._scenes: list[dict[str, int]] = []

    def add(self, parts: dict[str, Markup]) -> None:
        places = self._places
        self._scenes.append({name: places.setdefault(parts.get(name, ""), len(places)) for name in PARTS})

    def add_questions(self, lesson: Lesson, origin: str = "") -> None:
        for question in lesson.questions:
            self.starts[question.number] = len(self._scenes)
            for parts in _scenes_of(question, lesson, origin):
                self.add(parts)

    def as_json(self) -> dict[str, object]:
        return {"markup": [str(markup) for markup in self._places], "scenes": self._scenes}


def needs_deck(run: Run) -> bool:
    return bool(run.earlier or run.branches)


def deck_of_run(run: Run, origin: str = "") -> Deck:
    deck = Deck()
    deck.add_questions(Lesson(entries=(Entry(run=run),)), origin)
    return deck


def deck_of_lesson(lesson: Lesson) -> Deck:
    deck = Deck()
    deck.add({"traces": render("deck_board", board="cover", lesson=lesson)})
    deck.add_questions(lesson)
    if lesson.has_score:
        for board in ("score", "bought") if contrasts(lesson.runs) else ("score",):
            deck.add({"traces": render("deck_board", board=board, lesson=lesson)})
    return deck


def _scenes_of(question: Question, lesson: Lesson, origin: str) -> Iterator[dict[str, Markup]]:
    """The question, and then its what-ifs. The entry's notes close the last of all its scenes."""
    runs = lesson.runs[: question.number]
    place = f"Question {question.number} of {len(lesson.questions)}"
    shown: list[tuple[Run, Sequence[Change]]] = [(question.run, changes_in(question.run))]
    shown += [(what_if.run, what_if.changes) for what_if in what_ifs(question.run)]
    for at, (run, changes) in enumerate(shown):
        alone = run.model_copy(update={"earlier": [], "branches": []})
        parts = render_parts(Scene.of(alone, origin=origin), [name for name in PARTS if name != "marquee"])
        parts["marquee"] = render(
            "deck_marquee",
            place=f"{place}: what if" if changes else place,
            title=question.entry.title,
            before=tallies(runs if at else runs[:-1]),
            after=tallies(runs),
        )
        asides = render(
            "deck_asides",
            run=run,
            earlier=run.earlier,
            changes=changes,
            overruled=() if at else question.overruled,
            title=question.entry.title or "Notes",
            notes=question.entry.notes if question.ends_its_entry and at == len(shown) - 1 else "",
        )
        yield parts | {"traces": asides + parts["traces"]}

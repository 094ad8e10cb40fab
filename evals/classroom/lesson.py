"""A lesson, and the changes that a teacher can make to it. A change gives a new lesson."""

from dataclasses import dataclass
from functools import cached_property

from pydantic import BaseModel, ConfigDict

from agent.run import Run
from agent.thread import turns_of
from evals.classroom.score import tallies
from evals.scoring.typed import mark_typed
from tools.errors import InputError
from tools.text import well_formed

MOST_ENTRIES = 40
LONGEST = {"title": 200, "introduction": 4000, "notes": 4000}  # characters
UNTITLED = "Untitled lesson"


class Entry(BaseModel):
    """One run of a lesson. The right answers and the marks are the run's own, turn by turn."""

    model_config = ConfigDict(frozen=True)

    title: str = ""
    notes: str = ""  # shown after the answers
    overruled: tuple[tuple[int, str], ...] = ()  # the turn, from 0, and the paradigm whose mark is reversed
    run: Run

    def worded(self, field: str, text: str) -> "Entry":
        return self.model_copy(update={field: checked_text(field, text)})

    def answered(self, turn: int, answer: str) -> "Entry":
        """A new right answer marks that turn and its branches afresh."""
        run = self.run.model_copy(deep=True)
        asked = _turn(run, turn)
        if " ".join(answer.split()) == (asked.expected or ""):
            return self
        for one in (asked, *asked.branches):
            mark_typed(one, answer)
        overruled = tuple(mark for mark in self.overruled if mark[0] != turn)
        return self.model_copy(update={"run": run, "overruled": overruled})

    def overruling(self, turn: int, paradigm: str) -> "Entry":
        trace = _turn(self.run, turn).traces.get(paradigm)
        if trace is None or trace.correct is None:
            raise InputError("That answer has no mark to change. Give the right answer first.")
        return self.model_copy(update={"overruled": tuple(sorted({*self.overruled} ^ {(turn, paradigm)}))})


@dataclass(frozen=True)
class Question:
    """One turn of an entry, as the room meets it."""

    number: int  # in the lesson, from 1
    entry: Entry
    turn: int
    run: Run  # whole, and with the teacher's marks
    overruled: tuple[str, ...]

    @property
    def label(self) -> str:
        return self.run.question if self.entry.run.earlier else self.entry.title or self.run.question

    @property
    def ends_its_entry(self) -> bool:
        return self.turn == len(self.entry.run.earlier)


@dataclass(frozen=True)
class Lesson:
    title: str = ""
    introduction: str = ""
    entries: tuple[Entry, ...] = ()

    def __post_init__(self) -> None:
        if len(self.entries) > MOST_ENTRIES:
            raise InputError(f"A lesson holds {MOST_ENTRIES} runs at most. Split it in two.")

    @property
    def heading(self) -> str:
        return self.title or UNTITLED

    @cached_property
    def questions(self) -> list[Question]:
        questions: list[Question] = []
        for entry in self.entries:
            for turn, run in enumerate(turns_of(entry.run)):
                marked = [name for name, trace in run.traces.items() if trace.correct is not None]
                names = tuple(name for name in marked if (turn, name) in entry.overruled)
                questions.append(Question(len(questions) + 1, entry, turn, _reversed(run, names), names))
        return questions

    @property
    def runs(self) -> list[Run]:
        return [question.run for question in self.questions]

    @property
    def has_score(self) -> bool:
        """A score needs marks, and one question is its own score."""
        return len(self.questions) > 1 and any(tally.judged for tally in tallies(self.runs))


def checked_text(field: str, text: str) -> str:
    """A title is one line. Notes and an introduction keep their paragraphs."""
    lines = [line.rstrip() for line in well_formed(text).splitlines()]
    text = " ".join(" ".join(lines).split()) if field == "title" else "\n".join(lines).strip()
    if len(text) > LONGEST[field]:
        raise InputError(f"The {field} can have {LONGEST[field]:,} characters at most, not {len(text):,}.")
    return text


def _turn(run: Run, turn: int) -> Run:
    if not 0 <= turn <= len(run.earlier):
        raise InputError("That question is no longer in the lesson.")
    return [*run.earlier, run][turn]


def _reversed(run: Run, names: tuple[str, ...]) -> Run:
    changed = {n: run.traces[n].model_copy(update={"correct": not run.traces[n].correct}) for n in names}
    return run.model_copy(update={"traces": run.traces | changed})

"""A lesson, and the changes that a teacher can make to it. A change gives a new lesson."""

from dataclasses import dataclass, replace
from functools import cached_property

from pydantic import BaseModel, ConfigDict, Field

from agent.case import Case
from agent.run import Run
from agent.thread import turns_of
from evals.scoring.typed import mark_typed
from tools.errors import InputError
from tools.page.lookup.mentions import HiddenWords
from tools.text import well_formed
from ui.classroom.score import tallies

MOST_ENTRIES = 40
LONGEST = {"title": 200, "introduction": 20_000, "notes": 20_000}  # characters
UNTITLED = "Untitled lesson"


class Entry(BaseModel):
    """One run of a lesson. The right answers and the marks are the run's own, turn by turn."""

    model_config = ConfigDict(frozen=True)

    title: str = ""
    notes: str = ""  # shown after the answers
    overruled: tuple[tuple[int, str], ...] = ()  # the turn, from 0, and the paradigm whose mark is reversed
    run: Run
    is_held: bool = Field(default=False, exclude=True)  # it shows what was masked since, so it may not leave

    def worded(self, field: str, text: str) -> "Entry":
        return self.model_copy(update={field: checked_text(field, self.run.hidden.taken_from(text))})

    def with_run(self, run: Run) -> "Entry":
        """The teacher's words stay; right answers and marks do while the question and the answer do."""
        entry = Entry(run=run).worded("title", self.title).worded("notes", self.notes)
        overruled = []
        for turn, (old, new) in enumerate(zip(turns_of(self.run), turns_of(run), strict=False)):
            if run.hidden.taken_from(old.question) == new.question and old.expected:
                entry = entry.answered(turn, old.expected)
                same = [
                    n
                    for n, trace in new.traces.items()
                    if n in old.traces and trace.answer == old.traces[n].answer
                ]
                overruled += [(turn, name) for name in same if (turn, name) in self.overruled]
        return entry.model_copy(update={"overruled": tuple(sorted(overruled))})

    def held_to(self, case: Case) -> "Entry":
        words = {field: case.hidden.taken_from(getattr(self, field)) for field in ("title", "notes")}
        return self.model_copy(update={**words, "is_held": self.is_held or case.is_bared_by(self.run)})

    def answered(self, turn: int, answer: str) -> "Entry":
        """A new right answer marks that turn and its branches afresh."""
        run, answer = self.run.model_copy(deep=True), self.run.hidden.taken_from(answer)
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

    @property
    def held(self) -> list[int]:
        """The numbers, from 1, of the runs that keep the lesson from leaving the page."""
        return [number for number, entry in enumerate(self.entries, 1) if entry.is_held]

    def entry(self, index: int) -> Entry:
        if not 0 <= index < len(self.entries):
            raise InputError("That run is no longer in the lesson.")
        return self.entries[index]

    def spliced(self, start: int, end: int, *entries: Entry) -> "Lesson":
        """With those entries in place of the ones from `start` up to `end`."""
        return replace(self, entries=(*self.entries[:start], *entries, *self.entries[end:]))._without_hidden()

    def worded(self, field: str, text: str) -> "Lesson":
        words: dict = {field: checked_text(field, text)}
        return replace(self, **words)._without_hidden()

    def held_to(self, case: Case) -> "Lesson":
        """What is masked in that case leaves the teacher's words, and a run that shows it is held back."""
        entries = tuple(entry.held_to(case) for entry in self.entries)
        lesson = replace(self, entries=entries)._without_hidden(case.hidden)
        return self if lesson == self else lesson

    def _without_hidden(self, *more: HiddenWords) -> "Lesson":
        title, introduction = self.title, self.introduction
        for hidden in {*more, *(entry.run.hidden for entry in self.entries)}:
            title, introduction = hidden.taken_from(title), hidden.taken_from(introduction)
        return replace(self, title=title, introduction=introduction)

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

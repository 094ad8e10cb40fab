"""The one undo history of a tab. Every change to its case, its thread or its lesson passes through here."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from tools.errors import InputError
from ui.classroom.lesson import Lesson
from ui.web.casework import Casework

MOST_STEPS = 100
MOST_BYTES = 512 * 2**20  # of pictures, past which the oldest steps go
FEWEST_STEPS = 3  # are kept whatever they weigh
MOST_SET_ASIDE = 3
MASKING = "the last mask"


@dataclass(frozen=True, eq=False)
class State:
    work: Casework = field(default_factory=Casework)
    lesson: Lesson = field(default_factory=Lesson)


@dataclass(frozen=True, eq=False)
class Step:
    name: str  # follows the word Undo
    state: State  # on its other side
    typing: object = None  # a field, whose keystrokes undo together


@dataclass
class History:
    now: State = field(default_factory=State)
    done: list[Step] = field(default_factory=list)  # the next to undo is last
    undone: list[Step] = field(default_factory=list)
    weight: int = 0  # about how many bytes are held

    def change(self, name: str, state: State, typing: object = None) -> None:
        if typing is None or self.undone or not self.done or self.done[-1].typing != typing:
            self.done.append(Step(name, self.now, typing))
        self.now, self.undone = state, []
        del self.done[:-MOST_STEPS]
        while True:
            self.weight = _weight([state, *(step.state for step in self.done)])
            if self.weight <= MOST_BYTES or len(self.done) <= FEWEST_STEPS:
                return
            del self.done[0]

    def undo(self) -> str:
        return self._move(self.done, self.undone, "undo")

    def redo(self) -> str:
        return self._move(self.undone, self.done, "redo")

    def end_typing(self) -> None:
        self.done[-1:] = [replace(step, typing=None) for step in self.done[-1:]]

    @property
    def set_aside(self) -> list[Casework]:
        """A short cut to earlier work that has something which is not in hand. Uploads come first.

        A case or a picture that was masked afterwards is left out: only undoing the mask shows that again.
        """
        found, seen, masked = [], self.now.work.own_parts, set[object]()
        for step in reversed(self.done):
            work = step.state.work
            sheets, parts = {work.identity, *(page.sheet for page in work.case.pages)}, work.own_parts
            if step.name == MASKING:
                masked |= sheets
            elif parts - seen and not sheets & masked:
                found.append(work)
            seen |= parts
        return sorted(found, key=lambda work: bool(work.sample))[:MOST_SET_ASIDE]

    def _move(self, source: list[Step], target: list[Step], verb: str) -> str:
        if not source:
            raise InputError(f"There is nothing to {verb}.")
        step = source.pop()
        target.append(Step(step.name, self.now))
        self.now = step.state
        self.end_typing()
        return step.name


def _weight(states: Iterable[State]) -> int:
    sizes: dict[int, int] = {}
    for state in states:
        sizes |= {id(page.original): page.size[0] * page.size[1] for page in state.work.case.pages}
        runs = filter(None, [state.work.run, *(entry.run for entry in state.lesson.entries)])
        sizes |= {id(page.image): len(page.image or "") for run in runs for page in run.pages}
    return 4 * sum(sizes.values())  # a pixel has four bytes; readings and prompts outweigh a saved picture

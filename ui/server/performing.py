"""What the model is asked to do: answer a question, or run on from an edited step."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from agent import compare
from agent.branching import branch, replay_of
from agent.comparison import Pages
from agent.events import Event
from agent.run import Run
from agent.thread import check_room_for_branch


@dataclass(frozen=True)
class Edit:
    run: Run  # a whole turn, or a whole branch
    paradigm: str
    step: int  # from 1
    thought: str | None = None
    observation: str | None = None

    def check(self) -> None:
        """Raises InputError, and needs no model."""
        replay_of(self.run, self.paradigm, self.step, self.thought, self.observation)
        check_room_for_branch(self.run)


def compare_or_branch(
    question: str,
    image: Pages,
    *,
    paradigms: Sequence[str],
    after: Run | None = None,
    edit: Edit | None = None,
    **options: Any,
) -> Iterator[Event]:
    if edit is None:
        return compare(question, image, paradigms=paradigms, after=after, **options)
    return branch(
        edit.run, edit.paradigm, edit.step, thought=edit.thought, observation=edit.observation, **options
    )

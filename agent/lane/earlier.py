"""A paradigm's own earlier turns in a thread. It never sees another paradigm's."""

from collections.abc import Sequence
from dataclasses import dataclass

from agent.run import Run, Step, Trace

NO_ANSWER = "no answer"


@dataclass(frozen=True)
class Earlier:
    question: str
    trace: Trace
    number: int = 1  # of the turn in its thread

    @property
    def answer(self) -> str:
        return self.trace.answer or NO_ANSWER

    @property
    def actions(self) -> list[Step]:
        return [step for step in self.trace.steps if step.tool not in (None, "finish")]


def own_turns(turns: Sequence[Run], paradigm: str) -> list[Earlier]:
    return [
        Earlier(turn.question, turn.traces[paradigm], number)
        for number, turn in enumerate(turns, 1)
        if paradigm in turn.traces
    ]

"""What a paradigm is."""

from collections.abc import Callable
from dataclasses import dataclass, field

from agent.lane.lane import Lane
from agent.run import Outcome


@dataclass(frozen=True)
class Ending:
    answer: str | None
    outcome: Outcome = "answered"
    detail: str = ""
    tally: dict[str, int] = field(default_factory=dict)


@dataclass(frozen=True)
class Paradigm:
    name: str
    title: str
    caption: str  # in plain words, for a room
    solve: Callable[[Lane, str], Ending]  # answers one question
    uses_tools: bool = False
    thinks: bool = True  # its steps have a thought, which a person may replace

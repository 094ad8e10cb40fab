"""Act-only: actions and observations, with no thoughts between them."""

from agent.lane import Lane
from agent.loop import run_loop
from agent.paradigm import Ending, Paradigm
from agent.task import Task


def solve(lane: Lane, question: str) -> Ending:
    return run_loop(lane, Task(question, thinks=False))


PARADIGM = Paradigm("act", "Act-only", "uses tools", solve, uses_tools=True, thinks=False)

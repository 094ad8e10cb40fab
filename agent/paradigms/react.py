"""ReAct: a thought before each action. Otherwise the same loop as Act-only."""

from agent.lane import Lane
from agent.loop import run_loop
from agent.paradigm import Ending, Paradigm
from agent.task import Task


def solve(lane: Lane, question: str) -> Ending:
    return run_loop(lane, Task(question, thinks=True))


PARADIGM = Paradigm("react", "ReAct", "thinks and uses tools", solve, uses_tools=True)

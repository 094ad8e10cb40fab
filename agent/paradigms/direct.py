"""Direct: the answer, at once."""

from agent.lane import Lane
from agent.loop import answer_once
from agent.paradigm import Ending, Paradigm
from agent.task import Task


def solve(lane: Lane, question: str) -> Ending:
    return answer_once(lane, Task(question, thinks=False))


PARADIGM = Paradigm("direct", "Direct", "answers at once", solve, thinks=False)

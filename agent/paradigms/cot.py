"""Chain of thought: reasoning first, then the answer, in one reply."""

from agent.lane import Lane
from agent.loop import answer_once
from agent.paradigm import Ending, Paradigm
from agent.task import Task


def solve(lane: Lane, question: str) -> Ending:
    return answer_once(lane, Task(question, thinks=True))


PARADIGM = Paradigm("cot", "Chain of thought", "thinks first", solve)

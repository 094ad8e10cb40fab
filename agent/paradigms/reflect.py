"""ReflAct: ReAct, but each thought says where things stand against the goal, not just what to do next."""

from agent.lane import Lane
from agent.loop import run_loop
from agent.paradigm import Ending, Paradigm
from agent.task import Task


def solve(lane: Lane, question: str) -> Ending:
    return run_loop(lane, Task(question, thinks=True, states_progress=True))


PARADIGM = Paradigm("reflect", "ReflAct", "checks its progress at each step", solve, uses_tools=True)

"""ReflAct: ReAct, but each thought says where things stand against the goal, not just what to do next."""

from agent.lane import Lane
from agent.loop import run_loop
from agent.paradigm import Ending, Paradigm
from agent.task import Task

RULE = "restate the goal, then say where things stand against it: what is settled and what is still missing"
OPENING = "Where I stand against the goal: "


def solve(lane: Lane, question: str) -> Ending:
    return run_loop(lane, Task(question, thinks=True, thought_rule=RULE, thought_opening=OPENING))


PARADIGM = Paradigm("reflect", "ReflAct", "checks its progress at each step", solve, uses_tools=True)

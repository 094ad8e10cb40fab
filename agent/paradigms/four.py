"""The four paradigms are a 2×2: with a thought or without, with tools or without."""

from agent.lane import Lane
from agent.loop import run_loop
from agent.paradigm import Ending, Paradigm, answer_once
from agent.task import Task


def direct(lane: Lane, question: str) -> Ending:
    return answer_once(lane, Task(question, thinks=False))


def chain_of_thought(lane: Lane, question: str) -> Ending:
    return answer_once(lane, Task(question, thinks=True))


def act_only(lane: Lane, question: str) -> Ending:
    return run_loop(lane, Task(question, thinks=False))


def react(lane: Lane, question: str) -> Ending:
    return run_loop(lane, Task(question, thinks=True))


DIRECT = Paradigm("direct", "Direct", "answers at once", direct, thinks=False)
COT = Paradigm("cot", "Chain of thought", "thinks first", chain_of_thought)
ACT = Paradigm("act", "Act-only", "uses tools", act_only, uses_tools=True, thinks=False)
REACT = Paradigm("react", "ReAct", "thinks and uses tools", react, uses_tools=True)

"""What a paradigm is, and its parts other than the loop: a single reply, and a fresh attempt."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from agent.lane import Lane
from agent.run import Outcome, Step
from agent.task import Task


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


def answer_once(lane: Lane, task: Task) -> Ending:
    """The single call behind Direct and chain of thought."""
    reply = lane.ask(lane.protocol.only_step(lane.given, task))
    reasoning, answer = lane.protocol.read_answer(reply)
    if task.thinks and lane.cut_mark and not re.search(r"\banswer\b", reply, re.IGNORECASE):
        reasoning, answer = f"{reasoning} {answer}".strip(), ""  # it never got as far as an answer
    if answer:
        step = Step(thought=reasoning, tool="finish", argument=answer + lane.cut_mark)
    else:
        step = Step(thought=reasoning, observation=f"The reply held no answer.{lane.cut_mark}", error=True)
    step = lane.record(step)
    return Ending(step.argument) if step.tool == "finish" else Ending(None, "format_error", step.observation)


Method = Callable[[Lane, Task], Ending]  # `answer_once` or `run_loop`


def attempt(lane: Lane, title: str, method: Method, task: Task) -> Ending:
    """A fresh start under its own heading: the tools remember nothing of earlier attempts."""
    lane.open_section(title)
    lane.given.context.memory.clear()
    return method(lane, task)

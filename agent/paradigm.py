"""What a paradigm is, and its parts other than the loop: a single reply, and a fresh attempt."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from agent.lane import Lane
from agent.run import Outcome, Step
from agent.task import Task
from agent.text.plain_text import neutralise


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
        return _cut_short(lane, task, lane.record(Step(thought=f"{reasoning} {answer}".strip())).thought)
    step = lane.record(_last_step(lane, reasoning, answer))
    return Ending(step.argument) if step.tool == "finish" else Ending(None, "format_error", step.observation)


def _cut_short(lane: Lane, task: Task, reasoning: str) -> Ending:
    """A thought that never got as far as an answer has the same last chance as a loop that is stuck."""
    asked = replace(task, thinks=False, advice=f"Your reasoning so far: {neutralise(reasoning)}", so_far="")
    step = _last_step(lane, *lane.protocol.read_answer(lane.ask(lane.protocol.only_step(lane.given, asked))))
    step.note = "Its thought reached the token limit, so it was asked for its best answer."
    step = lane.record(step)
    return Ending(step.argument if step.tool == "finish" else None, "format_error", step.note)


def _last_step(lane: Lane, reasoning: str, answer: str) -> Step:
    if answer:
        return Step(thought=reasoning, tool="finish", argument=answer + lane.cut_mark)
    return Step(thought=reasoning, observation=f"The reply held no answer.{lane.cut_mark}", error=True)


Method = Callable[[Lane, Task], Ending]  # `answer_once` or `run_loop`


def attempt(lane: Lane, title: str, method: Method, task: Task) -> Ending:
    """A fresh start under its own heading: the tools remember nothing of earlier attempts."""
    lane.open_section(title)
    lane.given.context.memory.clear()
    return method(lane, task)

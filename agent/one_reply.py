"""The single call behind Direct and chain of thought."""

import re

from agent.lane.lane import Lane
from agent.paradigm import Ending
from agent.run import Step
from agent.task import Task


def answer_once(lane: Lane, task: Task) -> Ending:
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

"""The loop behind Act-only and ReAct, and the single call behind Direct and chain of thought."""

import re
from dataclasses import replace
from typing import Any

from agent.backends.protocol import Request
from agent.lane import CUT_MARK, Lane
from agent.paradigm import Ending
from agent.protocols import protocol_of
from agent.run import Outcome, Step
from agent.task import Task

MALFORMED_IN_A_ROW = 3
WHY_STOPPED = {
    "step_limit": "It reached the step limit",
    "repeated": "It repeated itself",
    "format_error": f"{MALFORMED_IN_A_ROW} steps in a row could not be read",
}


def run_loop(lane: Lane, task: Task) -> Ending:
    """Let the model act and observe until it finishes, goes round in circles, or runs out of steps."""
    steps: list[Step] = []
    while len(steps) < lane.settings.max_steps:
        step = propose(lane, task, steps)
        if step.tool == "finish":
            return Ending(lane.record(step).argument)
        if step.tool is not None:
            lane.use(step)
        steps.append(lane.record(step))
        if [step.tool for step in steps[-MALFORMED_IN_A_ROW:]] == [None] * MALFORMED_IN_A_ROW:
            return best_answer(lane, task, steps, "format_error")
        if is_circling(steps):
            return best_answer(lane, task, steps, "repeated")
    return best_answer(lane, task, steps, "step_limit")


def propose(lane: Lane, task: Task, steps: list[Step], *, must_finish: bool = False) -> Step:
    """Ask the model for its next step. A malformed one comes back with the reason as its observation."""
    if kept := lane.kept():
        return kept
    protocol, task = protocol_of(lane), replace(task, thought=lane.given_thought)
    request = protocol.next_step(lane, task, steps, must_finish)
    parsed = protocol.read_step(lane.ask(request), lane.tools)
    step = _step(task, parsed.thought)
    step.tool, step.argument = parsed.tool, parsed.argument
    if step.tool is None:
        step.observation, step.error = parsed.problem, True
    elif step.tool == "finish" and lane.cut_off:
        step.argument += CUT_MARK
    return step


def is_circling(steps: list[Step]) -> bool:
    """A-A or A-B-A-B. The observation counts too: a second `lookup` that finds more is progress."""
    moves = [(s.tool, s.argument.casefold().split(), s.observation) for s in steps if s.tool]
    return any(len(moves) >= 2 * n and moves[-n:] == moves[-2 * n : -n] for n in (1, 2))


def best_answer(lane: Lane, task: Task, steps: list[Step], outcome: Outcome) -> Ending:
    step = propose(lane, task, steps, must_finish=True)
    step.note = f"{WHY_STOPPED[outcome]}, so it was asked for its best answer."
    lane.record(step)
    return Ending(step.argument if step.tool == "finish" else None, outcome, step.note)


def answer_once(lane: Lane, task: Task) -> Ending:
    """One reply and no tools."""
    if kept := lane.kept():
        lane.record(kept)
        return (
            Ending(kept.argument) if kept.tool == "finish" else Ending(None, "format_error", kept.observation)
        )
    protocol, task = protocol_of(lane), replace(task, thought=lane.given_thought)
    request = protocol.only_step(lane, task)
    reply = lane.ask(request)
    reasoning, answer = protocol.read_answer(reply)
    if task.thinks and lane.cut_off and not re.search(r"\banswer\b", reply, re.IGNORECASE):
        reasoning, answer = f"{reasoning} {answer}".strip(), ""  # it never got as far as an answer
    if not answer:
        problem = "The reply held no answer." + (CUT_MARK if lane.cut_off else "")
        lane.record(_step(task, reasoning, observation=problem, error=True))
        return Ending(None, "format_error", problem)
    if lane.cut_off:
        answer += CUT_MARK
    lane.record(_step(task, reasoning, tool="finish", argument=answer))
    return Ending(answer)


def remark(lane: Lane, request: Request, **fields: Any) -> str:
    """Have the model write something that is neither action nor answer: a plan, a reflection."""
    step = lane.kept() or Step(thought=lane.ask(request).strip().removeprefix("Thought:").strip(), **fields)
    return lane.record(step).thought


def _step(task: Task, thought: str, **fields: Any) -> Step:
    return Step(thought=task.thought or thought, edited="thought" if task.thought else None, **fields)

"""The loop behind Act-only and ReAct: the model proposes a step, a tool answers, and so on to `finish`."""

from agent.lane import Lane
from agent.paradigm import Ending
from agent.run import Outcome, Step
from agent.task import Task

WHY_STOPPED = {
    "step_limit": "It reached the step limit",
    "repeated": "It repeated itself",
    "format_error": "3 steps in a row could not be read",
}


def run_loop(lane: Lane, task: Task) -> Ending:
    steps: list[Step] = []
    while len(steps) < lane.given.max_steps:
        step = lane.propose(task, steps)  # Thought and Action: the model writes them
        step = lane.take(step)  # Observation: the tool writes it
        if step.tool == "finish":
            return Ending(step.argument)
        steps.append(step)
        if [step.tool for step in steps[-3:]] == [None] * 3:
            return best_answer(lane, task, steps, "format_error")
        if is_circling(steps):
            return best_answer(lane, task, steps, "repeated")
    return best_answer(lane, task, steps, "step_limit")


def is_circling(steps: list[Step]) -> bool:
    """A-A or A-B-A-B. The observation counts too: a second `lookup` that finds more is progress."""
    moves = [(s.tool, s.argument.casefold().split(), s.observation) for s in steps if s.tool]
    return any(len(moves) >= 2 * n and moves[-n:] == moves[-2 * n : -n] for n in (1, 2))


def best_answer(lane: Lane, task: Task, steps: list[Step], outcome: Outcome) -> Ending:
    step = lane.propose(task, steps, must_finish=True)
    step.note = f"{WHY_STOPPED[outcome]}, so it was asked for its best answer."
    step = lane.record(step)
    return Ending(step.argument if step.tool == "finish" else None, outcome, step.note)

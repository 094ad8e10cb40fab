"""What the challengers that answer more than once have in common."""

from collections.abc import Callable

from agent.lane import Lane
from agent.paradigm import Ending
from agent.task import Task

Method = Callable[[Lane, Task], Ending]  # `answer_once` or `run_loop`


def open_section(lane: Lane, title: str) -> None:
    """Head the next step, keeping any heading that already waits for it."""
    lane.heading = " · ".join(filter(None, [lane.heading, title]))


def attempt(lane: Lane, title: str, method: Method, task: Task) -> Ending:
    """A fresh start under its own heading: the tools remember nothing of earlier attempts."""
    open_section(lane, title)
    lane.context.memory.clear()
    return method(lane, task)

"""What the challengers that answer more than once have in common."""

from collections.abc import Callable

from agent.lane.lane import Lane
from agent.paradigm import Ending
from agent.task import Task

Method = Callable[[Lane, Task], Ending]  # `answer_once` or `run_loop`


def attempt(lane: Lane, title: str, method: Method, task: Task) -> Ending:
    """A fresh start under its own heading: the tools remember nothing of earlier attempts."""
    lane.open_section(title)
    lane.given.context.memory.clear()
    return method(lane, task)

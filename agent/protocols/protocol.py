"""What a protocol is: one way of asking the model for its steps."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from agent.backends.protocol import Request
from agent.lane import Lane, Mode
from agent.lane.look import PLAIN_LOOK, Look
from agent.parser import Parsed, parse_answer, parse_step
from agent.run import Step, Trace
from agent.task import Task
from tools.tool import Tool


@dataclass(frozen=True)
class Protocol:
    name: Mode
    only_step: Callable[[Lane, Task], Request]  # the one reply of a paradigm without tools
    next_step: Callable[[Lane, Task, list[Step], bool], Request]  # after these steps; must it finish?
    plan: Callable[[Lane, str, list[Step]], Request]  # a whole plan, after the steps of one that failed
    critique: Callable[[Lane, str, Trace, str], Request]  # of a failed attempt with these faults
    second_attempt: Callable[[str, str], str]  # its advice, from those faults and the critique
    read_step: Callable[[str, Mapping[str, Tool]], Parsed] = parse_step
    read_answer: Callable[[str], tuple[str, str]] = parse_answer
    look: Look = PLAIN_LOOK
    # Why the model could not use these tools of one's own, or nothing if it can.
    unusable: Callable[[list[str], tuple[str, ...]], str] = lambda names, taught: ""
    every_tool: bool = False  # a tool that cannot work stays on offer, and refuses
    brief: bool = False  # these two go to the tools' Context
    terse: bool = False

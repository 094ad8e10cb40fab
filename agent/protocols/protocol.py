"""What a protocol is: one way of asking the model for its steps."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from agent.backends.protocol import ModelInfo
from agent.lane import Lane, Mode
from agent.lane.look import PLAIN_LOOK, Look
from agent.parser import Parsed, parse_answer, parse_step
from agent.run import Step
from agent.task import Task, Turn
from tools.tool import Tool


@dataclass(frozen=True)
class Protocol:
    name: Mode
    only_step: Callable[[Lane, Task], Turn]  # the one reply of a paradigm without tools
    next_step: Callable[[Lane, Task, list[Step], bool], Turn]  # after these steps; must it finish?
    plan: Callable[[Lane, str, list[Step]], Turn]  # a whole plan, after the steps of one that failed
    reflection: Callable[[Lane, str], Turn]  # on this account of a failed attempt
    read_step: Callable[[str, Mapping[str, Tool]], Parsed] = parse_step
    read_answer: Callable[[str], tuple[str, str]] = parse_answer
    split: Callable[[str], list[str]] = lambda question: [question]
    look: Look = PLAIN_LOOK
    # Why the model could not use these tools of one's own, or nothing if it can.
    unusable: Callable[[list[str], tuple[str, ...]], str] = lambda names, taught: ""
    # The protocol that stands in, for a paradigm with a form of reply of its own.
    for_other_forms: Callable[[ModelInfo], Mode | None] = lambda info: None
    needs_grammar: bool = False
    every_tool: bool = False  # a tool that cannot work stays on offer, and refuses
    brief: bool = False  # these two go to the tools' Context
    terse: bool = False

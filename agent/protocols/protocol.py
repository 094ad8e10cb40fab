"""What a protocol is: one way of asking the model for its steps, and of reading them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from PIL.Image import Image

from agent.backends.protocol import ModelInfo, Request
from agent.parser import Parsed, parse_answer, parse_step
from agent.run import Step, Trace
from agent.settings import ProtocolName
from agent.task import Given, Task
from tools.tool import Tool

LOOK_TOKENS = 120


@dataclass(frozen=True)
class Protocol:
    name: ProtocolName
    only_step: Callable[[Given, Task], Request]  # the one reply of a paradigm without tools
    next_step: Callable[[Given, Task, list[Step], bool], Request]  # after these steps; must it finish?
    plan: Callable[[Given, str, list[Step]], Request]  # a whole plan, after the steps of one that failed
    critique: Callable[[Given, str, Trace, str], Request]  # of a failed attempt with these faults
    look: Callable[[ModelInfo, Image, str], Request]  # a tool's question about a picture
    read_step: Callable[[str, Mapping[str, Tool]], Parsed] = parse_step
    read_answer: Callable[[str], tuple[str, str]] = parse_answer
    terse: bool = False  # the tools are as an adapter learnt them: all on offer, and short in their results

"""Taught steps: an adapter has learnt the four forms, so the prompt is short and the grammar is form only."""

import re
from collections.abc import Collection, Mapping, Sequence

from PIL.Image import Image

from agent.backends.protocol import Request
from agent.lane import Lane
from agent.lane.look import LOOK_TOKENS, Look
from agent.parser import Parsed, parse_answer, parse_step
from agent.prompts.taught import conversation
from agent.protocols import guided
from agent.protocols.grammar import literal, one_of
from agent.protocols.protocol import Protocol
from agent.run import Step
from agent.task import Task, Turn
from agent.text.plain_text import neutralise, without_calls
from tools.tool import Tool
from tools.toolbox import NAMES

MAX_TOKENS = 400  # for each reply, whatever the paradigm
_LINE = r"[^ \n][^\n]*"
_PIECE = r"([^\[\]\n]|\[[^\[\]\n]*\])"  # of an argument: a character, or one pair of inner brackets
_STEP = re.compile(rf"(?:Thought: (.*)\n)?Action: (\w+)\[({_PIECE}*)\]")
_ANSWER = re.compile(r"(?:Thought: (.*)\n)?Answer: (.*)")


def grammar(*, thinks: bool, tools: Collection[str] | None, thought: str = "", so_far: str = "") -> str:
    """The form of one reply. `tools` is None for an answer without tools, and empty if it must finish."""
    ending = f"Answer: {_LINE}"
    if tools is not None:
        calls = [rf"{one_of(tools)}\[{_PIECE}*\]"] if tools else []
        ending = "Action: (" + "|".join([*calls, rf"finish\[{_PIECE}+\]"]) + ")"
    line = f"{literal(so_far)}( {_LINE})?" if so_far else _LINE
    return rf" Thought: {literal(thought) or line}\n{ending}" if thinks else f" {ending}"


def only_step(lane: Lane, task: Task) -> Turn:
    return _turn(lane, task, None, ())


def next_step(lane: Lane, task: Task, steps: list[Step], must_finish: bool) -> Turn:
    return _turn(lane, task, () if must_finish else lane.tools, steps)


def _turn(lane: Lane, task: Task, tools: Collection[str] | None, steps: Sequence[Step]) -> Turn:
    own = [name for name in lane.tools if name not in NAMES]  # the prompt itself sees to the built-in ones
    messages = conversation(
        without_calls(task.question, own),
        lane.page() if lane.images else None,
        lane.images,
        thinks=task.thinks,
        acts=tools is not None,
        steps=[
            step.model_copy(update={"observation": without_calls(step.observation, own)}) for step in steps
        ],
        advice="" if task.so_far and lane.backend.info.takes_grammar else without_calls(task.advice, own),
        turns=lane.turns,
    )
    request = Request(tuple(messages), MAX_TOKENS, temperature=task.temperature, seed=task.seed)
    form = grammar(
        thinks=task.thinks, tools=tools, thought=neutralise(task.thought), so_far=neutralise(task.so_far)
    )
    return Turn(task.held(request, form if lane.backend.info.takes_grammar else None))


def read_step(reply: str, tools: Mapping[str, Tool]) -> Parsed:
    """The taught form is read to the letter. Only a reply that breaks it needs the lenient parser."""
    step = _STEP.fullmatch(reply.strip())
    if step and (step[2] in tools or (step[2] == "finish" and step[3].strip())):
        return Parsed((step[1] or "").strip(), step[2], step[3].strip())
    return parse_step(reply, tools)


def read_answer(reply: str) -> tuple[str, str]:
    answer = _ANSWER.fullmatch(reply.strip())
    return ((answer[1] or "").strip(), answer[2].strip()) if answer else parse_answer(reply)


def _look(image: Image, prompt: str, takes_grammar: bool) -> Request:
    messages = conversation(prompt, None, (image,), thinks=False, acts=False)
    form = grammar(thinks=False, tools=None) if takes_grammar else None
    return Request(tuple(messages), LOOK_TOKENS, grammar=form)


def unusable(names: list[str], taught: tuple[str, ...]) -> str:
    unlearnt = ", ".join(name for name in names if name not in taught)
    return unlearnt and (
        f"The model has not learnt to use {unlearnt}. "
        "Teach it with `fourlens teach --tools FILE.py --out DIR`, and then pass --adapter DIR."
    )


PROTOCOL = Protocol(
    "taught",
    only_step,
    next_step,
    guided.PROTOCOL.plan,  # no lesson holds a plan or a reflection
    guided.PROTOCOL.reflection,
    read_step,
    read_answer,
    look=Look(_look, lambda reply: reply.strip().removeprefix("Answer:").strip()),
    unusable=unusable,
    for_other_forms=lambda info: "guided" if info.takes_grammar else "free",
    every_tool=True,
    brief=True,
    terse=True,
)

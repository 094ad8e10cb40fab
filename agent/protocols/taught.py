"""Taught steps: an adapter has learnt the four forms, so the prompt is short and the grammar is form only."""

import re
from collections.abc import Collection, Mapping, Sequence

from PIL.Image import Image

from agent.backends.protocol import Request
from agent.lane import Lane
from agent.lane.look import LOOK_TOKENS, Look
from agent.parser import Parsed, parse_answer, parse_step
from agent.prompts.taught import Form, account, conversation, hint, tried
from agent.protocols.grammar import PIECE, THOUGHT, plan_form, reply_form
from agent.protocols.protocol import Protocol
from agent.run import Step, Trace
from agent.task import Task
from agent.text.plain_text import neutralise, without_calls
from tools.tool import Tool
from tools.toolbox import NAMES

MAX_TOKENS = 400  # for each reply, whatever the paradigm
_STEP = re.compile(rf"(?:Thought: (.*)\n)?(?:Action: )?(\w+)\[({PIECE}*)\]")
_ANSWER = re.compile(r"(?:Thought: (.*)\n)?Answer: (.*)")


def only_step(lane: Lane, task: Task) -> Request:
    return _request(lane, task, _reply_form(task, None), acts=False)


def next_step(lane: Lane, task: Task, steps: list[Step], must_finish: bool) -> Request:
    grammar = _reply_form(task, () if must_finish else lane.tools)
    return _request(lane, task, grammar, steps, form="Reflect" if task.states_progress else None)


def plan(lane: Lane, question: str, steps: list[Step]) -> Request:
    task = Task(question, thinks=False, advice=tried(steps[-1:]) if steps else "")
    return _request(lane, task, plan_form(lane.tools, lane.settings.max_steps), form="Plan")


def critique(lane: Lane, question: str, attempt: Trace, faults: str) -> Request:
    task = Task(question, thinks=True, advice=account(attempt.steps, attempt.answer))
    return _request(lane, task, THOUGHT, form="Critique")


def _reply_form(task: Task, tools: Collection[str] | None) -> str:
    return reply_form(
        thinks=task.thinks, tools=tools, thought=neutralise(task.thought), so_far=neutralise(task.so_far)
    )


def _request(
    lane: Lane,
    task: Task,
    grammar: str,
    steps: Sequence[Step] = (),
    *,
    acts: bool = True,
    form: Form | None = None,
) -> Request:
    own = [name for name in lane.tools if name not in NAMES]  # the prompt itself sees to the built-in ones
    held = lane.backend.info.takes_grammar
    advice = task.advice if form else without_calls(task.advice, own)
    messages = conversation(
        without_calls(task.question, own),
        lane.page() if lane.images else None,
        lane.images,
        thinks=task.thinks,
        acts=acts,
        steps=[
            step.model_copy(update={"observation": without_calls(step.observation, own)}) for step in steps
        ],
        advice="" if task.so_far and held else advice,
        turns=lane.turns,
        form=form,
    )
    request = Request(tuple(messages), MAX_TOKENS, temperature=task.temperature, seed=task.seed)
    return task.held(request, grammar if held else None)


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
    form = reply_form(thinks=False, tools=None) if takes_grammar else None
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
    plan,
    critique,
    lambda faults, critique: hint(critique),
    read_step,
    read_answer,
    look=Look(_look, lambda reply: reply.strip().removeprefix("Answer:").strip()),
    unusable=unusable,
    every_tool=True,
    brief=True,
    terse=True,
)

"""Taught steps: an adapter has learnt the forms, so the prompt is short and the grammar is form only."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from PIL.Image import Image

from agent.backends.protocol import ModelInfo, Request
from agent.parser import Parsed, parse_answer, parse_step
from agent.prompts.taught import Form, account, conversation, tried
from agent.protocols.grammar import PIECE, THOUGHT, plan_form, reply_form
from agent.protocols.protocol import LOOK_TOKENS, Protocol
from agent.run import Step, Trace
from agent.task import Given, Task
from agent.text.plain_text import neutralise, without_calls
from tools.tool import Tool
from tools.toolbox import NAMES

MAX_TOKENS = 400  # for each reply, whatever the paradigm
_STEP = re.compile(rf"(?:Thought: (.*)\n)?(?:Action: )?(\w+)\[({PIECE}*)\]")
_ANSWER = re.compile(r"(?:Thought: (.*)\n)?Answer: (.*)")


def only_step(given: Given, task: Task) -> Request:
    grammar = reply_form(thinks=task.thinks, tools=None, so_far=neutralise(task.so_far))
    return _request(given, task, grammar, acts=False)


def next_step(given: Given, task: Task, steps: list[Step], must_finish: bool) -> Request:
    grammar = reply_form(thinks=task.thinks, tools=() if must_finish else given.tools)
    return _request(given, task, grammar, steps, form="Reflect" if task.states_progress else None)


def plan(given: Given, question: str, steps: list[Step]) -> Request:
    task = Task(question, thinks=False, advice=tried(steps[-1:]) if steps else "")
    return _request(given, task, plan_form(given.tools, given.max_steps), form="Plan")


def critique(given: Given, question: str, attempt: Trace, faults: str) -> Request:
    task = Task(question, thinks=True, advice=account(attempt.steps, attempt.answer))
    return _request(given, task, THOUGHT, form="Critique")


def _request(
    given: Given,
    task: Task,
    grammar: str,
    steps: Sequence[Step] = (),
    *,
    acts: bool = True,
    form: Form | None = None,
) -> Request:
    own = [name for name in given.tools if name not in NAMES]  # the prompt itself sees to the built-in ones
    held = given.model.takes_grammar
    advice = task.advice if form else without_calls(task.advice, own)
    messages = conversation(
        without_calls(task.question, own),
        given.context.read_page() if given.images else None,
        given.images,
        thinks=task.thinks,
        acts=acts,
        steps=[
            step.model_copy(update={"observation": without_calls(step.observation, own)}) for step in steps
        ],
        advice="" if task.so_far and held else advice,
        turns=given.turns,
        form=form,
    )
    request = Request(tuple(messages), MAX_TOKENS, temperature=task.temperature, seed=task.seed)
    return replace(request, grammar=grammar) if held else request


def read_step(reply: str, tools: Mapping[str, Tool]) -> Parsed:
    """The taught form is read to the letter. Only a reply that breaks it needs the lenient parser."""
    step = _STEP.fullmatch(reply.strip())
    if step and (step[2] in tools or (step[2] == "finish" and step[3].strip())):
        return Parsed((step[1] or "").strip(), step[2], step[3].strip())
    return parse_step(reply, tools)


def read_answer(reply: str) -> tuple[str, str]:
    answer = _ANSWER.fullmatch(reply.strip())
    return ((answer[1] or "").strip(), answer[2].strip()) if answer else parse_answer(reply)


def look(model: ModelInfo, image: Image, prompt: str) -> Request:
    messages = conversation(prompt, None, (image,), thinks=False, acts=False)
    grammar = reply_form(thinks=False, tools=None) if model.takes_grammar else None
    return Request(tuple(messages), LOOK_TOKENS, grammar=grammar)


def unusable(names: list[str], taught: tuple[str, ...]) -> str:
    """What to say if some of these tools of one's own were not taught."""
    unlearnt = ", ".join(name for name in names if name not in taught)
    return unlearnt and (
        f"The model has not learnt to use {unlearnt}. "
        "Teach it with `fourlens teach --tools FILE.py --out DIR`, and then pass --adapter DIR."
    )


PROTOCOL = Protocol("taught", only_step, next_step, plan, critique, look, read_step, read_answer, terse=True)

"""Free text: the prompt explains the tools, and the parser reads whatever form comes back."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from PIL.Image import Image

from agent.backends.protocol import Message, Request
from agent.lane import Lane
from agent.parser import action_is_complete
from agent.parser.steps import is_past_drafts
from agent.prompts import free as prompts
from agent.prompts import plans
from agent.protocols.grammar import THOUGHT, literal, plan_form, reply_form
from agent.protocols.protocol import Protocol
from agent.run import Step, Trace
from agent.task import Task
from agent.text.plain_text import neutralise

MAX_TOKENS = 900  # for each reply, whatever the paradigm
THINKING_TOKENS = 4096  # when the model's own reasoning channel is on
_ALWAYS_THINKS = re.compile(r"(?i)think|reason|\b(?:r1|q[wv]q)\b")  # in a model's name


def only_step(lane: Lane, task: Task) -> Request:
    return request_for(lane, task, [only_message(lane, task)], "Answer")


def only_message(lane: Lane, task: Task) -> Message:
    how = prompts.STEP_BY_STEP if task.thinks else prompts.AT_ONCE
    text = prompts.paragraphs(
        prompts.CARE, prompts.unseen(lane, prompts.UNSEEN), how, prompts.question_of(lane, task)
    )
    return Message("user", text, lane.images)


def next_step(lane: Lane, task: Task, steps: list[Step], must_finish: bool) -> Request:
    history = [message for step in steps for message in exchange(lane, step)]
    example = [message for step in example_steps(lane, task) for message in exchange(lane, step)]
    messages = conversation(lane, task, prompts.text_rules(lane, task), history, must_finish, example[:-1])
    return request_for(lane, task, messages, "Action", tools_left=not must_finish)


def example_steps(lane: Lane, task: Task) -> list[Step]:
    """A text-only model gets the example as turns of its own: without them, a small one never finishes.
    For a model that sees, every paradigm's prompt opens with the image, so that it is read only once."""
    if lane.backend.info.sees_images:
        return []
    steps = []
    for thought, action, observation in prompts.worked_example(lane)[1]:
        tool, _, argument = action.removesuffix("]").partition("[")
        thought = thought if task.thinks else ""
        steps.append(Step(thought=thought, tool=tool, argument=argument, observation=observation or argument))
    return steps


def conversation(
    lane: Lane,
    task: Task,
    rules: str,
    history: list[Message],
    must_finish: bool,
    example: Sequence[Message] = (),
) -> list[Message]:
    opening = prompts.paragraphs(prompts.CARE, rules, prompts.box_rule(lane))
    question = prompts.paragraphs(
        prompts.unseen(lane, prompts.ONLY_TOOLS_SEE), prompts.question_of(lane, task)
    )
    messages = []
    if example:
        messages = [Message("user", prompts.paragraphs(opening, prompts.worked_example(lane)[0])), *example]
        opening = prompts.EXAMPLE_OVER
    messages += [Message("user", prompts.paragraphs(opening, question), lane.images), *history]
    if must_finish:
        last = messages.pop() if messages[-1].role == "user" else Message("user", "")
        messages.append(Message("user", prompts.paragraphs(last.text, prompts.BEST_ANSWER), last.images))
    return messages


def request_for(
    lane: Lane, task: Task, messages: list[Message], label: str, *, tools_left: bool = True, **more: Any
) -> Request:
    """`label` opens what follows a thought."""
    complete = partial(action_is_complete, tools=lane.tools) if label == "Action" else None
    request = Request(tuple(messages), MAX_TOKENS, complete, temperature=task.temperature, seed=task.seed)
    request = replace(request, **more)
    if complete and (info := lane.backend.info).backend == "server":
        thinking = request.thinking or bool(_ALWAYS_THINKS.search(info.model))
        request = replace(
            request, stop_when=lambda text: is_past_drafts(text, thinking=thinking) and complete(text)
        )
    if _needs_form(lane):
        tools = None if label == "Answer" else lane.tools if tools_left else ()
        return task.held(
            request, reply_form(thinks=task.thinks, tools=tools, thought=neutralise(task.thought))
        )
    # A native call is made of special tokens, which no grammar of text allows.
    forces = task.thought and lane.backend.info.takes_grammar and not request.tools
    grammar = rf" ?Thought: {literal(neutralise(task.thought))}\n{label}: (.|\n)+"
    return task.held(request, grammar if forces else None)


def exchange(lane: Lane, step: Step) -> list[Message]:
    if step.tool:
        said = prompts.written(neutralise(step.thought), f"{step.tool}[{neutralise(step.argument)}]")
    else:
        said = neutralise(step.calls[0].reply if step.calls else step.thought).strip() or "(nothing)"
    observation = f"Observation: {neutralise(step.observation, lane.tools)}"
    return [Message("assistant", said), Message("user", observation, crop_of(lane, step))]


def crop_of(lane: Lane, step: Step) -> tuple[Image, ...]:
    return (lane.crops[id(step)],) if id(step) in lane.crops else ()


def plan(lane: Lane, question: str, steps: list[Step]) -> Request:
    text = prompts.plan_prompt(lane, plans.asking(question, steps, lane.tools))
    grammar = plan_form(lane.tools, lane.settings.max_steps) if _needs_form(lane) else None
    return Request((Message("user", text, lane.images),), MAX_TOKENS, grammar=grammar)


def critique(lane: Lane, question: str, attempt: Trace, faults: str) -> Request:
    text = f"{plans.account(question, attempt.steps, faults, lane.tools)}\n{plans.REFLECT}"
    grammar = THOUGHT if _needs_form(lane) else None
    return Request((Message("user", text, lane.images),), plans.REFLECTION_TOKENS, grammar=grammar)


def _needs_form(lane: Lane) -> bool:
    """Left to itself, a small model seldom writes a step that can be read."""
    return lane.mode == "free" and lane.backend.info.family.small and lane.backend.info.takes_grammar


PROTOCOL = Protocol("free", only_step, next_step, plan, critique, plans.second_attempt)

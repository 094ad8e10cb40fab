"""Free text: the prompt explains the tools, and the parser reads whatever form comes back."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from PIL.Image import Image

from agent.backends.protocol import Message, ModelInfo, Request
from agent.parser import action_is_complete
from agent.parser.channels import split_channels
from agent.parser.steps import is_past_drafts
from agent.prompts import free as prompts
from agent.prompts import plans
from agent.protocols.grammar import THOUGHT, plan_form, reply_form
from agent.protocols.protocol import LOOK_TOKENS, Protocol
from agent.protocols.thinking import is_known_to_think
from agent.run import Step, Trace
from agent.task import Given, Task
from agent.text.plain_text import neutralise

MAX_TOKENS = 900  # for each reply, whatever the paradigm


def only_step(given: Given, task: Task) -> Request:
    grammar = _held(given, reply_form(thinks=task.thinks, tools=None))
    return request_for(given, task, [only_message(given, task)], "Answer", grammar=grammar)


def only_message(given: Given, task: Task) -> Message:
    how = prompts.STEP_BY_STEP if task.thinks else prompts.AT_ONCE
    text = prompts.paragraphs(
        prompts.CARE, prompts.unseen(given, prompts.UNSEEN), how, prompts.question_of(given, task)
    )
    return Message("user", text, given.images)


def next_step(given: Given, task: Task, steps: list[Step], must_finish: bool) -> Request:
    messages = conversation(given, task, prompts.text_rules(given, task), steps, must_finish, exchange)
    grammar = _held(given, reply_form(thinks=task.thinks, tools=() if must_finish else given.tools))
    return request_for(given, task, messages, "Action", grammar=grammar)


def conversation(
    given: Given,
    task: Task,
    rules: str,
    steps: list[Step],
    must_finish: bool,
    as_turns: Callable[[Given, Step], list[Message]],
) -> list[Message]:
    """A text-only model gets the examples as turns of its own: without them, a small one never finishes.
    For a model that sees, every paradigm's prompt opens with the image, so that it is read only once."""
    opening = prompts.paragraphs(prompts.CARE, rules, prompts.box_rule(given))
    messages: list[Message] = []
    for asked, worked in [] if given.model.sees_images else prompts.worked_examples(given):
        messages.append(Message("user", prompts.paragraphs("" if messages else opening, asked)))
        messages += [turn for step in worked for turn in as_turns(given, _as_step(*step, task))]
        if messages[-1].role == "user":  # nothing is observed after an answer
            messages.pop()
    question = prompts.paragraphs(
        prompts.EXAMPLE_OVER if messages else opening,
        prompts.unseen(given, prompts.ONLY_TOOLS_SEE),
        prompts.index(given),
        prompts.question_of(given, task),
    )
    messages.append(Message("user", question, given.images))
    messages += [turn for step in steps for turn in (as_turns if step.tool else exchange)(given, step)]
    if must_finish:
        last = messages.pop() if messages[-1].role == "user" else Message("user", "")
        messages.append(Message("user", prompts.paragraphs(last.text, prompts.BEST_ANSWER), last.images))
    return messages


def _as_step(thought: str, action: str, observation: str, task: Task) -> Step:
    tool, _, argument = action.removesuffix("]").partition("[")
    return Step(
        thought=thought * task.thinks, tool=tool, argument=argument, observation=observation or argument
    )


def request_for(given: Given, task: Task, messages: list[Message], label: str, **more: Any) -> Request:
    """`label` is what the reply ends with: an Action or an Answer."""
    complete = partial(action_is_complete, tools=given.tools) if label == "Action" else None
    request = Request(tuple(messages), MAX_TOKENS, complete, temperature=task.temperature, seed=task.seed)
    request = replace(request, **more)
    if complete and (info := given.model).backend == "server":
        thinking = is_known_to_think(info, request)
        request = replace(
            request, stop_when=lambda text: is_past_drafts(text, thinking=thinking) and complete(text)
        )
    return request


def exchange(given: Given, step: Step) -> list[Message]:
    """What the model thought in its own channel is not given back as if it had been said."""
    replies = [split_channels(call.reply) for call in step.calls]
    if step.tool:
        thought = step.thought
        for reply in reversed(replies):
            thought = thought.removeprefix(reply.thinking).strip()
        said = prompts.written(neutralise(thought), f"{step.tool}[{neutralise(step.argument)}]")
    else:
        said = neutralise(replies[-1].visible if replies else step.thought).strip() or "(nothing)"
    observation = f"Observation: {neutralise(step.observation, given.tools)}"
    return [Message("assistant", said), Message("user", observation, crop_of(given, step))]


def crop_of(given: Given, step: Step) -> tuple[Image, ...]:
    return (given.crops[id(step)],) if id(step) in given.crops else ()


def plan(given: Given, question: str, steps: list[Step]) -> Request:
    text = prompts.plan_prompt(given, plans.asking(question, steps, given.tools))
    grammar = _held(given, plan_form(given.tools, given.max_steps))
    return Request((Message("user", text, given.images),), MAX_TOKENS, grammar=grammar)


def critique(given: Given, question: str, attempt: Trace, faults: str) -> Request:
    text = f"{plans.account(question, attempt.steps, faults, given.tools)}\n{plans.REFLECT}"
    grammar = _held(given, THOUGHT)
    return Request((Message("user", text, given.images),), plans.REFLECTION_TOKENS, grammar=grammar)


def look(model: ModelInfo, image: Image, prompt: str) -> Request:
    return Request((Message("user", neutralise(prompt), (image,)),), LOOK_TOKENS)


def _held(given: Given, grammar: str) -> str | None:
    """Only a small model is held to the form: left to itself, it seldom writes a step that can be read."""
    return grammar if given.model.family.small and given.model.takes_grammar else None


PROTOCOL = Protocol("free", only_step, next_step, plan, critique, look)

"""The model's own function calling, and its own reasoning channel if it has one."""

from dataclasses import replace
from functools import partial
from typing import Any

from agent.backends.protocol import Message, Request, ToolCall
from agent.parser import parse_step
from agent.prompts import free as prompts
from agent.protocols import free
from agent.protocols.thinking import with_room
from agent.run import Step
from agent.task import Given, Task
from agent.text.plain_text import neutralise

_FINISH_TAKES = ("answer",)


def only_step(given: Given, task: Task) -> Request:
    return _request(given, task, [free.only_message(given, task)], "Answer")


def next_step(given: Given, task: Task, steps: list[Step], must_finish: bool) -> Request:
    messages = free.conversation(
        given, task, prompts.native_rules(given, task), steps, must_finish, _exchange
    )
    tools = [_function(tool.name, tool.doc, tool.parameters) for tool in given.tools.values()]
    return _request(
        given, task, messages, "Action", tools=(*tools, _function("finish", prompts.FINISH, _FINISH_TAKES))
    )


def _request(given: Given, task: Task, messages: list[Message], label: str, **more: Any) -> Request:
    request = free.request_for(given, task, messages, label, thinking=task.thinks, **more)
    return with_room(request) if given.model.family.thinks else request


def _exchange(given: Given, step: Step) -> list[Message]:
    name = step.tool or ""
    other = _FINISH_TAKES if name == "finish" else ("argument",)  # a saved run's tool may be gone
    parameters = given.tools[name].parameters if name in given.tools else other
    values = [value.strip() for value in neutralise(step.argument).split(",", len(parameters) - 1)]
    call = ToolCall(name, dict(zip(parameters, values, strict=False)))
    return [
        Message("assistant", neutralise(step.thought), call=call),
        Message("tool", neutralise(step.observation, given.tools), free.crop_of(given, step)),
    ]


def _function(name: str, doc: str, parameters: tuple[str, ...]) -> dict[str, Any]:
    properties = {parameter: {"type": "string"} for parameter in parameters}
    schema = {"type": "object", "properties": properties, "required": list(parameters)}
    return {"type": "function", "function": {"name": name, "description": doc, "parameters": schema}}


PROTOCOL = replace(
    free.PROTOCOL,
    name="native",
    only_step=only_step,
    next_step=next_step,
    read_step=partial(parse_step, form=prompts.NATIVE_FORM),
)

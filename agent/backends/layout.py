"""A conversation with function calls, laid out so that a chat template loses no thought, crop or function."""

import json
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from agent.backends.protocol import Message, Request
from agent.prompts import CROP_SHOWN, TOOLS_IN_WORDS


def call_as_text(name: str, arguments: object) -> str:
    return f"<tool_call>{json.dumps({'name': name, 'arguments': arguments}, ensure_ascii=False)}</tool_call>"


def with_its_call(message: Message) -> str:
    return message.text + (call_as_text(message.call.name, message.call.arguments) if message.call else "")


def in_words(request: Request) -> Request:
    """For a template that knows no functions: it would drop them, or refuse a tool's turn."""
    messages = []
    for message in request.messages:
        role = "user" if message.role == "tool" else message.role
        if request.thinking and message.call:  # where the model itself would have written its thought
            message = replace(message, text=f"<think>\n{message.text}\n</think>\n")
        messages.append(Message(role, with_its_call(message), message.images))
    if request.tools:
        functions = TOOLS_IN_WORDS.format("\n".join(map(json.dumps, request.tools)))
        messages[0] = replace(messages[0], text=functions + messages[0].text)
    return replace(request, messages=_alternating(messages), tools=())


def crops_apart(messages: Sequence[Message]) -> tuple[Message, ...]:
    """For a template or server that takes no image from a tool: the crop follows in a user's turn."""
    apart = []
    for message in messages:
        if message.role == "tool" and message.images:
            apart += [replace(message, images=()), Message("user", CROP_SHOWN, message.images)]
        else:
            apart.append(message)
    return _alternating(apart)


def as_turns(
    messages: Sequence[Message], shows_reasoning: bool, content: Callable[[Message], object], for_server: bool
) -> list[dict[str, Any]]:
    """In the OpenAI form, which chat templates take too."""
    turns: list[dict[str, Any]] = []
    for at, message in enumerate(messages):
        if message.call:
            arguments = json.dumps(message.call.arguments) if for_server else message.call.arguments
            function = {"name": message.call.name, "arguments": arguments}
            # Mistral's templates insist on an id of nine letters or digits.
            calls = [{"id": f"call{at:05}", "type": "function", "function": function}]
            turns.append({"role": "assistant", "content": message.text, "tool_calls": calls})
            # Templates drop all reasoning that a user's turn follows, so there a thought stays plain content.
            if message.text and shows_reasoning and all(later.role != "user" for later in messages[at:]):
                turns[-1] |= {"content": "", "reasoning": message.text, "reasoning_content": message.text}
        elif message.role == "tool" and turns and "tool_calls" in turns[-1]:
            call = turns[-1]["tool_calls"][0]
            result = content(message) if message.images else message.text
            named = {} if for_server else {"name": call["function"]["name"]}
            turns.append({"role": "tool", "tool_call_id": call["id"], "content": result, **named})
        else:
            role = "assistant" if message.role == "assistant" else "user"
            turns.append({"role": role, "content": content(message)})
    return turns


def _alternating(messages: Sequence[Message]) -> tuple[Message, ...]:
    """Gemma 3's template refuses two user turns in a row."""
    joined: list[Message] = []
    for message in messages:
        if joined and joined[-1].role == message.role == "user":
            last = joined.pop()
            message = Message("user", f"{last.text}\n\n{message.text}", last.images + message.images)
        joined.append(message)
    return tuple(joined)

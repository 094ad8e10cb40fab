"""A conversation with function calls, laid out so that a chat template loses no thought, crop or function."""

import json
from collections.abc import Sequence
from dataclasses import replace

from agent.backends.protocol import Message, Request
from agent.prompts import CROP_SHOWN, TOOLS_IN_WORDS


def call_as_text(name: str, arguments: object) -> str:
    return f"<tool_call>{json.dumps({'name': name, 'arguments': arguments}, ensure_ascii=False)}</tool_call>"


def in_words(request: Request) -> Request:
    """For a template that knows no functions: it would drop them, or refuse a tool's turn."""
    messages = []
    for message in request.messages:
        call = call_as_text(message.call.name, message.call.arguments) if message.call else ""
        role = "user" if message.role == "tool" else message.role
        messages.append(Message(role, message.text + call, message.images))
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


def thought_fields(messages: Sequence[Message], at: int, shows_reasoning: bool) -> dict[str, str]:
    """The thought beside the call in message `at`. Templates drop all reasoning that a user's turn follows,
    so there it goes as plain content."""
    thought = messages[at].text
    if thought and shows_reasoning and not any(later.role == "user" for later in messages[at:]):
        return {"content": "", "reasoning": thought, "reasoning_content": thought}
    return {"content": thought}


def _alternating(messages: Sequence[Message]) -> tuple[Message, ...]:
    """Gemma 3's template refuses two user turns in a row."""
    joined: list[Message] = []
    for message in messages:
        if joined and joined[-1].role == message.role == "user":
            last = joined.pop()
            message = Message("user", f"{last.text}\n\n{message.text}", last.images + message.images)
        joined.append(message)
    return tuple(joined)

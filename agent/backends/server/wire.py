"""Requests and streamed replies in the OpenAI chat format."""

import base64
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from PIL.Image import Image

from agent.backends.families import Family, fit
from agent.backends.layout import as_turns, call_as_text, crops_apart, with_its_call
from agent.backends.protocol import Message, Request
from tools.page.pixels import encoded


def to_wire(messages: Sequence[Message], family: Family) -> list[dict[str, Any]]:
    def content(message: Message) -> object:
        pictures = [_picture(fit(image, family)) for image in message.images]
        return [*pictures, {"type": "text", "text": message.text}] if pictures else message.text

    # Most servers take images in user turns only.
    return as_turns(crops_apart(messages), family.shows_reasoning, content, for_server=True)


def _picture(image: Image) -> dict[str, Any]:
    png = encoded(image, "PNG", compress_level=1, icc_profile=None)
    url = "data:image/png;base64," + base64.b64encode(png).decode()
    return {"type": "image_url", "image_url": {"url": url}}


def transcript(request: Request) -> str:
    """The request as text. The server applies the chat template, so its exact prompt is not ours to see."""
    turns = [f"tools: {json.dumps(request.tools, ensure_ascii=False)}"] if request.tools else []
    turns += [f"{one.role}: {'<image>' * len(one.images)}{with_its_call(one)}" for one in request.messages]
    return "\n\n".join(turns)


@dataclass
class StreamedReply:
    """Folds chunks into the text that `agent.parser` reads. Any field of a chunk may be missing or null."""

    stop_when: Callable[[str], bool] | None = None
    text: str = ""
    stopped: bool = False
    chunks: int = 0  # those that carried output: about one a token
    usage: dict[str, Any] = field(default_factory=dict)
    finish_reason: str | None = None
    log_probability: float | None = None
    prompt_tokens: int = 0  # these two from llama.cpp, with every chunk
    cached_tokens: int = 0
    _thinking: bool = False
    _calls: dict[int, list[str]] = field(default_factory=dict)  # name and arguments, as far as received

    def read(self, chunk: dict[str, Any]) -> str:
        """Its text. A server may send many tokens in one chunk, and what follows the stop is dropped."""
        piece, stops = self._text_in(chunk), self.stop_when
        if piece and stops and stops(self.text + piece):
            self.stopped = True
            piece = next(piece[:end] for end in range(1, len(piece) + 1) if stops(self.text + piece[:end]))
        self.text += piece
        return piece

    def _text_in(self, chunk: dict[str, Any]) -> str:
        self.usage = chunk.get("usage") or self.usage
        if timings := chunk.get("timings"):
            self.cached_tokens = timings.get("cache_n") or 0
            self.prompt_tokens = self.cached_tokens + (timings.get("prompt_n") or 0)
        choice = (chunk.get("choices") or [{}])[0]
        self.finish_reason = choice.get("finish_reason") or self.finish_reason
        for token in (choice.get("logprobs") or {}).get("content") or ():
            self.log_probability = (self.log_probability or 0.0) + (token.get("logprob") or 0.0)
        delta = choice.get("delta") or {}
        thought = delta.get("reasoning_content") or delta.get("reasoning") or ""
        content, calls = delta.get("content") or "", delta.get("tool_calls") or ()
        self.chunks += bool(thought or content or calls)
        for call in calls:
            self._add_call(call)
        text = ""
        if thought:
            text, self._thinking = thought if self._thinking else "<think>" + thought, True
        if content:
            text += self._end_thought() + content
        return text

    def _add_call(self, call: dict[str, Any]) -> None:
        function = call.get("function") or {}
        arguments = function.get("arguments") or ""
        parts = self._calls.setdefault(call.get("index") or 0, ["", ""])
        if parts[0] and function.get("name") and _is_json(parts[1]):
            parts = self._calls.setdefault(max(self._calls) + 1, ["", ""])  # a second call, not numbered
        parts[0] = parts[0] or function.get("name") or ""
        parts[1] += arguments if isinstance(arguments, str) else json.dumps(arguments)

    def _end_thought(self) -> str:
        closing, self._thinking = "</think>" if self._thinking else "", False
        return closing

    def ending(self) -> str:
        """What can be written only at the end. A step is one action, so only the first call counts."""
        if not self._calls:
            return "" if self.finish_reason == "length" else self._end_thought()
        name, arguments = self._calls[min(self._calls)]
        if _is_json(arguments) or not (arguments.strip() or self.finish_reason == "length"):
            return self._end_thought() + call_as_text(name, json.loads(arguments.strip() or "{}"))
        # Broken arguments stay broken, so that the step is seen to be malformed.
        return f'{self._end_thought()}<tool_call>{{"name": {json.dumps(name)}, "arguments": {arguments}'


def _is_json(text: str) -> bool:
    try:
        json.loads(text)
    except ValueError:
        return False
    return True

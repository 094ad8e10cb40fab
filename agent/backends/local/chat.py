"""A request as the text of a prompt, through the model's own chat template."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from jinja2 import TemplateError

from agent.backends.families import Family
from agent.backends.layout import as_turns, crops_apart, in_words
from agent.backends.local.engine import VERIFIED
from agent.backends.protocol import BackendError, Message, Request, ToolCall

_OPEN_THOUGHT = re.compile(r"(<think>|<\|channel>thought)\s*\Z")
_IMAGE = {"type": "image"}


class Chat:
    def __init__(self, processor: Any, family: Family) -> None:
        self._tokenizer, self._family = processor.tokenizer, family
        template = getattr(processor, "chat_template", None) or self._tokenizer.chat_template
        self._template: str = template.get("default", "") if isinstance(template, dict) else template
        if not self._template:
            raise BackendError("The model has no chat template. Use its instruction-tuned version.")
        special = [token.content for token in self._tokenizer.added_tokens_decoder.values() if token.special]
        self._special = re.compile("|".join(map(re.escape, special)) or "(?!)")
        self._takes_parts = hasattr(processor, "image_processor")  # a text model's template takes strings
        self._knows_functions = "tool_calls" in self._template
        self._shows_reasoning = self._shows_tool_images = False
        if self._knows_functions:
            self._try_template()

    def _try_template(self) -> None:
        """Revisions of one model's template differ in what they keep, so ask the template itself."""
        call = Message("assistant", "", call=ToolCall("crop", {"region": "top"}))
        asked, called, result = self._turns((Message("user", "?"), call, Message("tool", "76")))
        plain = self._apply([asked, called, result])
        reasoned = called | {"reasoning": "Look.", "reasoning_content": "Look."}
        self._shows_reasoning = self._family.thinks and "Look." in self._apply([asked, reasoned, result])
        with suppress(TemplateError, TypeError):
            shown = self._apply(
                [asked, called, result | {"content": [_IMAGE, {"type": "text", "text": "76"}]}]
            )
            self._shows_tool_images = any(shown.count(mark) > plain.count(mark) for mark in VERIFIED.values())

    def render(self, request: Request) -> str:
        request = request if self._knows_functions else in_words(request)
        messages = request.messages if self._shows_tool_images else crops_apart(request.messages)
        prompt = self._apply(
            self._turns(messages), request.tools, request.thinking and request.grammar is None
        )
        # After a tool's result, some Gemma 4 templates leave the model's turn open when a user's follows,
        # and close it with no cue to go on when the call had words beside it.
        prompt = re.sub(r"(<tool_response\|>(?:<\|image\|>)*)<\|turn>", r"\1<turn|>\n<|turn>", prompt)
        return re.sub(r"<turn\|>\n(?!<\|turn>)", "<turn|>\n<|turn>model\n", prompt)

    def _apply(
        self, turns: list[dict[str, Any]], tools: Sequence[object] = (), thinking: bool = False
    ) -> str:
        return self._tokenizer.apply_chat_template(
            turns,
            tools=list(tools) or None,
            chat_template=self._template,
            enable_thinking=thinking,
            add_generation_prompt=True,
            tokenize=False,
        )

    def _turns(self, messages: Sequence[Message]) -> list[dict[str, Any]]:
        def content(message: Message) -> object:
            parts = [*(_IMAGE for _ in message.images), {"type": "text", "text": message.text}]
            return parts if self._takes_parts else message.text

        return as_turns(list(map(self._harmless, messages)), self._shows_reasoning, content, for_server=False)

    def _harmless(self, message: Message) -> Message:
        if call := message.call:
            arguments = {self._inert(key): self._inert(value) for key, value in call.arguments.items()}
            call = ToolCall(self._inert(call.name), arguments)
        return replace(message, text=self._inert(message.text), call=call)

    def _inert(self, text: str) -> str:
        """Text stays text: a space breaks whatever this tokenizer would read as a control token."""
        return self._special.sub(lambda token: f"{token[0][0]} {token[0][1:]}", text)


def open_thought(prompt: str) -> str:
    """A template may open the reasoning channel. The reply is read wrongly without that opening."""
    opening = _OPEN_THOUGHT.search(prompt[-40:])
    return opening[0] if opening else ""

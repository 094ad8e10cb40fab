"""A request as the text of a prompt, through the model's own chat template."""

import json
import re
from typing import Any

from agent.backends.families import Family
from agent.backends.protocol import BackendError, Request
from agent.backends.wire import beside_a_call, call_as_text
from agent.prompts import TOOLS_IN_WORDS

_OPEN_THOUGHT = re.compile(r"(<think>|<\|channel>thought)\s*\Z")


class Chat:
    def __init__(self, processor: Any, family: Family) -> None:
        self._tokenizer, self._family = processor.tokenizer, family
        template = getattr(processor, "chat_template", None) or self._tokenizer.chat_template
        self._template: str = template.get("default", "") if isinstance(template, dict) else template
        if not self._template:
            raise BackendError("The model has no chat template. Use its instruction-tuned version.")
        special = [token.content for token in self._tokenizer.added_tokens_decoder.values() if token.special]
        self._special = re.compile("|".join(map(re.escape, special)) or "(?!)")

    def render(self, request: Request) -> str:
        native = "tool_calls" in self._template
        prompt = self._tokenizer.apply_chat_template(
            self._turns(request, native),
            tools=list(request.tools) if native and request.tools else None,
            chat_template=self._template,
            enable_thinking=request.thinking and request.grammar is None,
            add_generation_prompt=True,
            tokenize=False,
        )
        # Some Gemma 4 templates leave the model's turn open when a user's follows a tool's result.
        return prompt.replace("<tool_response|><|turn>", "<tool_response|><turn|>\n<|turn>")

    def _turns(self, request: Request, native: bool) -> list[dict[str, Any]]:
        turns: list[dict[str, Any]] = []
        for number, message in enumerate(request.messages):
            text, pictures = self._inert(message.text), [{"type": "image"} for _ in message.images]
            if number == 0 and request.tools and not native:
                text = TOOLS_IN_WORDS.format("\n".join(map(json.dumps, request.tools))) + text
            if message.call:
                name = self._inert(message.call.name)
                arguments = {self._inert(k): self._inert(v) for k, v in message.call.arguments.items()}
                if native:
                    function = {"name": name, "arguments": arguments}
                    calls = [{"id": f"call{number:05}", "type": "function", "function": function}]
                    turns.append(
                        {"role": "assistant", **beside_a_call(text, self._family), "tool_calls": calls}
                    )
                    continue
                text += call_as_text(name, arguments)
            if message.role == "tool" and turns and "tool_calls" in turns[-1]:
                call = turns[-1]["tool_calls"][0]
                answers = {"tool_call_id": call["id"], "name": call["function"]["name"]}
                turns.append({"role": "tool", "content": text, **answers})
                if pictures:  # not every template takes an image from a tool
                    turns.append({"role": "user", "content": pictures})
            else:
                role = "assistant" if message.role == "assistant" else "user"
                turns.append({"role": role, "content": [*pictures, {"type": "text", "text": text}]})
        return turns

    def _inert(self, text: str) -> str:
        """Text stays text: a space breaks whatever this tokenizer would read as a control token."""
        return self._special.sub(lambda token: f"{token[0][0]} {token[0][1:]}", text)


def open_thought(prompt: str) -> str:
    """A template may open the reasoning channel. The reply is read wrongly without that opening."""
    opening = _OPEN_THOUGHT.search(prompt[-40:])
    return opening[0] if opening else ""

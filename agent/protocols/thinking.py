"""Some models think in their own channel whatever they are asked. They are given room, and it is said."""

import re
from dataclasses import replace

from agent.backends.protocol import ModelInfo, Request
from agent.parser.channels import split_channels
from agent.parser.steps import is_past_drafts

THINKING_TOKENS = 4096  # for a reply that holds the model's own reasoning channel
THOUGHT_UNASKED = "The model used its own reasoning channel here, though it was asked not to."
_ALWAYS_THINKS = re.compile(r"(?i)think|reason|\b(?:r1|q[wv]q)\b")  # in a model's name


def is_known_to_think(model: ModelInfo, request: Request) -> bool:
    return (request.thinking and model.family.thinks) or bool(_ALWAYS_THINKS.search(model.model))


def has_thought(reply: str) -> bool:
    return bool(split_channels(reply).thinking)


def with_room(request: Request) -> Request:
    return replace(request, max_tokens=max(request.max_tokens, THINKING_TOKENS))


def as_cut_off(reply: str, model: ModelInfo, request: Request) -> str:
    """A server's template may open the channel unseen. A reply cut off inside it then has no mark at all."""
    known = is_known_to_think(model, request)
    may_be_inside = model.backend == "server" and not request.grammar and (known or request.stop_when)
    return f"<think>{reply}" if may_be_inside and not is_past_drafts(reply, thinking=known) else reply

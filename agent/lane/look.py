"""A tool's question to the model about a picture."""

import threading
from collections.abc import Callable
from dataclasses import dataclass

from PIL.Image import Image

from agent.backends.protocol import Backend, Message, Request, Usage
from agent.text.plain_text import neutralise

LOOK_TOKENS = 120
CUT_MARK = " [cut off at the token limit]"


@dataclass(frozen=True)
class Look:
    """How a tool's question about a picture is put to the model, and how the reply is read."""

    request: Callable[[Image, str, bool], Request]  # the last says whether the backend takes grammars
    read: Callable[[str], str] = str.strip


PLAIN_LOOK = Look(
    lambda image, prompt, _: Request((Message("user", neutralise(prompt), (image,)),), LOOK_TOKENS)
)


def look_at(backend: Backend, image: Image, prompt: str, look: Look = PLAIN_LOOK) -> str:
    """Ask the model about a picture, outside any comparison."""
    if not backend.info.sees_images:
        return "nothing, as this model takes text only"
    items = list(backend.generate(look.request(image, prompt, backend.info.takes_grammar), threading.Event()))
    reading = look.read("".join(item for item in items if isinstance(item, str)))
    return reading + CUT_MARK if any(isinstance(item, Usage) and item.cut_off for item in items) else reading

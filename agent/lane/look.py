"""A tool's question to the model about a picture."""

import threading

from PIL.Image import Image

from agent.backends.protocol import Backend, Usage
from agent.parser.channels import split_channels
from agent.protocols.protocol import Protocol

CUT_MARK = " [cut off at the token limit]"


def reading_in(reply: str) -> str:
    return split_channels(reply).visible.strip().removeprefix("Answer:").strip()


def look_at(backend: Backend, image: Image, prompt: str, protocol: Protocol) -> str:
    """Ask the model about a picture, outside any comparison."""
    if not backend.info.sees_images:
        return "nothing, as this model takes text only"
    items = list(backend.generate(protocol.look(backend.info, image, prompt), threading.Event()))
    reading = reading_in("".join(item for item in items if isinstance(item, str)))
    return reading + CUT_MARK if any(isinstance(item, Usage) and item.cut_off for item in items) else reading

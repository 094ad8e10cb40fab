"""Some servers drop the start of a prompt that is too long, and answer all the same."""

import threading

from cachetools import LRUCache

from agent.backends.families import Family, shown_size
from agent.backends.protocol import BackendError, Message, Request
from agent.backends.server.wire import transcript

_CHARACTERS_PER_TOKEN = 3  # on the safe side, for text with many numbers
_TOKENS_PER_IMAGE = 600  # where they do not go by its size
_REMEDY = "Raise its context length to 16384 or more (in Ollama, with OLLAMA_CONTEXT_LENGTH)."


def require_room(request: Request, family: Family, context: int | None, place: str) -> None:
    needed = len(transcript(request)) // _CHARACTERS_PER_TOKEN
    for image in (image for message in request.messages for image in message.images):
        width, height = shown_size(image.size, family)
        needed += width * height // family.grid**2 if family.grid > 1 else _TOKENS_PER_IMAGE
    if context and needed > context:
        raise BackendError(
            f"This step needs about {needed:,} tokens, and {place} keeps only {context:,}. {_REMEDY}"
        )


class Counts:
    """A column's conversation only grows. If the server's count of it falls, a part was dropped."""

    def __init__(self) -> None:
        self._latest: LRUCache[str, tuple[list[int], int]] = LRUCache(256)
        self._lock = threading.Lock()

    def check(self, request: Request, counted: int, place: str) -> None:
        if request.thinking or not (counted and request.lane):  # a template may drop earlier reasoning
            return
        messages = list(map(_digest, request.messages))
        with self._lock:
            before, count = self._latest.get(request.lane, ([], 0))
            self._latest[request.lane] = messages, counted
        if counted < count and len(messages) > len(before) and messages[: len(before)] == before:
            raise BackendError(f"The start of the prompt was dropped by {place}. {_REMEDY}")


def _digest(message: Message) -> int:
    return hash((message.text, *map(id, message.images)))

"""What the paradigms need from a model."""

import threading
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Protocol

from PIL.Image import Image

from agent.backends.families import Family

CLOSED = "The model has been closed."
TEXT_ONLY = (
    "This model takes text only. Direct and chain of thought cannot see the image; "
    "Act-only and ReAct read it through the tools."
)


class BackendError(Exception):
    """The model could not answer. The message is fit to show, and holds no question or page text."""


@dataclass(frozen=True)
class ToolCall:
    name: str
    arguments: dict[str, str]


@dataclass(frozen=True)
class Message:
    role: Literal["user", "assistant", "tool"]
    text: str
    images: tuple[Image, ...] = ()  # shown before the text; the backend scales them to its budget
    call: ToolCall | None = None  # an assistant's native function call


@dataclass(frozen=True)
class Request:
    messages: tuple[Message, ...]
    max_tokens: int
    stop_when: Callable[[str], bool] | None = None  # given the reply so far
    grammar: str | None = None  # a regular expression that the whole reply must match
    temperature: float = 0.0
    seed: int = 0
    tools: tuple[dict[str, Any], ...] = ()  # function schemas in the OpenAI form
    thinking: bool = False  # the model's own reasoning channel
    lane: str = ""  # requests of one lane mostly extend each other, so their cache is worth keeping
    gives_way: Callable[[], bool] = bool  # while this holds, a local model puts off reading its images

    def without_images(self) -> "Request":
        return replace(self, messages=tuple(replace(message, images=()) for message in self.messages))


@dataclass
class Usage:
    """The last item of every reply."""

    prompt: str = ""  # as sent, with a marker in place of each image
    prompt_tokens: int = 0
    output_tokens: int = 0
    seconds: float = 0.0  # its share of the model's work: no waiting, and none of `image_seconds`
    spared_tokens: int = 0  # of the prompt: the page's images, and whatever had been read already
    image_seconds: float = 0.0  # reading the page's images. Only the first request to use them reports it
    image_tokens: int = 0
    log_probability: float | None = None  # summed over chosen tokens, without the forced ones
    cut_off: bool = False
    phases: dict[str, float] = field(default_factory=lambda: defaultdict(float))  # image, prefill, decode
    least_probability: float | None = None  # of the least likely token chosen, before any grammar's mask
    wavered: str = ""  # that choice and its runner-up, fit to show


@dataclass(frozen=True)
class ModelInfo:
    model: str
    backend: Literal["mlx", "onnx", "transformers", "server"]
    family: Family
    takes_grammar: bool
    place: str  # where it runs, in words: "this machine's CPU", "the server at gpu.example:8000"
    notice: str = ""  # such as why it is not the first choice for this machine
    adapter: str = ""  # the name and short hash of the adapter in its weights, if there is one
    taught_tools: tuple[str, ...] = ()  # those in that adapter's lessons
    sees_images: bool = True  # if not, it is sent none, and knows a page only through the tools


class Backend(Protocol):
    """Any thread may call these, and several at once."""

    info: ModelInfo

    def generate(self, request: Request, cancel: threading.Event) -> Iterator[str | Usage]:
        """Yield the reply's text in pieces, then its Usage. `cancel` ends it early, still with a Usage.

        Reasoning and native calls arrive as text too, in a form that `agent.parser` reads.
        """

    def prepare(self, image: Image) -> None:
        """Start on an image that a question will follow. Returns at once, and may do nothing."""

    def close(self) -> None: ...

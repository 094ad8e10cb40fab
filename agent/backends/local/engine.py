"""What the local backend needs from whatever runs a model."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from PIL.Image import Image

from agent.backends.local.writer import Vocabulary
from agent.backends.protocol import ModelInfo, Request

# Architectures on which cached and plain generation are tested to agree, each with the text that its chat
# template writes for an image. Any other architecture takes the plain path.
VERIFIED = {
    "gemma4": "<|image|>",
    "gemma4_unified": "<|image|>",
    "qwen3_5": "<|vision_start|><|image_pad|><|vision_end|>",
    "idefics3": "<image>",
    "llama": "\0",  # it takes no images
}

Begin = Callable[[int], None]  # is given the number of tokens in the prompt
Choose = Callable[[np.ndarray], int | None]  # from logits to the next token


@dataclass(frozen=True)
class Picture:
    """One image, through the vision tower. It does not depend on the text around it."""

    tokens: int
    inputs: dict[str, Any]


@dataclass
class State:
    """The model's memory of the tokens so far."""

    cache: Any
    length: int = 0
    position: int = 0  # behind `length` in Qwen, where an image takes fewer positions than tokens


class Engine(Protocol):
    """Only the model's thread calls these."""

    info: ModelInfo
    vocabulary: Vocabulary
    end_tokens: list[int]  # those that the checkpoint names
    context: int | None  # the most tokens that the model takes
    marker: str | None  # stands for an image in a prompt. None if it cannot go on from a saved state
    spare_bytes: int  # how much memory may go to saved states
    rewinds: bool  # a state forgets its latest tokens when its length is lowered
    batches: bool  # several states in one pass cost little more than one

    def render(self, request: Request) -> str: ...

    def encode(self, image: Image) -> Iterator[Picture | None]:
        """A piece of work at a time, with the picture after the last."""

    def new_state(self) -> State: ...

    def copy(self, state: State) -> State: ...

    def size_of(self, state: State) -> int: ...

    def read(self, state: State, piece: list[int] | Picture) -> None: ...

    def predict(self, states: list[State], tokens: list[list[int]], wanted: list[int]) -> list[np.ndarray]:
        """Read each state's tokens, and return the logits after its last `wanted`: 1, unless it rewinds."""

    def generate_plainly(self, prompt: str, images: Sequence[Image], begin: Begin, choose: Choose) -> None:
        """Run the library's own loop, with nothing reused, until `choose` returns None."""

    def release(self) -> None:
        """Hand freed memory back to the system."""

    def unload(self) -> None: ...

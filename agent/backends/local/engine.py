"""What the local backend needs from a library that runs models."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from PIL.Image import Image

# Architectures on which cached and plain generation are tested to agree, each with the text that its chat
# template writes for an image. Any other architecture takes the plain path.
VERIFIED = {
    "gemma4": "<|image|>",
    "gemma4_unified": "<|image|>",
    "qwen3_5": "<|vision_start|><|image_pad|><|vision_end|>",
    "idefics3": "<image>",
}
VERIFIED_TEXT_ONLY = ("llama",)
GEMMA4_TYPES = ("gemma4", "gemma4_unified")
_GEMMA4_BUDGETS = (70, 140, 280, 560)  # it also takes 1120 tokens, which is more than its sliding window
_PIXELS_A_TOKEN = 48 * 48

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
    """Only the model thread calls these."""

    processor: Any
    model_type: str
    vocabulary: int  # the length of the logits
    context: int | None  # the most tokens that the model takes
    end_tokens: list[int]  # those that the checkpoint names
    resumes: bool  # False if this version of the library cannot continue from a saved state
    spare_bytes: int  # how much memory may go to saved states

    def encode(self, image: Image, marker: str) -> Picture: ...

    def new_state(self) -> State: ...

    def read(self, state: State, piece: list[int] | Picture) -> None: ...

    def predict(self, state: State, tokens: list[int]) -> np.ndarray:
        """Read the tokens, and return the logits of the next."""

    def size_of(self, state: State) -> int: ...

    def generate_plainly(self, prompt: str, images: Sequence[Image], begin: Begin, choose: Choose) -> None:
        """Run the library's own loop, with nothing reused, until `choose` returns None."""

    def release(self) -> None:
        """Hand freed memory back to the system."""

    def unload(self) -> None: ...


def set_image_budget(processor: Any, images: Sequence[Image], at_least: int = 0) -> None:
    """Processors scale every image to one budget, whatever its size. Choose that from the images."""
    if not images:
        return
    limit_tiles(processor, images, at_least)
    if hasattr(processor.image_processor, "max_soft_tokens"):
        # Room to be enlarged a little, which helps with small print.
        wanted = 2 * max(image.width * image.height for image in images) / _PIXELS_A_TOKEN
        enough = [budget for budget in _GEMMA4_BUDGETS if budget >= wanted]
        processor.image_processor.max_soft_tokens = min(enough, default=_GEMMA4_BUDGETS[-1])


def limit_tiles(processor: Any, images: Sequence[Image], at_least: int = 0) -> None:
    """SmolVLM's processor would enlarge any image to 17 tiles. Give it as many as the pixels fill."""
    tile = getattr(processor.image_processor, "max_image_size", None)
    if images and isinstance(tile, dict):
        side = tile["longest_edge"]
        longest = math.ceil(max(at_least, *(max(image.size) for image in images)) / side) * side
        processor.image_processor.size = type(processor.image_processor.size)(longest_edge=longest)


def as_list(tokens: int | Sequence[int] | None) -> list[int]:
    return [] if tokens is None else [tokens] if isinstance(tokens, int) else list(tokens)

"""What the engines for transformers and MLX share: both work through a Hugging Face processor."""

import copy
import gc
import math
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any, Literal

import numpy as np
from PIL.Image import Image

from agent.backends.families import family_of
from agent.backends.local.chat import Chat
from agent.backends.local.engine import VERIFIED, Begin, Engine, Picture, State
from agent.backends.local.writer import Vocabulary
from agent.backends.protocol import ModelInfo, Request

GEMMA4_TYPES = ("gemma4", "gemma4_unified")
_GEMMA4_BUDGETS = (70, 140, 280, 560)  # it also takes 1120 tokens, which is more than its sliding window
_PIXELS_A_TOKEN = 48 * 48


class LibraryEngine(Engine):
    rewinds = batches = False  # a sliding window or a recurrent layer cannot be rewound
    processor: Any
    _model: Any

    def _describe(
        self, name: str, library: Literal["mlx", "transformers"], on_gpu: bool, text_config: Any, ends: Any
    ) -> None:
        """Once the model and its processor are loaded."""
        self.model_type: str = self._model.config.model_type
        family, tokenizer = family_of(name, {"model_type": self.model_type}), self.processor.tokenizer
        place = f"this machine's {'GPU' if on_gpu else 'CPU'}"
        sees = hasattr(self.processor, "image_processor")
        self.info = ModelInfo(name, library, family, takes_grammar=True, place=place, sees_images=sees)
        self.marker = VERIFIED.get(self.model_type)
        self.context = getattr(text_config, "max_position_embeddings", None)
        self.end_tokens = [ends] if isinstance(ends, int) else list(ends or ())
        self.vocabulary = Vocabulary(
            tokenizer.backend_tokenizer,
            text_config.vocab_size,
            [*family.end_of_turn, *self.end_tokens, tokenizer.eos_token_id],
        )
        self._chat = Chat(self.processor, family)

    def render(self, request: Request) -> str:
        return self._chat.render(request)

    def encode(self, image: Image) -> Iterator[Picture | None]:
        yield self._picture(image)

    def copy(self, state: State) -> State:
        return copy.deepcopy(state)

    def predict(self, states: list[State], tokens: list[list[int]], wanted: list[int]) -> list[np.ndarray]:
        return [self._logits(*one)[None] for one in zip(states, tokens, strict=True)]

    def unload(self) -> None:
        del self._model
        gc.collect()
        self.release()

    def _whole_prompt(self, prompt: str, images: Sequence[Image], begin: Begin) -> tuple[Any, int]:
        """The inputs of the library's own loop, and how many tokens may follow them."""
        has_start = prompt.startswith(self.processor.tokenizer.bos_token or "")
        inputs = self._inputs(prompt, images, add_special_tokens=not has_start)
        begin(length := inputs["input_ids"].shape[1])
        return inputs, (self.context or 2**15) - length

    @abstractmethod
    def _inputs(self, prompt: str, images: Sequence[Image], add_special_tokens: bool) -> Any: ...

    @abstractmethod
    def _picture(self, image: Image) -> Picture: ...

    @abstractmethod
    def _logits(self, state: State, tokens: list[int]) -> np.ndarray: ...


def set_image_budget(processor: Any, images: Sequence[Image]) -> None:
    """Processors scale every image to one budget, whatever its size. Choose that from the images."""
    if not images:
        return
    scaler = processor.image_processor
    if isinstance(tile := getattr(scaler, "max_image_size", None), dict):
        # SmolVLM's would enlarge any image to 17 tiles. It gets as many as the pixels fill.
        side, longest = tile["longest_edge"], max(max(image.size) for image in images)
        scaler.size = type(scaler.size)(longest_edge=math.ceil(longest / side) * side)
    if hasattr(scaler, "max_soft_tokens"):
        # Room to be enlarged a little, which helps with small print.
        wanted = 2 * max(image.width * image.height for image in images) / _PIXELS_A_TOKEN
        enough = [budget for budget in _GEMMA4_BUDGETS if budget >= wanted]
        scaler.max_soft_tokens = min(enough, default=_GEMMA4_BUDGETS[-1])

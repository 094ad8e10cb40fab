"""The model's arithmetic, as the engine sees it. Embeddings, tiles and logits cross as numpy arrays."""

from pathlib import Path
from typing import Literal, Protocol

import numpy as np

from agent.backends.adapter import Adapter
from agent.backends.local.smol.cache import Cache

Library = Literal["onnx", "transformers"]
SHORT = 6  # up to this many new tokens, reading the weights costs more than multiplying by them


class Runtime(Protocol):
    context: int
    vocabulary: int
    rounds_rows_alone: bool  # if not, a token's rounding depends on whether its pass is SHORT

    def empty_cache(self) -> Cache: ...

    def embed(self, tokens: list[int]) -> np.ndarray: ...

    def see(self, tile: np.ndarray) -> np.ndarray:
        """From channel, row, column to one embedding for each image token."""

    def read(self, caches: list[Cache], inputs: list[np.ndarray]) -> np.ndarray:
        """Append each input to its cache. Returns the next-token logits, one row per sequence."""


def open_runtime(library: Library, folder: Path, adapter: Adapter | None) -> Runtime:
    if library == "onnx":
        from agent.backends.local.smol.onnx.runtime import OnnxRuntime

        return OnnxRuntime(folder, adapter)
    from agent.backends.local.smol.torch_runtime import TorchRuntime

    return TorchRuntime(folder, adapter)

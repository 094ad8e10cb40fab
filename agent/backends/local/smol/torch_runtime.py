"""The decoder and the image encoder in torch, as the engine's `Runtime`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import torch
from transformers import Idefics3ForConditionalGeneration

from agent.backends.adapter import Adapter
from agent.backends.local.smol.decoder import Decoder
from agent.backends.local.smol.kernels import fastest_dtype
from agent.backends.local.smol.vision import Vision
from agent.memory import release_memory


class TorchRuntime:
    rounds_rows_alone = False

    @torch.inference_mode()
    def __init__(self, folder: Path, adapter: Adapter | None) -> None:
        model: Any = Idefics3ForConditionalGeneration.from_pretrained(folder, dtype=fastest_dtype()).eval()
        if adapter:
            adapter.merge_into(model)
        _free_layers_as_read(model.model.text_model)
        _free_layers_as_read(model.model.vision_model.encoder)
        self._decoder = Decoder(model.model.text_model, model.lm_head)
        self._vision = Vision(model.model.vision_model, model.model.connector)
        self.context, self.vocabulary = self._decoder.context, len(self._decoder.embeddings)
        self.empty_cache = self._decoder.empty_cache

    def embed(self, tokens: list[int]) -> np.ndarray:
        return self._decoder.embed(tokens).float().numpy()

    @torch.inference_mode()
    def see(self, tile: np.ndarray) -> np.ndarray:
        return self._vision(torch.from_numpy(tile)).float().numpy()

    @torch.inference_mode()
    def read(self, caches: list[Any], inputs: list[np.ndarray]) -> np.ndarray:
        return self._decoder(caches, [torch.from_numpy(tokens) for tokens in inputs]).numpy()


def _free_layers_as_read(stack: Any) -> None:
    """Each layer is laid out anew. Were the old ones kept until the end, loading would hold two models."""

    def one_by_one(layers: Any) -> Iterator[Any]:
        for layer in layers:
            yield layer
            for weight in layer.parameters():
                weight.data = weight.new_empty(0)
            release_memory()

    layers = one_by_one(stack.layers)
    del stack.layers
    stack.layers = layers

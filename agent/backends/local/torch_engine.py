"""A model in transformers, on the CPU or a CUDA device."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from PIL.Image import Image
from transformers import (
    PROCESSOR_MAPPING,
    AutoConfig,
    AutoModelForCausalLM,
    AutoModelForImageTextToText,
    AutoTokenizer,
    BatchFeature,
    DynamicCache,
    GenerationConfig,
)
from transformers.utils import logging

from agent.backends.adapter import Adapter
from agent.backends.defaults import on_zero_gpu
from agent.backends.local.engine import VERIFIED, Begin, Choose, Picture, State
from agent.backends.local.library import GEMMA4_TYPES, LibraryEngine, set_image_budget
from tools.machine import usable_cores, usable_memory

# What each verified architecture's vision tower takes beside the pixels.
_VISION_INPUT = {
    "gemma4": "image_position_ids",
    "gemma4_unified": "image_position_ids",
    "qwen3_5": "image_grid_thw",
    "idefics3": "pixel_attention_mask",
}


class _TextProcessor:
    """For a model that takes no images, and so has only a tokenizer."""

    def __init__(self, folder: str) -> None:
        self.tokenizer: Any = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)

    def __call__(self, images: None, **options: Any) -> BatchFeature:
        return BatchFeature(dict(self.tokenizer(**options, return_token_type_ids=False)))


def load_model(
    folder: str, device: str, dtype: torch.dtype, adapter: Adapter | None = None
) -> tuple[Any, Any]:
    """The model and its processor. No code from the checkpoint is run."""
    logging.disable_progress_bar()
    sees = hasattr(AutoConfig.from_pretrained(folder, trust_remote_code=False), "vision_config")
    kind = AutoModelForImageTextToText if sees else AutoModelForCausalLM
    model: Any = kind.from_pretrained(folder, dtype=dtype, trust_remote_code=False)
    if adapter:
        adapter.merge_into(model)
    if not sees:
        return model.to(device).eval(), _TextProcessor(folder)
    # Not AutoProcessor: once mlx-vlm has been tried, that returns processors for MLX.
    processor = PROCESSOR_MAPPING[type(model.config)].from_pretrained(folder, trust_remote_code=False)
    return model.to(device).eval(), processor


class TorchEngine(LibraryEngine):
    def __init__(
        self, folder: str, device: str = "cpu", name: str = "", adapter: Adapter | None = None
    ) -> None:
        if device == "cpu":
            dtype, memory = torch.float32, usable_memory()
            torch.set_num_threads(min(torch.get_num_threads(), usable_cores()))
        elif on_zero_gpu():  # there is no device to ask until a comparison starts
            dtype, memory = torch.bfloat16, 48 * 2**30
        else:
            dtype = torch.bfloat16 if torch.cuda.is_bf16_supported() else torch.float16
            memory = torch.cuda.get_device_properties(device).total_memory
        self._model, self.processor = load_model(folder, device, dtype, adapter)
        self._device, self._config = device, self._model.config.get_text_config()
        ends = self._model.generation_config.eos_token_id
        self._describe(name, "transformers", device != "cpu", self._config, ends)
        self.spare_bytes = memory // 16
        self._model.generation_config = GenerationConfig()  # the checkpoint's sampling and penalties

    @torch.inference_mode()
    def _picture(self, image: Image) -> Picture:
        inputs = self._inputs(VERIFIED[self.model_type], [image], add_special_tokens=False)
        layout = inputs[_VISION_INPUT[self.model_type]]
        features = self._model.model.get_image_features(inputs["pixel_values"], layout, return_dict=True)
        features = type(features)(pooler_output=features.pooler_output)  # the rest is large and unused
        kept = {"ids": inputs["input_ids"], "kinds": inputs.get("mm_token_type_ids"), "features": features}
        if self.model_type == "qwen3_5":
            kept["positions"], _ = self._model.model.get_rope_index(kept["ids"], kept["kinds"], layout)
        self._wait()
        return Picture(kept["ids"].shape[1], kept)

    def new_state(self) -> State:
        return State(DynamicCache(config=self._config))

    def read(self, state: State, piece: list[int] | Picture) -> None:
        self._forward(state, piece)
        self._wait()

    def _logits(self, state: State, tokens: list[int]) -> np.ndarray:
        return self._forward(state, tokens).float().cpu().numpy()

    @torch.inference_mode()
    def _forward(self, state: State, piece: list[int] | Picture) -> torch.Tensor:
        extra: dict[str, Any] = {}
        if isinstance(piece, Picture):
            ids, positions = piece.inputs["ids"], piece.inputs.get("positions")
            extra["mm_encoder_outputs"] = {"image": piece.inputs["features"]}
            if self.model_type in GEMMA4_TYPES:  # its two-way attention within an image counts from the start
                extra["mm_token_type_ids"] = torch.nn.functional.pad(piece.inputs["kinds"], (state.length, 0))
        else:
            ids, positions = torch.tensor([piece], device=self._device), None
        if positions is None:
            positions = torch.arange(ids.shape[1], device=self._device)[None]
        positions = positions + state.position
        output = self._model(
            input_ids=ids,
            position_ids=positions,
            cache=state.cache,
            use_cache=True,
            logits_to_keep=1,
            **extra,
        )
        state.length, state.position = state.length + ids.shape[1], int(positions.max()) + 1
        return output.logits[0, -1]

    def size_of(self, state: State) -> int:
        return sum(_bytes(vars(layer)) for layer in state.cache.layers)

    @torch.inference_mode()
    def generate_plainly(self, prompt: str, images: Sequence[Image], begin: Begin, choose: Choose) -> None:
        inputs, room = self._whole_prompt(prompt, images, begin)
        token: int | None = 0

        def only_the_choice(_: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
            nonlocal token
            token = choose(scores[0].float().cpu().numpy())
            scores = torch.full_like(scores, -torch.inf)
            scores[0, token or 0] = 0
            return scores

        def finished(ids: torch.Tensor, *_: Any, **__: Any) -> torch.Tensor:
            return torch.tensor([token is None], device=ids.device)

        self._model.generate(
            **inputs, max_new_tokens=room, logits_processor=[only_the_choice], stopping_criteria=[finished]
        )

    def _inputs(self, prompt: str, images: Sequence[Image], add_special_tokens: bool) -> Any:
        set_image_budget(self.processor, images)
        given = {"text": [prompt], "images": [list(images)] if images else None}
        inputs = self.processor(**given, add_special_tokens=add_special_tokens, return_tensors="pt")
        return inputs.to(self._device, dtype=self._model.dtype)

    def release(self) -> None:
        if torch.cuda.is_initialized():
            torch.cuda.empty_cache()

    def _wait(self) -> None:
        """CUDA works in the background, and its time would be counted in the wrong phase."""
        if self._device != "cpu":
            torch.cuda.synchronize()


def _bytes(value: object) -> int:
    if isinstance(value, torch.Tensor):
        return value.nbytes
    if isinstance(value, dict):
        value = list(value.values())
    return sum(map(_bytes, value)) if isinstance(value, list | tuple) else 0

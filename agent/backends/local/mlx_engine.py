"""A model in mlx-vlm: on the GPU of Apple silicon, or slowly on any CPU."""

from collections.abc import Sequence
from contextlib import closing
from typing import Any

import mlx.core as mx
import numpy as np
import psutil
from mlx_vlm import load, stream_generate
from mlx_vlm.models.cache import make_prompt_cache
from mlx_vlm.utils import prepare_inputs
from PIL.Image import Image

from agent.backends.defaults import room_for_states
from agent.backends.local.engine import VERIFIED, Begin, Choose, Picture, State
from agent.backends.local.library import GEMMA4_TYPES, LibraryEngine, set_image_budget


class MlxEngine(LibraryEngine):
    def __init__(self, folder: str, name: str = "") -> None:
        self._model, self.processor = load(folder, trust_remote_code=False)
        memory = working_set = psutil.virtual_memory().total
        if mx.metal.is_available():
            working_set = int(mx.device_info()["max_recommended_working_set_size"])
            mx.set_wired_limit(working_set)  # or macOS pages the weights out between requests
        else:  # on a CPU, only float32 has fast matrix products
            self._model.set_dtype(mx.float32)
            mx.eval(self._model.parameters())
        config = self._model.config
        ends = getattr(config, "eos_token_id", None)
        self._describe(name, "mlx", mx.metal.is_available(), config.text_config, ends)
        self.spare_bytes = room_for_states(memory, working_set, mx.get_active_memory())
        if self.model_type in GEMMA4_TYPES:
            text_model = self._model.language_model.model
            if not _let_images_follow_a_cache(text_model):
                self.marker = None
            elif self.model_type == "gemma4":
                _keep_global_layers_causal(text_model)

    def _picture(self, image: Image) -> Picture:
        inputs = self._inputs(VERIFIED[self.model_type], [image], add_special_tokens=False)
        ids = inputs["input_ids"]
        embedded = self._model.get_input_embeddings(**inputs).to_dict()
        kept = {name: embedded.get(name) for name in ("inputs_embeds", "per_layer_inputs", "position_ids")}
        if self.model_type in GEMMA4_TYPES:
            kept["mm_token_type_ids"] = (ids == self._model.config.image_token_id).astype(mx.int32)
        kept = {"inputs": ids, **{name: value for name, value in kept.items() if value is not None}}
        mx.eval(kept)
        return Picture(ids.shape[1], kept)

    def new_state(self) -> State:
        return State(make_prompt_cache(self._model.language_model))

    def read(self, state: State, piece: list[int] | Picture) -> None:
        self._forward(state, piece)
        mx.eval([layer.state for layer in state.cache])
        mx.clear_cache()

    def _logits(self, state: State, tokens: list[int]) -> np.ndarray:
        logits = self._forward(state, tokens).astype(mx.float32)
        mx.eval(logits, [layer.state for layer in state.cache])
        return np.array(logits)

    def _forward(self, state: State, piece: list[int] | Picture) -> mx.array:
        inputs = dict(piece.inputs) if isinstance(piece, Picture) else {"inputs": mx.array([piece])}
        count = inputs["inputs"].shape[1]
        if self.model_type == "qwen3_5":  # always given: left alone, it would use the last request's offsets
            positions = inputs.get("position_ids", mx.broadcast_to(mx.arange(count), (3, 1, count)))
            inputs["position_ids"] = positions + state.position
            state.position += int(positions.max().item()) + 1 if isinstance(piece, Picture) else count
        state.length += count
        return self._model.language_model(**inputs, cache=state.cache, logits_to_keep=1).logits[0, -1]

    def size_of(self, state: State) -> int:
        return sum(layer.nbytes for layer in state.cache)

    def generate_plainly(self, prompt: str, images: Sequence[Image], begin: Begin, choose: Choose) -> None:
        inputs, room = self._whole_prompt(prompt, images, begin)
        token: int | None = 0

        def only_the_choice(_: mx.array, logits: mx.array) -> mx.array:
            nonlocal token
            if token is not None:
                token = choose(np.array(logits[0].astype(mx.float32)))
            return mx.where(mx.arange(logits.shape[-1]) == (token or 0), 0.0, -mx.inf)[None]

        options = {"max_tokens": room, "temperature": 0.0, "logits_processors": [only_the_choice], **inputs}
        with closing(stream_generate(self._model, self.processor, prompt, **options)) as stream:
            for _ in stream:
                if token is None:
                    break

    def _inputs(self, prompt: str, images: Sequence[Image], add_special_tokens: bool) -> dict[str, Any]:
        set_image_budget(self.processor, images)
        inputs = prepare_inputs(
            self.processor,
            images=list(images) or None,
            prompts=prompt,
            image_token_index=getattr(self._model.config, "image_token_index", None),
            add_special_tokens=add_special_tokens,
        )
        inputs["mask"] = inputs.pop("attention_mask", None)
        return inputs

    def release(self) -> None:
        mx.clear_cache()


def _let_images_follow_a_cache(text_model: Any) -> bool:
    """In the larger Gemma 4s an image's tokens all see each other, but mlx-vlm silently drops that rule once
    the cache holds anything. The newest keys are the mask's last columns, so apply its rule to those."""
    overlay = getattr(text_model, "_apply_blockwise_bidirectional_overlay", None)
    if overlay is None or not hasattr(text_model, "_make_masks"):
        return False

    def on_the_newest_keys(mask: mx.array, kinds: mx.array) -> mx.array:
        cached = mask.shape[-1] - mask.shape[-2]
        if cached <= 0 or kinds.shape[1] != mask.shape[-2]:
            return overlay(mask, kinds)
        newest = overlay(mask[..., cached:], kinds)
        return mx.concatenate([mx.broadcast_to(mask[..., :cached], (*newest.shape[:-1], cached)), newest], -1)

    text_model._apply_blockwise_bidirectional_overlay = on_the_newest_keys
    return True


def _keep_global_layers_causal(text_model: Any) -> None:
    """transformers applies that rule to `gemma4`'s sliding layers alone, and mlx-vlm to every layer."""
    make_masks = text_model._make_masks

    def masks(hidden: mx.array, cache: Any, kinds: mx.array | None = None) -> list[Any]:
        if kinds is None:
            return make_masks(hidden, cache)
        both = zip(
            text_model.layers, make_masks(hidden, cache, kinds), make_masks(hidden, cache), strict=True
        )
        return [
            two_way if layer.layer_type == "sliding_attention" else causal for layer, two_way, causal in both
        ]

    text_model._make_masks = masks

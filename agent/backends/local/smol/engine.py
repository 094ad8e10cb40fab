"""The model and its caches. Only the model's thread touches this."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import llguidance.hf
import torch
from cachetools import LRUCache
from PIL.Image import Image
from torch import Tensor
from transformers import Idefics3ForConditionalGeneration, Idefics3Processor

from agent.backends.adapter import Adapter
from agent.backends.families import SMOLVLM
from agent.backends.local.prefixes import Prefixes, Saved
from agent.backends.local.smol.decoder import SHORT, Cache, Decoder
from agent.backends.local.smol.kernels import fastest_dtype
from agent.backends.local.smol.reply import Reply
from agent.backends.local.smol.vision import Vision
from agent.backends.protocol import BackendError, Message
from agent.memory import release_memory
from tools.page.pixels import fingerprint

PREFILL_CHUNK = 512  # Stop is noticed between chunks
OPENING = "opening"


@dataclass
class Sequence:
    """What the model has read. An image's tokens stand as its fingerprint, so a match means equal pixels."""

    keys: list[int | str]
    cache: Cache


@dataclass
class Encoded:
    keys: list[int | str]
    embeddings: Tensor
    seconds: float
    opening: Sequence | None = None  # a prompt's start, up to the end of this image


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


class Engine:
    @torch.inference_mode()
    def __init__(self, folder: str, adapter: Adapter | None = None) -> None:
        self.processor: Any = Idefics3Processor.from_pretrained(folder)
        model: Any = Idefics3ForConditionalGeneration.from_pretrained(folder, dtype=fastest_dtype()).eval()
        if adapter:
            adapter.merge_into(model)
        _free_layers_as_read(model.model.text_model)
        _free_layers_as_read(model.model.vision_model.encoder)
        self.decoder = Decoder(model.model.text_model, model.lm_head)
        self.vision = Vision(model.model.vision_model, model.model.connector)
        self.image_token = model.config.image_token_id
        tokenizer = self.processor.tokenizer
        self.tokenizer = llguidance.hf.from_tokenizer(
            tokenizer,
            n_vocab=len(self.decoder.embeddings),
            eos_token=tokenizer.convert_tokens_to_ids(SMOLVLM.end_of_turn[0]),
        )
        self.images: LRUCache[str, Encoded] = LRUCache(4)
        self.prefixes = Prefixes(9)  # eight columns, and the opening of the image in hand

    def forget(self) -> None:
        self.images.clear()
        self.prefixes.clear()

    def start(self, reply: Reply) -> Sequence:
        """Read the part of the prompt that is not cached, and choose the first token."""
        began = time.perf_counter()
        messages, meter = reply.request.messages, reply.meter
        if reply.request.tools:
            raise BackendError("SmolVLM has no function calling. Use --protocol guided or free.")
        meter.prompt = self._render(messages)
        images = [self.encode(image) for message in messages for image in message.images]
        keys, embeddings = self._inputs(meter.prompt, images)
        meter.prompt_tokens = len(keys)
        if len(keys) + reply.request.max_tokens > self.decoder.context:
            raise BackendError(f"The prompt no longer fits the model's {self.decoder.context} tokens.")
        encoded = time.perf_counter()
        meter.phases["image"] += encoded - began

        cache = self._resume(keys, reply.request.lane, images[0].opening if images else None)
        for chunk in embeddings[cache.length :].split(PREFILL_CHUNK):
            if reply.stopped:
                break
            logits = self.decoder([cache], [chunk])
        else:
            reply.advance(logits[0].numpy())
        meter.image_seconds = images[0].seconds if images else 0.0
        meter.seconds = meter.phases["prefill"] = time.perf_counter() - encoded
        return Sequence(keys[: cache.length], cache)

    def step(self, active: dict[Reply, Sequence]) -> None:
        """One more choice for every reply. A long forced run goes alone, so no column alters another."""
        together = [reply for reply in active if len(reply.unread) <= SHORT]
        alone = [[reply] for reply in active if len(reply.unread) > SHORT]
        for batch in filter(None, [together, *alone]):
            began = time.perf_counter()
            caches = [active[reply].cache for reply in batch]
            logits = self.decoder(caches, [self.decoder.embed(reply.unread) for reply in batch])
            for reply, row in zip(batch, logits, strict=True):
                active[reply].keys += reply.unread
                reply.advance(row.numpy())
            seconds = time.perf_counter() - began
            for reply in batch:
                reply.meter.seconds += seconds  # alone, it would have read the same weights
                reply.meter.phases["decode"] += seconds / len(batch)

    def keep(self, reply: Reply, sequence: Sequence) -> None:
        if reply.request.lane:
            self.prefixes[reply.request.lane] = Saved(tuple(sequence.keys), sequence.cache)

    @torch.inference_mode()
    def encode(self, image: Image) -> Encoded:
        """Encode an image, and read the opening that every prompt about it shares."""
        pixels = fingerprint(image)
        if pixels in self.images:
            return self.images[pixels]
        began = time.perf_counter()
        marker = self.processor.image_token
        inputs = self.processor(
            text=marker,
            images=[image],
            size={"longest_edge": SMOLVLM.longest_side},
            add_special_tokens=False,
            return_tensors="pt",
        )
        tokens = inputs["input_ids"][0]
        embeddings = self.decoder.embed(tokens.tolist())
        features = [self.vision(tile) for tile in inputs["pixel_values"][0]]
        embeddings[tokens == self.image_token] = torch.cat(features)
        encoded = Encoded([pixels] * len(tokens), embeddings, 0.0)

        start = self._render((Message("user", "", (image,)),)).partition(marker)[0]
        keys, opening = self._inputs(start + marker, [encoded])
        encoded.opening = Sequence(keys, self.decoder.empty_cache())
        self.decoder([encoded.opening.cache], [opening])
        encoded.seconds = time.perf_counter() - began
        self.images[pixels] = encoded
        return encoded

    def _resume(self, keys: list[int | str], lane: str, opening: Sequence | None) -> Cache:
        """A column's own cache is extended in place. An image's opening is shared, so it is copied."""
        if opening:
            self.prefixes[OPENING] = Saved(tuple(opening.keys), opening.cache)
        slot, shared = self.prefixes.longest(keys[:-1], [lane, OPENING] if opening else [lane], rewinds=True)
        if not shared:
            return self.decoder.empty_cache()
        cache = self.prefixes.pop(slot).state
        cache = cache.copy(spare=len(keys)) if slot == OPENING else cache
        cache.length = shared
        return cache

    def _render(self, messages: tuple[Message, ...]) -> str:
        chat = [
            {
                "role": m.role,
                "content": [*({"type": "image"} for _ in m.images), {"type": "text", "text": m.text}],
            }
            for m in messages
        ]
        return self.processor.apply_chat_template(chat, add_generation_prompt=True, tokenize=False)

    def _inputs(self, prompt: str, images: list[Encoded]) -> tuple[list[int | str], Tensor]:
        pieces = prompt.split(self.processor.image_token)
        if len(pieces) != len(images) + 1:
            raise BackendError("The prompt holds an image marker without an image.")
        keys: list[int | str] = []
        embeddings = []
        for piece, image in zip(pieces, [*images, None], strict=True):
            tokens = self.processor.tokenizer.encode(piece, add_special_tokens=False)
            keys += tokens
            embeddings.append(self.decoder.embed(tokens))
            if image:
                keys += image.keys
                embeddings.append(image.embeddings)
        return keys, torch.cat(embeddings)

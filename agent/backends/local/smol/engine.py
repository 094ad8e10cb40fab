"""The model and its caches. Only the model's thread touches this."""

import re
import time
from collections.abc import Callable, Iterator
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
MOST_PAGES = 24  # a whole case, and a few crops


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


class _Stopped(Exception):
    """Stop was pressed while pages were being encoded."""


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
        self.pages: LRUCache[str, Encoded] = LRUCache(MOST_PAGES)  # without an opening, so they are small
        self.prefixes = Prefixes(9)  # eight columns, and the opening of the image in hand

    def forget(self) -> None:
        self.images.clear()
        self.pages.clear()
        self.prefixes.clear()

    def start(self, reply: Reply) -> Sequence:
        """Read the part of the prompt that is not cached, and choose the first token."""
        began = time.perf_counter()
        messages, meter = reply.request.messages, reply.meter
        if reply.request.tools:
            raise BackendError("SmolVLM has no function calling. Use --protocol guided or free.")
        meter.prompt = self._render(messages)
        groups = [message.images for message in messages if message.images]
        try:
            images = [self.encode(*group, stopped=lambda: reply.stopped) for group in groups]
        except _Stopped:
            return Sequence([], self.decoder.empty_cache())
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
    def encode(self, image: Image, *more: Image, stopped: Callable[[], bool] = bool) -> Encoded:
        """Encode one message's images, and read the opening that every prompt about them shares."""
        prints = [fingerprint(one) for one in (image, *more)]
        if (name := " ".join(prints)) in self.images:
            return self.images[name]
        pages = []
        for one, pixels in zip((image, *more), prints, strict=True):
            if stopped():
                raise _Stopped
            pages.append(self.pages.get(pixels) or self.pages.setdefault(pixels, self._page(one, pixels)))
        began = time.perf_counter()
        encoded = Encoded(
            [key for page in pages for key in page.keys], torch.cat([page.embeddings for page in pages]), 0.0
        )

        marker = self.processor.image_token
        start = self._render((Message("user", "", (image,)),)).partition(marker)[0]
        keys, opening = self._inputs(start + marker, [encoded])
        encoded.opening = Sequence(keys, self.decoder.empty_cache())
        for chunk in opening.split(PREFILL_CHUNK):
            if stopped():
                raise _Stopped
            self.decoder([encoded.opening.cache], [chunk])
        encoded.seconds = sum(page.seconds for page in pages) + time.perf_counter() - began
        if more:  # the opening of many pages is large, so only the latest is kept
            for old in [old for old in self.images if " " in old]:
                del self.images[old]
        self.images[name] = encoded
        return encoded

    def _page(self, image: Image, pixels: str) -> Encoded:
        began = time.perf_counter()
        inputs = self.processor(
            text=self.processor.image_token,
            images=[image],
            size={"longest_edge": SMOLVLM.longest_side},
            add_special_tokens=False,
            return_tensors="pt",
        )
        tokens = inputs["input_ids"][0]
        embeddings = self.decoder.embed(tokens.tolist())
        features = [self.vision(tile) for tile in inputs["pixel_values"][0]]
        embeddings[tokens == self.image_token] = torch.cat(features)
        return Encoded([pixels] * len(tokens), embeddings, time.perf_counter() - began)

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
        """One message's images stand side by side in the prompt, and count as one."""
        pieces = re.split(f"(?:{re.escape(self.processor.image_token)})+", prompt)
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

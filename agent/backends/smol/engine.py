"""The model and its caches. Only the model's thread touches this."""

import time
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

import llguidance.hf
import torch
from cachetools import LRUCache
from PIL.Image import Image
from torch import Tensor
from transformers import Idefics3ForConditionalGeneration, Idefics3Processor

from agent.backends.adapter import Adapter
from agent.backends.families import SMOLVLM
from agent.backends.protocol import BackendError, Message
from agent.backends.smol.decoder import SHORT, Cache, Decoder
from agent.backends.smol.kernels import fastest_dtype
from agent.backends.smol.reply import Reply
from agent.backends.smol.vision import Vision
from tools.page.pixels import fingerprint

PREFILL_CHUNK = 512  # Stop is noticed between chunks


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


class Engine:
    def __init__(self, folder: str, adapter: Adapter | None = None) -> None:
        self.processor: Any = Idefics3Processor.from_pretrained(folder)
        model: Any = Idefics3ForConditionalGeneration.from_pretrained(folder, dtype=fastest_dtype()).eval()
        if adapter:
            adapter.merge_into(model)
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
        self.lanes: LRUCache[str, Sequence] = LRUCache(8)

    def forget(self) -> None:
        self.images.clear()
        self.lanes.clear()

    def start(self, reply: Reply) -> Sequence:
        """Read the part of the prompt that is not cached, and choose the first token."""
        began = time.perf_counter()
        messages = reply.request.messages
        if reply.request.tools:
            raise BackendError("SmolVLM has no function calling. Use --protocol guided or free.")
        reply.prompt = self._render(messages)
        images = [self.encode(image) for message in messages for image in message.images]
        keys, embeddings = self._inputs(reply.prompt, images)
        reply.prompt_tokens = len(keys)
        if len(keys) + reply.request.max_tokens > self.decoder.context:
            raise BackendError(f"The prompt no longer fits the model's {self.decoder.context} tokens.")
        encoded = time.perf_counter()
        reply.phases["image"] += encoded - began

        known = self.lanes.pop(reply.request.lane, None)
        opening = images[0].opening if images else None
        if opening and _shared(opening, keys) > _shared(known, keys):
            known = Sequence(opening.keys, opening.cache.copy(spare=len(keys)))
        cache = known.cache if known else self.decoder.empty_cache()
        cache.length = min(_shared(known, keys), len(keys) - 1)
        for chunk in embeddings[cache.length :].split(PREFILL_CHUNK):
            if reply.stopped:
                break
            logits = self.decoder([cache], [chunk])
        else:
            reply.advance(logits[0])
        reply.image_seconds = images[0].seconds if images else 0.0
        reply.seconds = reply.phases["prefill"] = time.perf_counter() - encoded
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
                reply.advance(row)
            seconds = time.perf_counter() - began
            for reply in batch:
                reply.seconds += seconds  # alone, it would have read the same weights
                reply.phases["decode"] += seconds / len(batch)

    def keep(self, reply: Reply, sequence: Sequence) -> None:
        if reply.request.lane:
            self.lanes[reply.request.lane] = sequence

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


def _shared(sequence: Sequence | None, keys: list[int | str]) -> int:
    pairs = zip(sequence.keys if sequence else [], keys, strict=False)
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], pairs))

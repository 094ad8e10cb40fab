"""The model and its caches. Only the model's thread touches this."""

import re
import time
from collections.abc import Generator, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from cachetools import LRUCache
from PIL.Image import Image

from agent.backends.adapter import Adapter
from agent.backends.local.prefixes import Prefixes, Saved
from agent.backends.local.smol.cache import GROWTH, Cache
from agent.backends.local.smol.draft import draft
from agent.backends.local.smol.onnx.runtime import OnnxRuntime
from agent.backends.local.smol.processor import IMAGE, Processor
from agent.backends.local.smol.reply import Reply
from agent.backends.protocol import BackendError, Message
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
    embeddings: np.ndarray
    seconds: float
    opening: Sequence | None = None  # a prompt's start, up to the end of this image


class SmolModel:
    def __init__(self, folder: str, adapter: Adapter | None = None) -> None:
        self.runtime = OnnxRuntime(Path(folder), adapter)
        self.processor = Processor(Path(folder))
        self.tokenizer = self.processor.for_grammars(self.runtime.vocabulary)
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
            raise BackendError("SmolVLM has no function calling. Use --protocol taught or free.")
        meter.prompt = self.processor.render(messages)
        images = [self.encoded(group) for group in reply.images]
        keys, embeddings = self._inputs(meter.prompt, images)
        meter.prompt_tokens = len(keys)
        if len(keys) + reply.request.max_tokens > self.runtime.context:
            raise BackendError(f"The prompt no longer fits the model's {self.runtime.context} tokens.")
        encoded = time.perf_counter()
        meter.phases["image"] += encoded - began

        cache = self._resume(keys, images[0].opening if images else None)
        known = meter.spared_tokens = cache.length
        for chunk in _chunks(embeddings[known:]):
            if reply.stopped:
                break
            logits = self.runtime.read([cache], [chunk])
        else:
            reply.advance(logits[0])
        meter.seconds = meter.phases["prefill"] = time.perf_counter() - encoded
        for image in [image for image in images if image.seconds]:
            if reply.request.lane:
                meter.image_seconds, meter.image_tokens = image.seconds, len(image.keys)
            else:  # a tool's look at a crop is part of its step
                meter.seconds += image.seconds
            image.seconds = 0.0
        sequence = Sequence(keys[: cache.length], cache)
        self.keep(reply, sequence)  # at once, since the other columns' prompts begin alike
        return sequence

    def step(self, active: dict[Reply, Sequence]) -> None:
        """One pass for all the replies. Each gains a choice, and more if its next tokens were guessed."""
        began = time.perf_counter()
        guesses = {reply: reply.possible(draft(active[reply].keys + reply.unread)) for reply in active}
        caches = [sequence.cache for sequence in active.values()]
        inputs = [self.runtime.embed(reply.unread + guess) for reply, guess in guesses.items()]
        wanted = [1 + len(guess) for guess in guesses.values()]
        logits = np.split(self.runtime.read(caches, inputs, wanted), np.cumsum(wanted)[:-1])
        for (reply, guess), rows in zip(guesses.items(), logits, strict=True):
            sequence = active[reply]
            sequence.keys += reply.unread
            sequence.keys += guess[: reply.follow(guess, rows)]
            sequence.cache.length = len(sequence.keys)  # which forgets the wrong guesses
        seconds = time.perf_counter() - began
        for reply in active:
            reply.meter.seconds += seconds / len(active)
            reply.meter.phases["decode"] += seconds / len(active)

    def keep(self, reply: Reply, sequence: Sequence) -> None:
        if reply.request.lane:
            self.prefixes[reply.request.lane] = Saved(tuple(sequence.keys), sequence.cache)

    def encoded(self, images: tuple[Image, ...]) -> Encoded:
        for _ in self.encoding([images]):
            pass
        return self.images[" ".join(map(fingerprint, images))]

    def encoding(self, groups: list[tuple[Image, ...]]) -> Iterator[None]:
        """Encode each message's images. It pauses before any work, and after each tile or chunk."""
        for images in groups:
            prints = [fingerprint(image) for image in images]
            if (name := " ".join(prints)) not in self.images:
                yield
            if name in self.images:  # another column may have seen to it in that pause
                continue
            pages = []
            for image, pixels in zip(images, prints, strict=True):
                pages.append(self.pages.get(pixels) or (yield from self._page(image, pixels)))
            encoded = yield from self._opened(pages, images[0])
            if len(images) > 1:  # the opening of many pages is large, so only the latest is kept
                for old in [old for old in self.images if " " in old]:
                    del self.images[old]
            self.images[name] = encoded

    def _page(self, image: Image, pixels: str) -> Generator[None, None, Encoded]:
        began = time.perf_counter()
        tokens, tiles = self.processor.tiles(image)
        page, features = Encoded([pixels] * len(tokens), self.runtime.embed(tokens), 0.0), []
        for tile in tiles:
            features.append(self.runtime.see(tile))
            page.seconds += time.perf_counter() - began
            yield
            began = time.perf_counter()
        page.embeddings[np.array(tokens) == self.processor.image_token] = np.concatenate(features)
        self.pages[pixels] = page
        return page

    def _opened(self, pages: list[Encoded], first: Image) -> Generator[None, None, Encoded]:
        """The pages as one, with the opening that every prompt about them shares."""
        encoded = Encoded(
            [key for page in pages for key in page.keys],
            np.concatenate([page.embeddings for page in pages]),
            sum(page.seconds for page in pages),
        )
        start = self.processor.render((Message("user", "", (first,)),)).partition(IMAGE)[0]
        keys, opening = self._inputs(start + IMAGE, [encoded])
        encoded.opening = Sequence(keys, self.runtime.empty_cache())
        for chunk in _chunks(opening):
            began = time.perf_counter()
            self.runtime.read([encoded.opening.cache], [chunk])
            encoded.seconds += time.perf_counter() - began
            yield
        return encoded

    def _resume(self, keys: list[int | str], opening: Sequence | None) -> Cache:
        """A copy of whichever cache shares the longest start."""
        if opening:
            self.prefixes[OPENING] = Saved(tuple(opening.keys), opening.cache)
        slot, shared = self.prefixes.longest(keys[:-1], self.prefixes, rewinds=True)
        cache = self.prefixes.peek(slot).state if shared else self.runtime.empty_cache()
        return replace(cache, length=shared).copy(spare=len(keys) - shared + GROWTH)

    def _inputs(self, prompt: str, images: list[Encoded]) -> tuple[list[int | str], np.ndarray]:
        """One message's images stand side by side in the prompt, and count as one."""
        pieces = re.split(f"(?:{IMAGE})+", prompt)
        if len(pieces) != len(images) + 1:
            raise BackendError("The prompt holds an image marker without an image.")
        keys: list[int | str] = []
        embeddings = []
        for piece, image in zip(pieces, [*images, None], strict=True):
            tokens = self.processor.tokens(piece)
            keys += tokens
            embeddings.append(self.runtime.embed(tokens))
            if image:
                keys += image.keys
                embeddings.append(image.embeddings)
        return keys, np.concatenate(embeddings)


def _chunks(embeddings: np.ndarray) -> list[np.ndarray]:
    return [embeddings[at : at + PREFILL_CHUNK] for at in range(0, len(embeddings), PREFILL_CHUNK)]

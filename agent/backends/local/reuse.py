"""Reading a prompt without repeating work: each image is encoded once, and known prefixes are resumed.

A sliding window or a recurrent layer cannot be rewound, so states are copied at chosen points and only ever
extended.
"""

import copy
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import takewhile
from typing import cast

from cachetools import LRUCache
from PIL.Image import Image

from agent.backends.local.engine import Engine, Picture, State
from agent.backends.local.prefixes import Prefixes, Saved, Units
from tools.page.pixels import fingerprint

MOST_PICTURES = 24  # a whole case, and a few crops
MOST_STATES = 8
CHUNK = 512  # tokens read between looks at the cancel flag
TAIL = 24  # the end of a prompt closes one turn and opens the next, and a later prompt may differ there


@dataclass
class Meter:
    """What one request cost."""

    prompt_tokens: int = 0
    phases: dict[str, float] = field(default_factory=lambda: defaultdict(float))
    spared_tokens: int = 0
    image_seconds: float = 0.0  # reading the page's images, unless an earlier request has reported that
    image_tokens: int = 0
    image_spent: float = 0.0  # the part of that which this request really spent
    seconds: float = 0.0
    prompt: str = ""

    @contextmanager
    def phase(self, name: str) -> Iterator[None]:
        began = time.perf_counter()
        try:
            yield
        finally:
            self.phases[name] += time.perf_counter() - began


class Reader:
    def __init__(self, engine: Engine, marker: str) -> None:
        self._engine, self._marker = engine, marker
        self._pictures: LRUCache[str, tuple[Picture, float]] = LRUCache(MOST_PICTURES)
        self._saved = Prefixes(MOST_STATES)
        self.crowded = False  # the states of a page and two columns do not fit together

    def fits(self, prompt: str, images: Sequence[Image]) -> bool:
        """A checkpoint may bring a template that marks its images in another way."""
        return prompt.count(self._marker) == len(images) and not prompt.endswith(self._marker)

    def forget(self) -> None:
        self._pictures.clear()
        self._saved.clear()

    def picture(self, image: Image, key: str) -> tuple[Picture, float]:
        """The encoded image, and what encoding it cost."""
        if key not in self._pictures:
            began = time.perf_counter()
            self._pictures[key] = self._engine.encode(image, self._marker), time.perf_counter() - began
        return self._pictures[key]

    def read(
        self, prompt: str, images: Sequence[Image], lane: str, meter: Meter, stopped: Callable[[], bool]
    ) -> tuple[State, list[int]] | None:
        """The state near the prompt's end and the tokens that remain; None if stopped first."""
        keys = [fingerprint(image) for image in images]
        units = self._units(prompt, keys)
        state, done = self._resume(units, meter)
        meter.spared_tokens = state.length
        head = units.index(keys[0]) + 1 if keys else 0
        end = max(done, len(units) - TAIL, *(at + 1 for at, unit in enumerate(units) if unit in keys), 0)
        while done < end:
            if stopped():
                return None
            began, unit = time.perf_counter(), units[done]
            piece: list[int] | Picture
            if isinstance(unit, str):
                with meter.phase("image"):
                    piece, encoding = self.picture(images[keys.index(unit)], unit)
            else:
                piece, encoding = _text_run(units[done : min(end, done + CHUNK)]), 0.0
            encoded = time.perf_counter()
            with meter.phase("prefill"):
                self._engine.read(state, piece)
            done += len(piece) if isinstance(piece, list) else 1
            if done <= head and lane:
                meter.spared_tokens = meter.image_tokens = state.length
                meter.image_seconds += encoding + time.perf_counter() - encoded
                meter.image_spent += time.perf_counter() - began
            if done == head or (done == end and lane):
                with meter.phase("prefill"):
                    self._save(units[:done] if done == head else lane, units[:done], state, meter)
        meter.prompt_tokens = state.length + len(units) - done
        return state, _text_run(units[done:])

    def _units(self, prompt: str, keys: list[str]) -> Units:
        units: list[int | str] = []
        for number, text in enumerate(prompt.split(self._marker)):
            units += self._engine.processor.tokenizer.encode(text, add_special_tokens=False)
            units += keys[number : number + 1]
        return tuple(units)

    def _resume(self, units: Units, meter: Meter) -> tuple[State, int]:
        slot, done = self._saved.longest(units[:-1], self._saved, rewinds=False)
        if not done:
            return self._engine.new_state(), 0
        with meter.phase("prefill"):
            return copy.deepcopy(self._saved[slot].state), done

    def _save(self, slot: str | Units, units: Units, state: State, meter: Meter) -> None:
        self._saved.pop(slot, None)
        size = self._engine.size_of(state)
        self.crowded = 3 * size > self._engine.spare_bytes
        if self._saved.make_room(size, self._engine.spare_bytes):
            self._saved[slot] = Saved(units, copy.deepcopy(state), size)


def _text_run(units: Units) -> list[int]:
    """The tokens before the first image."""
    return cast(list[int], list(takewhile(lambda unit: not isinstance(unit, str), units)))

"""Reading a prompt without repeating work: each image is encoded once, and known prefixes are resumed.

An image stands in a prefix as the fingerprint of its pixels, never as its placeholder tokens.
"""

from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import cast

from cachetools import Cache, LRUCache
from PIL.Image import Image

from agent.backends.local.engine import Engine, Picture, State
from agent.backends.local.writer import Meter
from agent.backends.protocol import BackendError, Request
from tools.page.pixels import fingerprint

MOST_PICTURES = 24  # a whole case, and a few crops
MOST_STATES = 12
CHUNK = 512  # tokens read between looks at the cancel flag
TAIL = 24  # the end of a prompt closes one turn and opens the next, and a later prompt may differ there
LENGTHS = (0, 2, 4, 6, 8)  # how far to guess, by how many of the latest tokens have been seen together before

Units = list[int | str]  # token ids and fingerprints


@dataclass(frozen=True)
class Prompt:
    request: Request
    units: Units
    images: dict[str, Image]  # by fingerprint
    opening: int  # how many units reach to the end of the page's images. Every column shares those

    @property
    def pages(self) -> list[str]:
        return [unit for unit in self.units[: self.opening] if isinstance(unit, str)]


@dataclass
class Encoding:
    """An image on its way through the model. Whichever request needs it goes on with the work."""

    work: Iterator[Picture | None]
    picture: Picture | None = None
    seconds: float = 0.0  # these two: what it has cost as a page, and no request has yet reported
    tokens: int = 0


@dataclass(frozen=True)
class Saved:
    units: Units
    state: State
    size: int
    payer: Meter  # of the request that read it


class Reader:
    def __init__(self, engine: Engine, marker: str) -> None:
        self._engine, self._marker = engine, marker
        self._encodings: LRUCache[str, Encoding] = LRUCache(MOST_PICTURES)
        self._saved: LRUCache[str, Saved] = LRUCache(MOST_STATES)  # by lane, or by an opening's pages
        self.crowded = False  # the states of a page and two columns do not fit together

    def forget(self) -> None:
        self._encodings.clear()
        self._saved.clear()

    def prompt(self, request: Request, text: str, images: Sequence[Image]) -> Prompt | None:
        """None if a checkpoint's template marks its images in another way."""
        if text.count(self._marker) != len(images) or text.endswith(self._marker):
            return None
        keys, units = [fingerprint(image) for image in images], Units()
        for number, piece in enumerate(text.split(self._marker)):
            units += [*self._engine.vocabulary.encode(piece), *keys[number : number + 1]]
        pages = len(request.messages[0].images) if request.lane else 0  # a tool's look is at a crop
        opening = _after_images(units)[pages - 1] if pages else 0
        return Prompt(request, units, dict(zip(keys, images, strict=True)), opening)

    def has_opening(self, prompt: Prompt) -> bool:
        return self._longest(prompt.units[: prompt.opening])[1] == prompt.opening

    def read(self, prompt: Prompt, meter: Meter, end: int = 0) -> Generator[None, None, tuple[State, int]]:
        """Read to near the prompt's end, a piece at a time. Returns the state, and the units in it."""
        units, tail = prompt.units, 1 if self._engine.rewinds else TAIL
        end = end or max(len(units) - tail, *_after_images(units), 0)
        with meter.phase("prefill"):
            state, done = self._resume(units[:-1], meter)
        while done < end:
            require_room(self._engine, state.length + len(units) - done, prompt.request)
            yield
            if isinstance(key := units[done], str):
                yield from self._see(state, key, prompt.images[key], meter, is_page=done < prompt.opening)
                done += 1
            else:
                tokens = text_run(units[done : min(end, done + CHUNK)])
                with meter.phase("prefill"):
                    self._engine.read(state, tokens)
                done += len(tokens)
            if done in (prompt.opening, end):
                slot = " ".join(prompt.pages) if done == prompt.opening else prompt.request.lane
                self.save(slot, units[:done], state, meter)
        meter.prompt_tokens = state.length + len(units) - done
        return state, done

    def report_pages(self, prompt: Prompt, meter: Meter) -> None:
        """Once for each page, whoever did the work."""
        for page in filter(None, map(self._encodings.get, prompt.pages)):
            meter.image_seconds += page.seconds
            meter.image_tokens += page.tokens
            page.seconds, page.tokens = 0.0, 0

    def save(self, slot: str, units: Units, state: State, meter: Meter) -> None:
        """A state that rewinds is only ever appended to, so it needs no copy."""
        self._saved.pop(slot, None)
        size, room = self._engine.size_of(state), self._engine.spare_bytes
        self.crowded = 3 * size > room
        if slot and size <= room:
            while size + sum(saved.size for _, saved in self._peek()) > room:
                self._saved.popitem()
            with meter.phase("prefill"):
                kept = replace(state) if self._engine.rewinds else self._engine.copy(state)
            self._saved[slot] = Saved(list(units), kept, size, meter)

    def _see(self, state: State, key: str, image: Image, meter: Meter, is_page: bool) -> Iterator[None]:
        encoding = self._encodings.setdefault(key, Encoding(self._engine.encode(image)))

        @contextmanager
        def timed(phase: str) -> Iterator[None]:
            before = meter.phases[phase]
            with meter.phase(phase):
                yield
            if is_page:
                encoding.seconds += meter.phases[phase] - before
                meter.on_the_page += meter.phases[phase] - before

        while encoding.picture is None:
            with timed("image"):
                encoding.picture = next(encoding.work)
            yield
        with timed("prefill"):
            self._engine.read(state, encoding.picture)
        if is_page:
            encoding.tokens += encoding.picture.tokens
            meter.spared_tokens += encoding.picture.tokens

    def _resume(self, units: Units, meter: Meter) -> tuple[State, int]:
        slot, done = self._longest(units)
        if not done:
            return self._engine.new_state(), 0
        saved = self._saved[slot]
        state = self._engine.copy(replace(saved.state, length=saved.state.length - len(saved.units) + done))
        meter.spared_tokens = state.length
        if saved.payer.is_open:
            _share(saved.payer, meter, state.length, saved.state.length)
        return state, done

    def _longest(self, units: Units) -> tuple[str, int]:
        """The slot that spares the most reading, and how much. Only text can be rewound."""
        best = "", 0
        for slot, saved in self._peek():
            pairs = zip(saved.units, units, strict=False)
            shared = len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))
            rest = saved.units[shared:]
            if not rest:
                self._saved.get(slot)  # counts as a use
            if not rest or (self._engine.rewinds and text_run(rest) == rest):
                best = max(best, (slot, shared), key=lambda match: match[1])
        return best

    def _peek(self) -> list[tuple[str, Saved]]:
        """This does not count as a use."""
        return [(slot, Cache.__getitem__(self._saved, slot)) for slot in self._saved]


def _share(payer: Meter, borrower: Meter, borrowed: int, held: int) -> None:
    """Two columns split the cost of text that both need, or whichever came second would look the cheaper."""
    if (tokens := (borrowed - payer.spared_tokens) // 2) > 0:
        on_text = sum(payer.phases.values()) - payer.on_the_page - payer.phases.get("decode", 0.0)
        seconds = on_text * tokens / (held - payer.spared_tokens)
        payer.phases["prefill"] -= seconds
        payer.spared_tokens += tokens
        borrower.phases["prefill"] += seconds
        borrower.spared_tokens -= tokens


def require_room(engine: Engine, prompt_tokens: int, request: Request) -> None:
    needed = prompt_tokens + request.max_tokens
    if engine.context and needed > engine.context:
        raise BackendError(
            f"This step needs {needed:,} tokens, and the model's context is {engine.context:,}."
        )


def _after_images(units: Units) -> list[int]:
    return [at for at, unit in enumerate(units, 1) if isinstance(unit, str)]


def text_run(units: Units) -> list[int]:
    """The tokens before the first image."""
    return cast(list[int], list(takewhile(lambda unit: not isinstance(unit, str), units)))


def draft(units: Units) -> list[int]:
    """A guess at the next tokens, most of which are copied from the prompt. A wrong one costs only time.

    It is what followed the longest, and then the latest, earlier occurrence of the end of `units`.
    """
    longest, after = 0, 0
    for end in [at + 1 for at, unit in enumerate(units[:-1]) if unit == units[-1]]:
        matched = 1
        while matched < min(end, len(LENGTHS) - 1) and units[end - matched - 1] == units[-matched - 1]:
            matched += 1
        longest, after = max((longest, after), (matched, end))
    return text_run(units[after : after + LENGTHS[longest]])

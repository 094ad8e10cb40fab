"""From logits to streamed text: the grammar, sampling, and when to stop. Every local model shares this."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, Protocol

import numpy as np
from llguidance import LLMatcher, LLTokenizer
from tokenizers.decoders import DecodeStream

from agent.backends.local.doubt import Doubt
from agent.backends.local.reuse import Meter
from agent.backends.protocol import BackendError, Request, Usage


class Tokens(Protocol):
    ends: list[int]

    @property
    def for_grammars(self) -> LLTokenizer: ...

    def speller(self) -> Callable[[int], str | None]:
        """Is given a reply's tokens one by one, and returns each character once it is whole."""

    def decode(self, tokens: list[int]) -> str: ...


class Vocabulary:
    def __init__(self, tokenizer: Any, size: int, end_tokens: list[int], end_of_turn: tuple[str, ...]):
        self.tokenizer, self._size = tokenizer, size
        added = tokenizer.get_added_vocab()
        ends = [*(added.get(text) for text in end_of_turn), *end_tokens, tokenizer.eos_token_id]
        self.ends = list(dict.fromkeys(token for token in ends if token is not None))

    @cached_property
    def for_grammars(self) -> LLTokenizer:
        """A second or more to build, and the free-text protocol never needs it."""
        from llguidance.hf import from_tokenizer

        return from_tokenizer(self.tokenizer, max(self._size, len(self.tokenizer)), self.ends)

    def speller(self) -> Callable[[int], str | None]:
        stream = DecodeStream(skip_special_tokens=False)  # native calls are made of special tokens
        return lambda token: stream.step(self.tokenizer.backend_tokenizer, token)

    def decode(self, tokens: list[int]) -> str:
        return self.tokenizer.decode(tokens, skip_special_tokens=True)


class Writer:
    def __init__(self, request: Request, vocabulary: Tokens, send: Callable[[str], None]) -> None:
        self.text, self.tokens, self.log_probability = "", list[int](), 0.0
        self.done = self.cut_off = request.max_tokens <= 0
        self.request, self._vocabulary, self._send = request, vocabulary, send
        self._random = np.random.default_rng(request.seed % 2**64)
        self._spell, self._doubt, self.meter = vocabulary.speller(), Doubt(), Meter()
        self._matcher = None
        if request.grammar is not None:
            grammar = LLMatcher.grammar_from_regex(request.grammar)
            self._matcher = LLMatcher(vocabulary.for_grammars, grammar, log_level=0)
            if self._matcher.is_error():
                raise BackendError("The grammar for this step could not be compiled.")

    def write(self, text: str) -> None:
        if text:
            self.text += text
            self._send(text)

    def usage(self) -> Usage:
        return Usage(
            self.meter.prompt,
            self.meter.prompt_tokens,
            len(self.tokens),
            seconds=self.meter.seconds,
            spared_tokens=self.meter.spared_tokens,
            image_seconds=self.meter.image_seconds,
            image_tokens=self.meter.image_tokens,
            log_probability=self.log_probability,
            cut_off=self.cut_off,
            phases=dict(self.meter.phases),
            least_probability=self._doubt.probability,
            wavered=self._doubt.wavered(self.tokens, self._vocabulary.decode),
        )

    def opening(self) -> list[int]:
        """The tokens that the grammar forces before any choice."""
        return self._take(self._forced())

    def advance(self, logits: np.ndarray) -> list[int]:
        """Choose a token. Returns it, with those that the grammar then forces."""
        token = self._choose(np.asarray(logits))
        if token in self._vocabulary.ends:
            self.done = True
            return []
        if self._matcher and not self._matcher.consume_token(token):
            raise BackendError("The grammar for this step is too complex to follow.")
        return self._take([token, *self._forced()])

    def _forced(self) -> list[int]:
        if not self._matcher:
            return []
        forced = self._matcher.compute_ff_tokens()
        self._matcher.consume_tokens(forced)
        return forced

    def _take(self, tokens: list[int]) -> list[int]:
        stop_when = self.request.stop_when
        for count, token in enumerate(tokens, 1):
            if self.done:
                break
            self.tokens.append(token)
            self.write(self._spell(token) or "")
            matched = count == len(tokens) and self._matcher is not None and self._matcher.is_stopped()
            complete = matched or (stop_when is not None and stop_when(self.text))
            self.cut_off = not complete and len(self.tokens) >= self.request.max_tokens
            self.done = complete or self.cut_off
        return tokens

    def _choose(self, logits: np.ndarray) -> int:
        if not np.isfinite(logits.max()):
            raise BackendError("The model's arithmetic overflowed on this machine.")
        own, forced = logits, False
        if self._matcher:
            allowed = np.frombuffer(self._matcher.compute_logit_bias(), np.uint8)[: len(logits)]
            logits = np.where(allowed > 0, logits, -np.inf)
            forced = np.count_nonzero(allowed) == 1
        logits = logits - logits.max()
        if self.request.temperature > 0:
            weights = np.exp(logits.astype(np.float64) / self.request.temperature)
            token = int(self._random.choice(len(weights), p=weights / weights.sum()))
        else:
            token = int(logits.argmax())
        self.log_probability += float(logits[token] - np.log(np.exp(logits).sum()))
        if not forced:
            self._doubt.note(own, token, len(self.tokens))
        return token

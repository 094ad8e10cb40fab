"""From logits to streamed text: the grammar, sampling, and when to stop. Every local model shares this."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from llguidance import LLMatcher, LLTokenizer
from tokenizers import Tokenizer
from tokenizers.decoders import DecodeStream

from agent.backends.local.doubt import Doubt
from agent.backends.protocol import BackendError, Request, Usage


class Vocabulary:
    def __init__(
        self, tokenizer: Tokenizer, size: int, ends: Iterable[str | int | None], makes_calls: bool = True
    ) -> None:
        self.tokenizer = copy(tokenizer)
        self.tokenizer.no_truncation()  # a fine-tuned model's file may still hold its trainer's settings
        self.tokenizer.no_padding()
        found = (tokenizer.token_to_id(end) if isinstance(end, str) else end for end in ends)
        self.ends = list(dict.fromkeys(token for token in found if token is not None))
        self.makes_calls = makes_calls  # native calls are made of special tokens, which must then be spelt
        self._size = max(size, tokenizer.get_vocab_size())

    @cached_property
    def for_grammars(self) -> LLTokenizer:
        """A second or more to build for a large model, which never needs it."""
        return LLTokenizer(self.tokenizer.to_str(), n_vocab=self._size, eos_token=self.ends)

    def encode(self, text: str) -> list[int]:
        return self.tokenizer.encode(text, add_special_tokens=False).ids


@dataclass
class Meter(Usage):
    """What one request has cost so far."""

    on_the_page: float = 0.0  # the seconds of its phases that went on the page's images
    is_open: bool = True  # it has not been reported yet

    @contextmanager
    def phase(self, name: str) -> Iterator[None]:
        began = time.perf_counter()
        try:
            yield
        finally:
            self.phases[name] += time.perf_counter() - began


class Writer:
    def __init__(self, request: Request, vocabulary: Vocabulary, send: Callable[[str], None]) -> None:
        self.text, self.tokens, self.log_probability = "", list[int](), 0.0
        self.unread: list[int] = []  # chosen or forced, but not yet through the model
        self.done = self.cut_off = request.max_tokens <= 0
        self.request, self._vocabulary, self._send = request, vocabulary, send
        self._random, self._doubt = np.random.default_rng(request.seed % 2**64), Doubt()
        self._speller = DecodeStream(skip_special_tokens=not vocabulary.makes_calls)
        self._matcher: LLMatcher | None = None

    def open(self) -> None:
        """Write the tokens that the grammar forces before any choice."""
        if self.request.grammar is not None:
            grammar = LLMatcher.grammar_from_regex(self.request.grammar)
            self._matcher = LLMatcher(self._vocabulary.for_grammars, grammar, log_level=0)
            if self._matcher.is_error():
                raise BackendError("The grammar for this step could not be compiled.")
        self._take(self._forced())

    def write(self, text: str) -> None:
        if text:
            self.text += text
            self._send(text)

    def usage(self, meter: Meter) -> Usage:
        meter.is_open, meter.seconds = False, max(0.0, sum(meter.phases.values()) - meter.on_the_page)
        meter.output_tokens, meter.cut_off = len(self.tokens), self.cut_off
        meter.log_probability, meter.least_probability = self.log_probability, self._doubt.probability
        meter.wavered = self._doubt.wavered(self.tokens, self._vocabulary.tokenizer.decode)
        return meter

    def advance(self, logits: np.ndarray) -> None:
        """Choose a token. It is then unread, with those that the grammar forces after it."""
        token = self._choose(np.asarray(logits))
        if token in self._vocabulary.ends:
            self.done, self.unread = True, []
        elif self._matcher and not self._matcher.consume_token(token):
            raise BackendError("The grammar for this step is too complex to follow.")
        else:
            self._take([token, *self._forced()])

    def possible(self, guess: list[int]) -> list[int]:
        """As much of a guess at the next tokens as the grammar allows."""
        return guess[: self._matcher.validate_tokens(guess)] if self._matcher and guess else guess

    def follow(self, guess: list[int], logits: np.ndarray) -> int:
        """Choose as usual, for as long as the choices are those guessed. Returns how many were.

        `logits` has a row from before the guess, and one from after each of its tokens.
        """
        right = 0
        while not (self.unread or self.done):
            self.advance(logits[right])
            while self.unread and self.unread[:1] == guess[right : right + 1]:
                right, self.unread = right + 1, self.unread[1:]
        return right

    def _forced(self) -> list[int]:
        if not self._matcher:
            return []
        forced = self._matcher.compute_ff_tokens()
        self._matcher.consume_tokens(forced)
        return forced

    def _take(self, tokens: list[int]) -> None:
        self.unread, stop_when = tokens, self.request.stop_when
        for count, token in enumerate(tokens, 1):
            if self.done:
                break
            self.tokens.append(token)
            self.write(self._speller.step(self._vocabulary.tokenizer, token) or "")
            matched = count == len(tokens) and self._matcher is not None and self._matcher.is_stopped()
            complete = matched or (stop_when is not None and stop_when(self.text))
            self.cut_off = not complete and len(self.tokens) >= self.request.max_tokens
            self.done = complete or self.cut_off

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

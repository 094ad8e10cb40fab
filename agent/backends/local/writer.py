"""From logits to streamed text: the grammar, sampling, and when to stop. Both engines share this."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Any

import numpy as np
from llguidance import LLMatcher, LLTokenizer
from tokenizers.decoders import DecodeStream

from agent.backends.doubt import Doubt
from agent.backends.protocol import BackendError, Request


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


class Writer:
    def __init__(self, request: Request, vocabulary: Vocabulary, send: Callable[[str], None]) -> None:
        self.text, self.tokens, self.log_probability = "", 0, 0.0
        self.done = self.cut_off = request.max_tokens <= 0
        self._request, self._vocabulary, self._send = request, vocabulary, send
        self._random = np.random.default_rng(request.seed % 2**64)
        self._decoder = DecodeStream(skip_special_tokens=False)  # native calls are made of special tokens
        self.doubt, self._written = Doubt(), list[int]()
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

    @property
    def wavered(self) -> str:
        decode = partial(self._vocabulary.tokenizer.decode, skip_special_tokens=True)
        return self.doubt.wavered(self._written, decode)

    def opening(self) -> list[int]:
        """The tokens that the grammar forces before any choice."""
        return self._take(self._forced())

    def advance(self, logits: np.ndarray) -> list[int]:
        """Choose a token. Returns it, with those that the grammar then forces."""
        token = self._choose(logits)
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
        stop_when, backend = self._request.stop_when, self._vocabulary.tokenizer.backend_tokenizer
        for count, token in enumerate(tokens, 1):
            if self.done:
                break
            self.tokens += 1
            self._written.append(token)
            self.write(self._decoder.step(backend, token) or "")
            matched = count == len(tokens) and self._matcher is not None and self._matcher.is_stopped()
            complete = matched or (stop_when is not None and stop_when(self.text))
            self.cut_off = not complete and self.tokens >= self._request.max_tokens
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
        if self._request.temperature > 0:
            weights = np.exp(logits.astype(np.float64) / self._request.temperature)
            token = int(self._random.choice(len(weights), p=weights / weights.sum()))
        else:
            token = int(logits.argmax())
        self.log_probability += float(logits[token] - np.log(np.exp(logits).sum()))
        if not forced:
            self.doubt.note(own, token, self.tokens)
        return token

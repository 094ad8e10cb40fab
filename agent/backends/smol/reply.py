"""One reply in progress: choosing its tokens, and handing them to whoever asked."""

import queue
import threading
from collections import defaultdict

import torch
from llguidance import LLMatcher, LLTokenizer
from torch import Tensor

from agent.backends.doubt import Doubt
from agent.backends.protocol import BackendError, Request, Usage


class Reply:
    def __init__(self, request: Request, cancel: threading.Event, tokenizer: LLTokenizer) -> None:
        self.request, self.cancel, self.tokenizer = request, cancel, tokenizer
        self.outbox: queue.SimpleQueue[str | Usage | BackendError] = queue.SimpleQueue()
        self.abandoned = self.done = self.cut_off = False
        self.prompt, self.text = "", ""
        self.prompt_tokens, self.image_seconds, self.log_probability = 0, 0.0, 0.0
        self.tokens: list[int] = []
        self.unread: list[int] = []  # chosen, but not yet through the model
        self.seconds = 0.0
        self.phases: dict[str, float] = defaultdict(float)
        self.random = torch.Generator().manual_seed(request.seed)
        self.doubt = Doubt()
        self.matcher = None
        if request.grammar is not None:
            self.matcher = LLMatcher(tokenizer, LLMatcher.grammar_from_regex(request.grammar), log_level=0)
            if self.matcher.is_error():
                raise BackendError("The grammar for this step could not be compiled.")

    @property
    def stopped(self) -> bool:
        return self.abandoned or self.cancel.is_set()

    def advance(self, logits: Tensor) -> None:
        """Choose a token, and take with it every token that the grammar then forces."""
        token = self._choose(logits)
        if token == self.tokenizer.eos_token:
            self.done = True
            return
        self.unread = [token]
        if self.matcher:
            self.matcher.consume_token(token)
            forced = self.matcher.compute_ff_tokens()
            self.matcher.consume_tokens(forced)
            self.unread += forced
            if self.matcher.is_error():
                self.outbox.put(BackendError("The grammar for this step failed."))
                self.done = True
                return
        room = self.request.max_tokens - len(self.tokens)
        self.tokens += self.unread[:room]
        self._send_text()
        complete = self.matcher is not None and self.matcher.is_stopped() and len(self.unread) <= room
        complete = complete or bool(self.request.stop_when and self.request.stop_when(self.text))
        self.cut_off = not complete and len(self.tokens) >= self.request.max_tokens
        self.done = complete or self.cut_off

    def usage(self) -> Usage:
        return Usage(
            prompt=self.prompt,
            prompt_tokens=self.prompt_tokens,
            output_tokens=len(self.tokens),
            seconds=self.seconds,
            image_seconds=self.image_seconds,
            log_probability=self.log_probability,
            cut_off=self.cut_off,
            phases=dict(self.phases),
            least_probability=self.doubt.probability,
            wavered=self.doubt.wavered(self.tokens, self._decode),
        )

    def _choose(self, logits: Tensor) -> int:
        own, forced = logits, False
        if self.matcher:
            allowed = torch.frombuffer(bytearray(self.matcher.compute_logit_bias()), dtype=torch.uint8)
            logits = logits.masked_fill(allowed[: len(logits)] == 0, -torch.inf)
            forced = int(allowed.count_nonzero()) == 1
        if self.request.temperature > 0:
            weights = (logits / self.request.temperature).softmax(0)
            token = int(torch.multinomial(weights, 1, generator=self.random))
        else:
            token = int(logits.argmax())
        self.log_probability += float(logits.log_softmax(0)[token])
        if not forced:
            self.doubt.note(own.numpy(), token, len(self.tokens))
        return token

    def _decode(self, tokens: list[int]) -> str:
        return self.tokenizer.decode_str([t for t in tokens if not self.tokenizer.is_special_token(t)])

    def _send_text(self) -> None:
        text = self._decode(self.tokens).rstrip("\ufffd")  # wait for a character's last byte
        if len(text) > len(self.text):
            self.outbox.put(text[len(self.text) :])
            self.text = text

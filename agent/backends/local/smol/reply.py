"""One reply in progress, among the others of its batch."""

import codecs
import threading
from collections.abc import Callable

import numpy as np
from llguidance import LLTokenizer

from agent.backends.local.prefixes import in_common
from agent.backends.local.writer import Writer
from agent.backends.protocol import Request


class PlainTokens:
    """SmolVLM makes no native calls, so its special tokens spell nothing."""

    def __init__(self, tokenizer: LLTokenizer) -> None:
        self.for_grammars, self.ends = tokenizer, [tokenizer.eos_token]

    def speller(self) -> Callable[[int], str]:
        stream = codecs.getincrementaldecoder("utf-8")("replace")
        return lambda token: stream.decode(self._bytes([token]))

    def decode(self, tokens: list[int]) -> str:
        return self._bytes(tokens).decode(errors="replace")

    def _bytes(self, tokens: list[int]) -> bytes:
        return self.for_grammars.decode_bytes(
            [t for t in tokens if not self.for_grammars.is_special_token(t)]
        )


class Reply(Writer):
    def __init__(
        self,
        request: Request,
        cancel: threading.Event,
        tokenizer: LLTokenizer,
        send: Callable[[str], None] = lambda text: None,
    ) -> None:
        super().__init__(request, PlainTokens(tokenizer), send)
        self.cancel = cancel
        self.unread: list[int] = []  # chosen, but not yet through the model
        self.images = [message.images for message in request.messages if message.images]
        self.acts = not (self.images and request.lane)  # a step, or a tool's look at a picture

    @property
    def stopped(self) -> bool:
        return self.cancel.is_set()

    def advance(self, logits: np.ndarray) -> list[int]:
        self.unread = super().advance(logits)
        return self.unread

    def possible(self, guess: list[int]) -> list[int]:
        """As much of a guess at the next tokens as the grammar allows."""
        return guess[: self._matcher.validate_tokens(guess)] if self._matcher and guess else guess

    def follow(self, guess: list[int], logits: np.ndarray) -> int:
        """Choose as usual, for as long as the choices are those guessed. Returns how many were.

        `logits` has a row from before the guess, and one from after each of its tokens.
        """
        right = 0
        while True:
            agreed = in_common(self.advance(logits[right]), guess[right:])
            right, self.unread = right + agreed, self.unread[agreed:]
            if self.unread or self.done:
                return right

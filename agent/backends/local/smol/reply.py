"""One reply in progress, among the others of its batch."""

import codecs
import threading
from collections.abc import Callable

import numpy as np
from llguidance import LLTokenizer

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

    @property
    def stopped(self) -> bool:
        return self.cancel.is_set()

    def advance(self, logits: np.ndarray) -> list[int]:
        self.unread = super().advance(logits)
        return self.unread

"""The choice in a reply that the model was least sure of."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

_WORD = r"(?:\w|(?<=\d)[.:/](?=\d))*"  # 37.6, 12:00 and 128/82 are one word each
_LONGEST = 30  # characters shown of either word


@dataclass
class Doubt:
    probability: float | None = None
    place: int = 0  # how many tokens came before it
    runner_up: int = 0

    def note(self, logits: np.ndarray, token: int, place: int) -> None:
        """`logits` are the model's own: under a mask, a token that it barely meant can look certain."""
        weights = np.exp(logits.astype(np.float32) - logits.max())
        probability = float(weights[token] / weights.sum())
        if np.isfinite(probability) and (self.probability is None or probability < self.probability):
            weights[token] = -1
            self.probability, self.place, self.runner_up = probability, place, int(weights.argmax())

    def wavered(self, tokens: Sequence[int], decode: Callable[[list[int]], str]) -> str:
        """The word chosen, and how the runner-up would have had it: “104” or “11”."""
        if self.probability is None:
            return ""
        before = decode(list(tokens[: self.place]))
        chosen, other = decode(list(tokens[self.place : self.place + 1])), decode([self.runner_up])
        after = decode(list(tokens[self.place + 1 :]))
        return f"{_word(before, chosen, after)} or {_word(before, other, '')}"


def _word(before: str, piece: str, after: str) -> str:
    if not piece.strip() and "\n" not in piece and after:  # a number's space is a token by itself
        piece, after = piece + after[0], after[1:]
    if not piece.strip():
        return "a new line" if "\n" in piece else "a space" if piece else "stopping"
    text, start, end = before + piece + after, len(before), len(before + piece)
    for word in re.finditer(_WORD, text):
        if word.start() < end and word.end() > start:
            start, end = min(start, word.start()), max(end, word.end())
    return f"“{' '.join(text[start:end].split())[:_LONGEST]}”"

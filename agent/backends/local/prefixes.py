"""Saved states of the model, by what it had read.

An image stands in a prefix as the fingerprint of its pixels, never as its placeholder tokens.
"""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from cachetools import Cache, LRUCache

Units = tuple[int | str, ...]  # token ids and fingerprints


@dataclass(frozen=True)
class Saved:
    units: Units
    state: Any
    size: int = 0


def in_common(one: Sequence[int | str], other: Sequence[int | str]) -> int:
    """The length of the start that they share."""
    differences = (at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differences, min(len(one), len(other)))


class Prefixes(LRUCache[Hashable, Saved]):
    def longest(
        self, units: Sequence[int | str], slots: Iterable[Hashable], *, rewinds: bool
    ) -> tuple[Hashable, int]:
        """The slot that spares the most reading, and how much. What cannot rewind must match whole."""
        best: tuple[Hashable, int] = None, 0
        for slot in [slot for slot in slots if slot in self]:
            saved = self.peek(slot).units
            shared = in_common(saved, units)
            if shared == len(saved):
                self.get(slot)  # counts as a use
            if rewinds or shared == len(saved):
                best = max(best, (slot, shared), key=lambda match: match[1])
        return best

    def peek(self, slot: Hashable) -> Saved:
        return Cache.__getitem__(self, slot)

    def make_room(self, size: int, most_bytes: int) -> bool:
        while size <= most_bytes < size + sum(self.peek(slot).size for slot in self):
            self.popitem()
        return size <= most_bytes

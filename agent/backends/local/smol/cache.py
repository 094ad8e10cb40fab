"""The keys and values of one sequence."""

from dataclasses import dataclass
from typing import Self

import numpy as np

GROWTH = 512


@dataclass
class Cache:
    store: np.ndarray  # layer, keys then values by head, position, channel
    length: int = 0

    def reserve(self, more: int) -> None:
        if self.length + more > self.store.shape[2]:
            self.store = self.copy(spare=more + GROWTH).store

    def copy(self, spare: int = 0) -> Self:
        layers, heads, _, channels = self.store.shape
        store = np.empty((layers, heads, self.length + spare, channels), self.store.dtype)
        store[:, :, : self.length] = self.store[:, :, : self.length]
        return type(self)(store, self.length)

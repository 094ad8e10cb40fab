"""Keeps each visitor under an unguessable token, for a limited time and in limited memory."""

import threading
import time
from collections import OrderedDict

from ui.web.visitor import Visitor

MOST_VISITORS = 200
MOST_BYTES = 2 * 2**30


class Visitors:
    def __init__(self, keep_seconds: float) -> None:
        self._keep_seconds = keep_seconds
        self._seen: OrderedDict[str, tuple[Visitor, float]] = OrderedDict()  # longest idle first
        self._lock = threading.Lock()
        self._sweeping = False

    def __len__(self) -> int:
        return len(self._seen)

    def get(self, token: str) -> Visitor:
        """A token that is unknown, or has expired, gets a new visitor with a new token."""
        with self._lock:
            visitor = self._seen.pop(token)[0] if token in self._seen else Visitor()
            self._forget()
            self._seen[visitor.token] = visitor, time.monotonic()
            self._schedule()
            return visitor

    def known(self, token: str) -> Visitor | None:
        """Looking does not count as use."""
        with self._lock:
            return self._seen[token][0] if token in self._seen else None

    def _forget(self) -> None:
        weight = sum(visitor.weight for visitor, _ in self._seen.values())
        for token, (visitor, seen) in list(self._seen.items()):
            crowded = len(self._seen) >= MOST_VISITORS or weight > MOST_BYTES
            if visitor.cancel is None and (crowded or time.monotonic() - seen >= self._keep_seconds):
                weight -= visitor.weight
                del self._seen[token]

    def _schedule(self) -> None:
        """Images must expire even if nobody else comes."""
        if not self._sweeping:
            self._sweeping = True
            threading.Thread(target=self._sweep, name="fourlens-visitors", daemon=True).start()

    def _sweep(self) -> None:
        while True:
            threading.Event().wait(min(self._keep_seconds / 10, 30))
            with self._lock:
                self._forget()
                if not self._seen:
                    self._sweeping = False
                    return

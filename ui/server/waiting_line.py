"""First come, first served, with a bound on how many may wait."""

import threading


class WaitingLine:
    def __init__(self, room: int) -> None:
        self._room = room
        self._serving = 0  # nobody is served until `open`
        self._tickets: list[object] = []
        self._moved = threading.Condition()

    def __len__(self) -> int:
        return len(self._tickets)

    def open(self, at_once: int) -> None:
        with self._moved:
            self._serving = at_once
            self._moved.notify_all()

    def join(self) -> object | None:
        """A ticket, or None when the line is full."""
        with self._moved:
            if len(self._tickets) >= self._room + max(self._serving, 1):
                return None
            self._tickets.append(ticket := object())
            return ticket

    def place(self, ticket: object, wait: float = 0.0) -> int:
        """0 when it is this ticket's turn, 1 when it is next. Waits up to `wait` seconds for the turn."""
        with self._moved:
            self._moved.wait_for(lambda: self._tickets.index(ticket) < self._serving, wait)
            return max(0, self._tickets.index(ticket) - self._serving + 1)

    def leave(self, ticket: object) -> None:
        with self._moved:
            self._tickets.remove(ticket)
            self._moved.notify_all()

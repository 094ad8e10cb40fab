"""What every local backend shares: requests go to the model's thread, and their replies stream back."""

import atexit
import queue
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from concurrent.futures import Future

from agent.backends.local.thread import ModelThread
from agent.backends.protocol import BackendError, Request, Usage

POLL_SECONDS = 0.1
CLOSED = "The model has been closed."
Send = Callable[[str], None]


class _Stop(threading.Event):
    """Set once its reply is abandoned, and whenever `also` holds."""

    def __init__(self, also: Callable[[], bool]) -> None:
        super().__init__()
        self._also = also

    def is_set(self) -> bool:
        return super().is_set() or self._also()


class ThreadedBackend(ABC):
    def __init__(self) -> None:
        self._thread, self._closed = ModelThread(), False
        self._preparing: Future[object] = Future()
        atexit.register(self.close)  # a process that exits in the middle of a pass aborts

    def generate(self, request: Request, cancel: threading.Event) -> Iterator[str | Usage]:
        if self._closed:
            raise BackendError(CLOSED)
        pieces: queue.SimpleQueue[str | None] = queue.SimpleQueue()
        stop = _Stop(lambda: cancel.is_set() or self._closed)
        job = self._submit(request, pieces.put, stop)
        job.add_done_callback(lambda _: pieces.put(None))
        try:
            while True:
                if stop.is_set():
                    job.cancel()  # has an effect only while the request still waits for its turn
                try:
                    piece = pieces.get(timeout=POLL_SECONDS)
                except queue.Empty:
                    continue
                if piece is None:
                    break
                yield piece
            if self._closed:
                raise BackendError(CLOSED)
            yield Usage("", 0, 0, 0.0) if job.cancelled() else job.result()
        finally:
            stop.set()

    def forget(self) -> None:
        """Empty the caches."""
        self._thread.submit(self._forget).result()

    def close(self) -> None:
        if not self._closed:
            self._closed = True
            atexit.unregister(self.close)
            self._thread.stop(self._unload)

    def _prepare(self, work: Callable[[], object]) -> None:
        """A head start only: the request that follows reports any fault."""
        self._preparing.cancel()  # uploads that nobody asks about must not pile up
        self._preparing = self._thread.submit(work)

    @abstractmethod
    def _submit(self, request: Request, send: Send, stop: threading.Event) -> Future[Usage]: ...

    @abstractmethod
    def _forget(self) -> None: ...

    @abstractmethod
    def _unload(self) -> None: ...

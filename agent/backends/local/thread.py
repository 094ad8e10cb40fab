"""The one thread that loads, runs and closes a model. MLX crashes if any other touches it."""

import os
import queue
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeVar

T = TypeVar("T")
Jobs = queue.SimpleQueue[tuple[Callable[[], Any], Future[Any]] | None]


class ModelThread:
    def __init__(self, when_free: Callable[[], float | None] = lambda: None) -> None:
        """`when_free` does a piece of standing work, and says how long to wait before the next, if any."""
        self._when_free = when_free
        # By process: threads do not survive a fork, and ZeroGPU runs every comparison in one.
        self._workers: dict[int, tuple[Jobs, threading.Thread]] = {}

    def submit(self, work: Callable[[], T]) -> Future[T]:
        future: Future[T] = Future()
        self._jobs().put((work, future))
        return future

    def stop(self, last_work: Callable[[], object]) -> None:
        """Finish what is queued, then `last_work`, then end the thread."""
        if worker := self._workers.get(os.getpid()):
            jobs, thread = worker
            jobs.put((last_work, Future()))
            jobs.put(None)
            thread.join()

    def _jobs(self) -> Jobs:
        jobs: Jobs = queue.SimpleQueue()
        candidate = jobs, threading.Thread(target=self._serve, args=(jobs,), name="model", daemon=True)
        worker = self._workers.setdefault(os.getpid(), candidate)  # atomic, where a lock could be forked held
        if worker is candidate:
            worker[1].start()
        return worker[0]

    def _serve(self, jobs: Jobs) -> None:
        pause: float | None = None
        while True:
            try:
                job = jobs.get(timeout=pause)
            except queue.Empty:
                pause = self._when_free()
                continue
            if job is None:
                return
            _settle(*job)
            pause, job = 0.0, None  # or its images would live until the next one


def _settle(work: Callable[[], Any], future: Future[Any]) -> None:
    if future.set_running_or_notify_cancel():
        try:
            future.set_result(work())
        except BaseException as error:  # a panic in a Rust library is no Exception, and must reach the caller
            future.set_exception(error)

"""Requests join the running batch as they arrive. Each pass, and each tile, is one job on the model's thread.

A page's image is encoded only while no acting column needs the model, so those answer first.
"""

import threading
import time
from collections.abc import Iterator
from concurrent.futures import Future
from functools import partial

from PIL.Image import Image

from agent.backends.adapter import Adapter
from agent.backends.families import SMOLVLM, fit
from agent.backends.local.smol.model import Sequence, SmolModel
from agent.backends.local.smol.reply import Reply
from agent.backends.local.threaded import CLOSED, Send, ThreadedBackend
from agent.backends.protocol import BackendError, ModelInfo, Request, Usage
from agent.faults import explain_model_fault

TOOL_SECONDS = 0.1  # how long an acting column's place is kept while its tool runs


class SmolBackend(ThreadedBackend):
    def __init__(self, folder: str, model: str, adapter: Adapter | None = None) -> None:
        super().__init__()
        self.info = ModelInfo(model, "onnx", SMOLVLM, takes_grammar=True, place="this machine's CPU")
        if adapter:
            self.info = adapter.noted_in(self.info)
        self._active: dict[Reply, Sequence] = {}
        self._encoding: dict[Reply | None, Iterator[None]] = {}  # None has an image with no question yet
        self._jobs: dict[Reply, Future[Usage]] = {}
        self._working, self._kept_until = False, 0.0
        try:
            self._model = self._thread.submit(partial(SmolModel, folder, adapter)).result()
        except BaseException:
            self.close()
            raise

    def prepare(self, image: Image) -> None:
        self._prepare(partial(self._look_ahead, fit(image, SMOLVLM)))

    def _look_ahead(self, image: Image) -> None:
        self._encoding[None] = self._model.encoding([(image,)])
        self._go_on()

    def _submit(self, request: Request, send: Send, stop: threading.Event) -> Future[Usage]:
        job: Future[Usage] = Future()
        self._thread.submit(partial(self._admit, Reply(request, stop, self._model.tokenizer, send), job))
        return job

    def _admit(self, reply: Reply, job: Future[Usage]) -> None:
        if job.set_running_or_notify_cancel():
            self._jobs[reply] = job
            self._encoding[reply] = self._model.encoding(reply.images)
            self._encode(reply)  # with nothing to encode, it starts at once
            while reply in self._encoding and reply.acts and not reply.stopped:
                self._encode(reply)
            self._kept_until = time.monotonic() + TOOL_SECONDS  # the other columns are about to ask
            self._go_on()

    def _work(self) -> None:
        self._working = False
        acting = any(reply.acts for reply in self._active)
        if acting:
            self._step()
            self._kept_until = time.monotonic() + TOOL_SECONDS
        elif self._encoding and time.monotonic() >= self._kept_until:
            self._encode(next(iter(self._encoding)))
        elif self._active:
            self._step()
        else:
            time.sleep(TOOL_SECONDS / 20)
        self._go_on()

    def _encode(self, reply: Reply | None) -> None:
        """One piece of a reply's images. After the last, the reply starts."""
        began = time.perf_counter()
        try:
            for _ in self._encoding[reply]:
                if reply:
                    reply.meter.phases["image"] += time.perf_counter() - began
                return
            del self._encoding[reply]
            if reply:
                self._active[reply] = self._model.start(reply)
        except BaseException as fault:  # a panic in a Rust library is not an Exception
            self._encoding.pop(reply, None)
            self._fail([reply] if reply else [], fault)

    def _step(self) -> None:
        try:
            self._model.step(self._active)
        except BaseException as fault:
            self._forget()
            self._fail(list(self._active), fault)

    def _go_on(self) -> None:
        for reply in [reply for reply in self._jobs if reply.stopped or reply.done]:
            self._encoding.pop(reply, None)
            if reply in self._active:
                self._model.keep(reply, self._active.pop(reply))
            self._jobs.pop(reply).set_result(reply.usage())
        if (self._active or self._encoding) and not self._working:
            self._working = True
            self._thread.submit(self._work)

    def _fail(self, replies: list[Reply], fault: BaseException) -> None:
        error = fault if isinstance(fault, BackendError) else BackendError(explain_model_fault(fault))
        for reply in replies:
            self._active.pop(reply, None)
            self._jobs.pop(reply).set_exception(error)

    def _forget(self) -> None:
        self._model.forget()

    def _unload(self) -> None:
        self._encoding.clear()
        self._fail(list(self._jobs), BackendError(CLOSED))

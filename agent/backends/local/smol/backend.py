"""Requests join the running batch as they arrive: each decoding step is one job on the model's thread."""

import threading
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


class SmolBackend(ThreadedBackend):
    def __init__(self, folder: str, model: str, adapter: Adapter | None = None) -> None:
        super().__init__()
        self.info = ModelInfo(model, "onnx", SMOLVLM, takes_grammar=True, place="this machine's CPU")
        if adapter:
            self.info = adapter.noted_in(self.info)
        self._active: dict[Reply, Sequence] = {}
        self._jobs: dict[Reply, Future[Usage]] = {}
        self._stepping = False
        try:
            self._model = self._thread.submit(partial(SmolModel, folder, adapter)).result()
        except BaseException:
            self.close()
            raise

    def prepare(self, image: Image) -> None:
        self._prepare(partial(self._model.encode, fit(image, SMOLVLM)))

    def _submit(self, request: Request, send: Send, stop: threading.Event) -> Future[Usage]:
        job: Future[Usage] = Future()
        self._thread.submit(partial(self._admit, Reply(request, stop, self._model.tokenizer, send), job))
        return job

    def _admit(self, reply: Reply, job: Future[Usage]) -> None:
        if job.set_running_or_notify_cancel():
            self._jobs[reply] = job
            try:
                self._active[reply] = self._model.start(reply)
            except BaseException as fault:  # a panic in a Rust library is not an Exception
                self._fail([reply], fault)
            self._go_on()

    def _step(self) -> None:
        self._stepping = False
        try:
            self._model.step(self._active)
        except BaseException as fault:
            self._forget()
            self._fail(list(self._active), fault)
        self._go_on()

    def _go_on(self) -> None:
        for reply in [reply for reply in self._active if reply.done or reply.stopped]:
            self._model.keep(reply, self._active.pop(reply))
            self._jobs.pop(reply).set_result(reply.usage())
        if self._active and not self._stepping:
            self._stepping = True
            self._thread.submit(self._step)

    def _fail(self, replies: list[Reply], fault: BaseException) -> None:
        error = fault if isinstance(fault, BackendError) else BackendError(explain_model_fault(fault))
        for reply in replies:
            self._active.pop(reply, None)
            self._jobs.pop(reply).set_exception(error)

    def _forget(self) -> None:
        self._model.forget()

    def _unload(self) -> None:
        self._fail(list(self._active), BackendError(CLOSED))

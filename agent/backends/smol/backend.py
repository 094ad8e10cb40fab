"""The thread that owns the model. Requests join the running batch as they arrive."""

import atexit
import queue
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import suppress
from functools import partial

import torch
from llguidance import LLTokenizer
from PIL.Image import Image

from agent.backends.adapter import Adapter
from agent.backends.families import SMOLVLM, fit
from agent.backends.protocol import BackendError, ModelInfo, Request, Usage
from agent.backends.smol.engine import Engine, Sequence
from agent.backends.smol.reply import Reply
from agent.faults import explain_model_fault


class SmolBackend:
    def __init__(self, folder: str, model: str, adapter: Adapter | None = None) -> None:
        self.info = ModelInfo(model, "transformers", SMOLVLM, takes_grammar=True, place="this machine's CPU")
        if adapter:
            self.info = adapter.noted_in(self.info)
        self._inbox: queue.SimpleQueue[Reply | Callable[[Engine], object] | None] = queue.SimpleQueue()
        self._active: dict[Reply, Sequence] = {}
        self._closed = False
        loaded: Future[LLTokenizer] = Future()
        self._thread = threading.Thread(
            target=self._serve, args=(folder, adapter, loaded), name="model", daemon=True
        )
        self._thread.start()
        self._tokenizer = loaded.result()
        atexit.register(self.close)  # torch aborts the process if it exits in the middle of a pass

    def generate(self, request: Request, cancel: threading.Event) -> Iterator[str | Usage]:
        reply = Reply(request, cancel, self._tokenizer)
        self._inbox.put(reply)
        try:
            while True:
                try:
                    item = reply.outbox.get(timeout=0.5)
                except queue.Empty:
                    if not self._thread.is_alive():
                        raise BackendError("The model has been closed.") from None
                    continue
                if isinstance(item, BackendError):
                    raise item
                yield item
                if isinstance(item, Usage):
                    return
        finally:
            reply.abandoned = True

    def prepare(self, image: Image) -> None:
        self._inbox.put(partial(Engine.encode, image=fit(image, SMOLVLM)))

    def forget(self) -> None:
        self._inbox.put(Engine.forget)

    def close(self) -> None:
        atexit.unregister(self.close)
        self._closed = True
        self._inbox.put(None)
        self._thread.join()

    @torch.inference_mode()
    def _serve(self, folder: str, adapter: Adapter | None, loaded: Future[LLTokenizer]) -> None:
        try:
            engine = Engine(folder, adapter)
        except BaseException as fault:  # a panic in a Rust library is not an Exception
            loaded.set_exception(fault)
            return
        loaded.set_result(engine.tokenizer)
        while not self._closed:
            if self._active and self._inbox.empty():
                self._step(engine)
            elif isinstance(job := self._inbox.get(), Reply):
                self._admit(engine, job)
            elif job is not None:
                with suppress(BaseException):  # a head start only: the request that follows reports any fault
                    job(engine)
            for reply in [reply for reply in self._active if reply.done or reply.stopped]:
                engine.keep(reply, self._active.pop(reply))
                reply.outbox.put(reply.usage())

    def _admit(self, engine: Engine, reply: Reply) -> None:
        try:
            if reply.stopped:
                reply.outbox.put(reply.usage())
            else:
                self._active[reply] = engine.start(reply)
        except BaseException as fault:
            reply.outbox.put(_explain(fault))

    def _step(self, engine: Engine) -> None:
        try:
            engine.step(self._active)
        except BaseException as fault:
            engine.forget()
            for reply in self._active:
                reply.outbox.put(_explain(fault))
            self._active.clear()


def _explain(fault: BaseException) -> BackendError:
    return fault if isinstance(fault, BackendError) else BackendError(explain_model_fault(fault))

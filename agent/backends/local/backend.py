"""The backend for a model on this machine. Requests take turns on the model's thread."""

import atexit
import gc
import queue
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from functools import partial
from typing import Literal

import numpy as np
from PIL.Image import Image

from agent.backends.defaults import on_zero_gpu
from agent.backends.families import family_of, fit
from agent.backends.local.chat import Chat, open_thought
from agent.backends.local.engine import VERIFIED, Engine
from agent.backends.local.reuse import Meter, Reader
from agent.backends.local.thread import ModelThread
from agent.backends.local.writer import Vocabulary, Writer
from agent.backends.protocol import BackendError, ModelInfo, Request, Usage
from agent.faults import explain_model_fault
from tools.page.pixels import fingerprint

POLL_SECONDS = 0.1


class LocalBackend:
    def __init__(
        self,
        load: Callable[[], Engine],
        model: str,
        library: Literal["mlx", "transformers"],
        place: str,
        reuse: bool = True,
    ) -> None:
        self._thread = ModelThread()
        self._closed = False
        self._preparing: Future[object] = Future()
        try:
            # ZeroGPU stands in for CUDA only on the thread that imported `spaces`.
            self._engine = engine = load() if on_zero_gpu() else self._thread.submit(load).result()
            family = family_of(model, {"model_type": engine.model_type})
            self._chat = Chat(engine.processor, family)
        except Exception:
            self._thread.stop(gc.collect)
            raise
        self.info = ModelInfo(model, library, family, takes_grammar=True, place=place)
        tokenizer, marker = engine.processor.tokenizer, VERIFIED.get(engine.model_type)
        self._vocabulary = Vocabulary(tokenizer, engine.vocabulary, engine.end_tokens, family.end_of_turn)
        self._reader = Reader(engine, marker) if reuse and marker and engine.resumes else None
        atexit.register(self.close)  # a process that exits in the middle of a pass aborts

    def generate(self, request: Request, cancel: threading.Event) -> Iterator[str | Usage]:
        if self._closed:
            raise BackendError("The model has been closed.")
        pieces: queue.SimpleQueue[str | None] = queue.SimpleQueue()
        abandoned = threading.Event()

        def stopped() -> bool:
            return cancel.is_set() or abandoned.is_set() or self._closed

        job = self._thread.submit(partial(self._answer, request, pieces.put, stopped))
        job.add_done_callback(lambda _: pieces.put(None))
        try:
            while True:
                if stopped():
                    job.cancel()  # has an effect only while the request still waits for its turn
                try:
                    piece = pieces.get(timeout=POLL_SECONDS)
                except queue.Empty:
                    continue
                if piece is None:
                    break
                yield piece
            if self._closed:
                raise BackendError("The model has been closed.")
            yield Usage("", 0, 0, 0.0) if job.cancelled() else job.result()
        finally:
            abandoned.set()

    def prepare(self, image: Image) -> None:
        if (reader := self._reader) and not self._closed and not on_zero_gpu():
            self._preparing.cancel()  # uploads that nobody asks about must not pile up
            shown = fit(image, self.info.family)
            self._preparing = self._thread.submit(lambda: reader.picture(shown, fingerprint(shown)))

    def forget(self) -> None:
        """Empty the caches."""
        self._thread.submit(self._forget).result()

    def close(self) -> None:
        if not self._closed:
            self._closed = True
            atexit.unregister(self.close)
            self._thread.stop(self._unload)

    def _forget(self) -> None:
        if self._reader:
            self._reader.forget()
        gc.collect()
        self._engine.release()

    def _unload(self) -> None:
        self._reader = None
        self._engine.unload()

    def _answer(self, request: Request, send: Callable[[str], None], stopped: Callable[[], bool]) -> Usage:
        try:
            return self._write(request, send, stopped)
        except BackendError:
            raise
        except Exception as fault:
            message = explain_model_fault(fault)
        self._forget()  # only now: the exception held on to every tensor of the failed pass
        raise BackendError(message)

    def _write(self, request: Request, send: Callable[[str], None], stopped: Callable[[], bool]) -> Usage:
        writer = Writer(request, self._vocabulary, send)
        began, meter = time.perf_counter(), Meter()
        prompt = self._chat.render(request)
        images = [fit(image, self.info.family) for message in request.messages for image in message.images]
        self._require_room(len(self._vocabulary.tokenizer.encode(prompt)), request)
        if not stopped():
            writer.write(open_thought(prompt))
            if self._reader and self._reader.fits(prompt, images):
                self._with_reuse(self._reader, request, prompt, images, writer, meter, stopped)
            else:
                self._plainly(request, prompt, images, writer, meter, stopped)
        return Usage(
            prompt,
            meter.prompt_tokens,
            writer.tokens,
            seconds=time.perf_counter() - began - meter.image_spent,
            image_seconds=meter.image_seconds,
            log_probability=writer.log_probability,
            cut_off=writer.cut_off,
            phases=dict(meter.phases),
            least_probability=writer.doubt.probability,
            wavered=writer.wavered,
        )

    def _with_reuse(
        self,
        reader: Reader,
        request: Request,
        prompt: str,
        images: Sequence[Image],
        writer: Writer,
        meter: Meter,
        stopped: Callable[[], bool],
    ) -> None:
        read = reader.read(prompt, images, request.lane, meter, stopped)
        if read is None:
            return
        self._require_room(meter.prompt_tokens, request)
        state, unread, phase = read[0], read[1] + writer.opening(), "prefill"
        while not writer.done and not stopped():
            with meter.phase(phase):
                unread, phase = writer.advance(self._engine.predict(state, unread)), "decode"

    def _plainly(
        self,
        request: Request,
        prompt: str,
        images: Sequence[Image],
        writer: Writer,
        meter: Meter,
        stopped: Callable[[], bool],
    ) -> None:
        unread: deque[int] = deque()
        phase, since = "prefill", time.perf_counter()

        def begin(prompt_tokens: int) -> None:
            meter.prompt_tokens = prompt_tokens
            self._require_room(prompt_tokens, request)
            unread.extend(writer.opening())

        def choose(logits: np.ndarray) -> int | None:
            nonlocal phase, since
            meter.phases[phase] += time.perf_counter() - since
            phase, since = "decode", time.perf_counter()
            if not (unread or writer.done or stopped()):
                unread.extend(writer.advance(logits))
            return None if writer.done or stopped() else unread.popleft()

        self._engine.generate_plainly(prompt, images, begin, choose)

    def _require_room(self, prompt_tokens: int, request: Request) -> None:
        needed, context = prompt_tokens + request.max_tokens, self._engine.context
        if context and needed > context:
            raise BackendError(f"This step needs {needed:,} tokens, and the model's context is {context:,}.")

"""The backend for a model on this machine. Requests take turns on the model's thread."""

import gc
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from functools import partial
from typing import Literal

import numpy as np
from PIL.Image import Image

from agent.backends.defaults import on_zero_gpu
from agent.backends.families import family_of, fit
from agent.backends.local.chat import Chat, open_thought
from agent.backends.local.engine import VERIFIED, VERIFIED_TEXT_ONLY, Engine
from agent.backends.local.reuse import Reader
from agent.backends.local.thread import settle
from agent.backends.local.threaded import Send, ThreadedBackend
from agent.backends.local.writer import Vocabulary, Writer
from agent.backends.protocol import BackendError, ModelInfo, Request, Usage
from agent.faults import explain_model_fault
from tools.page.pixels import fingerprint

_NO_MARKER = "\0"  # for a model that takes no images
TOOL_SECONDS = 0.3  # how long a column keeps the model between its steps, where memory is short


class LocalBackend(ThreadedBackend):
    def __init__(
        self,
        load: Callable[[], Engine],
        model: str,
        library: Literal["mlx", "transformers"],
        place: str,
        reuse: bool = True,
    ) -> None:
        super().__init__()
        self._waiting: list[tuple[str, Callable[[], Usage], Future[Usage]]] = []
        self._lane = ""  # that of the latest request
        try:
            # ZeroGPU stands in for CUDA only on the thread that imported `spaces`.
            self._engine = engine = load() if on_zero_gpu() else self._thread.submit(load).result()
            family = family_of(model, {"model_type": engine.model_type})
            self._chat = Chat(engine.processor, family)
        except Exception:
            self.close()
            raise
        sees = hasattr(engine.processor, "image_processor")
        self.info = ModelInfo(model, library, family, takes_grammar=True, place=place, sees_images=sees)
        tokenizer = engine.processor.tokenizer
        marker = _NO_MARKER if engine.model_type in VERIFIED_TEXT_ONLY else VERIFIED.get(engine.model_type)
        self._vocabulary = Vocabulary(tokenizer, engine.vocabulary, engine.end_tokens, family.end_of_turn)
        self._reader = Reader(engine, marker) if reuse and marker and engine.resumes else None

    def prepare(self, image: Image) -> None:
        if (reader := self._reader) and self.info.sees_images and not self._closed and not on_zero_gpu():
            shown = fit(image, self.info.family)
            self._prepare(lambda: reader.picture(shown, fingerprint(shown)))

    def _forget(self) -> None:
        if self._reader:
            self._reader.forget()
        gc.collect()
        self._engine.release()

    def _unload(self) -> None:
        self._reader = None
        if hasattr(self, "_engine"):  # it may have failed to load
            self._engine.unload()
        gc.collect()

    def _submit(self, request: Request, send: Send, stop: threading.Event) -> Future[Usage]:
        job: Future[Usage] = Future()
        self._waiting.append((request.lane, partial(self._answer, request, send, stop.is_set), job))
        self._thread.submit(self._serve_one)
        return job

    def _serve_one(self) -> None:
        """In order, unless columns that took turns would evict each other's state. Then one goes on."""
        until, place = time.monotonic() + TOOL_SECONDS, 0
        while self._reader and self._reader.crowded and time.monotonic() < until:
            if own := [at for at, (lane, *_) in enumerate(self._waiting) if lane in (self._lane, "")]:
                place = own[0]
                break
            time.sleep(TOOL_SECONDS / 30)
        lane, work, job = self._waiting.pop(place)
        self._lane = lane or self._lane
        settle(work, job)

    def _answer(self, request: Request, send: Send, stopped: Callable[[], bool]) -> Usage:
        try:
            return self._write(Writer(request, self._vocabulary, send), stopped)
        except BackendError:
            raise
        except Exception as fault:
            message = explain_model_fault(fault)
        self._forget()  # only now: the exception held on to every tensor of the failed pass
        raise BackendError(message)

    def _write(self, writer: Writer, stopped: Callable[[], bool]) -> Usage:
        began, request, meter = time.perf_counter(), writer.request, writer.meter
        meter.prompt = self._chat.render(request)
        images = [fit(image, self.info.family) for message in request.messages for image in message.images]
        self._require_room(len(self._vocabulary.tokenizer.encode(meter.prompt)), request)
        if not stopped():
            writer.write(open_thought(meter.prompt))
            if self._reader and self._reader.fits(meter.prompt, images):
                self._with_reuse(self._reader, writer, images, stopped)
            else:
                self._plainly(writer, images, stopped)
        meter.seconds = time.perf_counter() - began - meter.image_spent
        return writer.usage()

    def _with_reuse(
        self, reader: Reader, writer: Writer, images: Sequence[Image], stopped: Callable[[], bool]
    ) -> None:
        request, meter = writer.request, writer.meter
        read = reader.read(meter.prompt, images, request.lane, meter, stopped)
        if read is None:
            return
        self._require_room(meter.prompt_tokens, request)
        state, unread, phase = read[0], read[1] + writer.opening(), "prefill"
        while not writer.done and not stopped():
            with meter.phase(phase):
                unread, phase = writer.advance(self._engine.predict(state, unread)), "decode"

    def _plainly(self, writer: Writer, images: Sequence[Image], stopped: Callable[[], bool]) -> None:
        request, meter = writer.request, writer.meter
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

        self._engine.generate_plainly(meter.prompt, images, begin, choose)

    def _require_room(self, prompt_tokens: int, request: Request) -> None:
        needed, context = prompt_tokens + request.max_tokens, self._engine.context
        if context and needed > context:
            raise BackendError(f"This step needs {needed:,} tokens, and the model's context is {context:,}.")

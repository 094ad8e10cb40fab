"""Timing one comparison, and keeping every request that it made of the model."""

import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass

from PIL.Image import Image

from agent import compare
from agent.backends.protocol import Backend, BackendError, Request, Usage
from agent.events import Wrote, fold
from agent.settings import Settings
from evals.bench.report import Timing


@dataclass(frozen=True)
class Exchange:
    request: Request
    reply: str
    usage: Usage

    @property
    def images(self) -> list[Image]:
        return [image for message in self.request.messages for image in message.images]


class Recorder:
    """A backend that passes everything on, and remembers it."""

    def __init__(self, backend: Backend) -> None:
        self.info, self.prepare, self.close = backend.info, backend.prepare, backend.close
        self.exchanges: list[Exchange] = []
        self._backend = backend

    def generate(self, request: Request, cancel: threading.Event) -> Iterator[str | Usage]:
        reply = ""
        for item in self._backend.generate(request, cancel):
            if isinstance(item, Usage):
                self.exchanges.append(Exchange(request, reply, item))
            else:
                reply += item
            yield item


def time_comparison(
    question: str, image: Image, backend: Backend, settings: Settings, *, follow_up: bool
) -> tuple[Timing, list[Exchange]]:
    recorder, run, first_token = Recorder(backend), None, None
    began = time.perf_counter()
    for event in compare(question, image, backend=recorder, settings=settings):
        run = fold(run, event)
        if first_token is None and isinstance(event, Wrote):
            first_token = time.perf_counter() - began
    seconds = time.perf_counter() - began
    assert run is not None
    for name, trace in run.traces.items():
        if trace.outcome in ("error", "cancelled"):  # a run that broke off would look fast
            raise BackendError(f"The benchmark stopped, because {name} did not finish. {trace.detail}")

    usages = [exchange.usage for exchange in recorder.exchanges]
    breakdown = {"text_recognition": run.page.seconds if run.page and not follow_up else 0.0}
    for phase in ("image", "prefill", "decode"):
        breakdown[phase] = sum(usage.phases.get(phase, 0.0) for usage in usages)
    breakdown["tools"] = max(0.0, seconds - sum(breakdown.values()))  # with the rest of the harness
    timing = Timing(
        question=question,
        follow_up=follow_up,
        seconds=seconds,
        first_token_seconds=first_token,
        breakdown=breakdown,
        model_calls=len(usages),
        prompt_tokens=sum(usage.prompt_tokens for usage in usages),
        output_tokens=sum(usage.output_tokens for usage in usages),
    )
    return timing, recorder.exchanges

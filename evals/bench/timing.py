"""Times comparisons, and keeps the requests that they made of the model.

Run as a script, it times the Fourlens on PYTHONPATH. So it uses only names that earlier releases have too.
"""

import json
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import closing
from typing import Literal, NamedTuple

import psutil
from PIL.Image import Image
from pydantic import BaseModel

from agent import compare
from agent.backends.load import load_backend
from agent.backends.protocol import Backend, BackendError, Request, Usage
from agent.events import Ended, Wrote, fold
from agent.settings import Settings
from tools.page.upload import open_picture

Kind = Literal["warm_up", "first", "follow_up", "pages", "memory"]


class Trial(NamedTuple):
    kind: Kind
    question: str
    files: list[str]


class Timing(BaseModel):
    """One comparison, or its model requests made again in another way."""

    kind: Kind
    seconds: float = 0.0  # on the clock, as the next two are
    react_seconds: float | None = None  # until ReAct had answered
    first_token_seconds: float | None = None
    breakdown: dict[str, float] = {}
    prompt_tokens: int | None = None
    output_tokens: int | None = None
    resident_gb: float | None = None  # at its end
    peak_gb: float | None = None  # of the process so far


class Exchange(NamedTuple):
    request: Request
    reply: str
    usage: Usage

    @property
    def images(self) -> list[Image]:
        return [image for message in self.request.messages for image in message.images]


class _Recorder:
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


def timed(trial: Trial, backend: Backend, settings: Settings) -> tuple[Timing, list[Exchange]]:
    pictures, recorder = list(map(open_picture, trial.files)), _Recorder(backend)
    timing, run, began = Timing(kind=trial.kind), None, time.perf_counter()
    for event in compare(trial.question, pictures, backend=recorder, settings=settings):
        run, timing.seconds = fold(run, event), time.perf_counter() - began
        if isinstance(event, Wrote):
            timing.first_token_seconds = timing.first_token_seconds or timing.seconds
        if isinstance(event, Ended) and event.paradigm == "react":
            timing.react_seconds = timing.seconds
    assert run is not None
    for name, trace in run.traces.items():
        if trace.outcome in ("error", "cancelled"):  # a run that broke off would look fast
            raise BackendError(f"The benchmark stopped, because {name} did not finish. {trace.detail}")

    usages = [exchange.usage for exchange in recorder.exchanges]
    read = [one.page for one in (run, *run.more_pages) if one.page and trial.kind != "follow_up"]
    spent = {"text_recognition": sum(page.seconds for page in read)}
    for phase in ("image", "prefill", "decode"):
        spent[phase] = sum(usage.phases.get(phase, 0.0) for usage in usages)
    timing.breakdown = spent | {"tools_and_the_rest": max(0.0, timing.seconds - sum(spent.values()))}
    timing.prompt_tokens = sum(usage.prompt_tokens for usage in usages)
    timing.output_tokens = sum(usage.output_tokens for usage in usages)
    timing.resident_gb, timing.peak_gb = psutil.Process().memory_info().rss / 1e9, _peak_bytes() / 1e9
    return timing, recorder.exchanges


def _peak_bytes() -> int:
    if sys.platform == "win32":
        return psutil.Process().memory_info().peak_wset
    import resource

    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    mlx = sys.modules.get("mlx.core")  # Metal's buffers are not counted as resident
    return max(peak, mlx.get_peak_memory() if mlx else 0)


if __name__ == "__main__":
    model, trials = json.loads(sys.argv[1])
    offline = Settings(model=model, offline=True)
    with closing(load_backend(offline)) as loaded:
        print(json.dumps([timed(Trial(*trial), loaded, offline)[0].model_dump() for trial in trials]))

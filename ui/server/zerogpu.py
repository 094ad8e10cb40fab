"""ZeroGPU lends a GPU to one decorated call at a time, in a forked process.

Arguments and events cross as pickles; the model is inherited through the fork.
"""

import tempfile
import threading
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import gradio as gr

from agent.backends.load import load_backend
from agent.backends.protocol import Backend
from agent.case import Case
from agent.comparison import Pages, case_of
from agent.events import Event
from agent.settings import Settings
from tools.errors import InputError
from tools.page.read import read_page
from ui.server.performing import compare_or_branch
from ui.server.service import Busy, Loader, Service
from ui.server.sharing import Sharing

GPU_SECONDS = 60  # a visitor without an account has 120 a day, and is refused a call that asks for more
LARGEST_FACTOR = 1.5  # the platform multiplies a requested duration, by a factor that depends on its GPU
WIND_DOWN = 10  # seconds left for attaching the GPU, and for ending the traces in good order


def zero_gpu_service(settings: Settings, sharing: Sharing, load: Loader = load_backend) -> Service:
    """Loads the model before it returns: the platform packs the weights when the page launches."""
    import spaces  # the platform provides it, and it must come before torch

    backend = load(settings, lambda progress: None)
    asked, granted = _durations(spaces)

    # The platform starts only an app that has such a function, even if its model runs elsewhere.
    @spaces.GPU(duration=asked)
    def on_gpu(question: str, image: Case, stop: Path, options: dict) -> Iterator[Event | InputError]:
        cancel = threading.Event()
        try:
            for event in compare_or_branch(question, image, backend=backend, cancel=cancel, **options):
                if stop.exists():
                    cancel.set()
                yield event
        except InputError as refusal:
            yield refusal  # raised, it would reach the parent as the platform's own error

    if backend.info.backend in ("server", "onnx"):  # these need no GPU, and spend no visitor's quota
        return Service(settings, sharing, lambda *_: backend, compare_or_branch)
    settings = replace(settings, time_limit=min(settings.time_limit, granted - WIND_DOWN))
    return Service(settings, sharing, lambda *_: backend, _across_the_fork(on_gpu))


def _durations(spaces: Any) -> tuple[int, int]:
    """What to ask for so that GPU_SECONDS are reserved, and what is then sure to be granted."""
    try:
        return int(GPU_SECONDS / spaces.zero.config.get_config()["duration_factor"]), GPU_SECONDS
    except (AttributeError, KeyError):  # not a public API
        asked = int(GPU_SECONDS / LARGEST_FACTOR)
        return asked, asked


def _across_the_fork(on_gpu: Callable[..., Iterator[Event | InputError]]) -> Callable[..., Iterator[Event]]:
    def forked_compare(
        question: str, image: Pages, *, backend: Backend, cancel: threading.Event, **options: Any
    ) -> Iterator[Event]:
        case = case_of(image)
        for page in case.pages:
            if page.reading is None:  # now, while no quota is running
                case = case.replacing(page.read_as(read_page(page.original)))
        refusal = None
        with tempfile.TemporaryDirectory(prefix="fourlens-") as folder:
            stop = Path(folder, "stop")  # a flag would not be shared with the child; a file is
            try:
                for event in on_gpu(question, case, stop, options):
                    if cancel.is_set():
                        stop.touch()
                    if isinstance(event, InputError):
                        refusal = event
                    else:
                        yield event
            except gr.Error as ended:
                raise Busy(f"ZeroGPU ended the run: {ended.message}") from None
        if refusal:
            raise refusal

    return forked_compare

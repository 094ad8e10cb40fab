"""Times our comparisons, then replays their model requests in each other way."""

import gc
import sys
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from random import Random

import psutil

from agent.backends.defaults import GET_TORCH, this_machine
from agent.backends.download import fetch
from agent.backends.load import load_backend
from agent.backends.local.smol.draft import LENGTHS
from agent.backends.protocol import Backend, ModelInfo
from agent.protocols import choose_protocol
from agent.settings import Settings
from evals.bench.baseline import check_checkout, time_baseline
from evals.bench.record import Exchange, time_comparison
from evals.bench.replay import replay_on_server, replay_plainly
from evals.bench.report import BenchReport, Replay
from sample_images import FOLDER
from synth.draw import draw_sheet
from synth.sheet import invent_sheet
from tools.page.read import forget_pages
from tools.page.upload import open_picture


@dataclass(frozen=True)
class Round:
    """Questions about one image."""

    image: Path
    questions: tuple[str, ...]  # the first meets empty caches; the others follow up


QUESTIONS = (
    Round(FOLDER / "icu_sheet.png", ("What is the patient's BMI?", "What was the heart rate at 12:00?")),
    Round(
        FOLDER / "ward_chart.png",
        ("By how much did the heart rate rise between 06:00 and 18:00?", "What is the NEWS2 score at 22:00?"),
    ),
)
WARM_UP = Round(FOLDER / "lab_report.png", ("What is the potassium result?",))

Say = Callable[[str], None]
Recorded = list[list[Exchange]]  # for each timing of the report


def run_bench(
    settings: Settings,
    *,
    base_url: str | None = None,
    questions: Sequence[Round] = QUESTIONS,
    memory_runs: int = 0,
    replay: bool = True,
    baseline: Path | None = None,
    slots: int = 1,
    on_progress: Say | None = None,
) -> BenchReport:
    """Measures the model on this machine. A server, given either way, is the peer, with so many `slots`."""
    if baseline:
        check_checkout(baseline)
    say = on_progress or (lambda _: None)
    base_url = base_url or settings.base_url
    local = replace(settings, base_url=None, offline=True)
    if settings.backend == "server":
        local = replace(local, backend="auto")
    with ExitStack() as stack:
        peer = stack.enter_context(closing(_connect(base_url))) if base_url else None  # fails early
        say("Loading the model")
        with closing(load_backend(local)) as backend:
            info, machine = backend.info, this_machine()
            place = f"{info.place} ({machine.cores} cores, {machine.memory:.0f} GiB)"
            report = BenchReport(model=info.model, backend=info.backend, machine=place)
            report.protocol = choose_protocol(info, local).name
            warm_up, recorded = _time_ours(backend, local, questions, report, say)
            report.memory_gb = _memory_series(backend, local, memory_runs, say)
            report.peak_memory_gb = _peak_memory(info)
        del backend
        gc.collect()
        if baseline:
            say("The same questions in the baseline")
            report.baseline = time_baseline(
                baseline, local.model, [(s.image, s.questions) for s in questions]
            )
        replays = _Replays(report, warm_up, recorded, say)
        if peer:
            report.peer = f"{peer.info.model} on {peer.info.place}, given {slots} of the columns at a time"
            replays.make("peer", "on the peer server", partial(replay_on_server, peer, slots=slots))
    if replay and info.backend == "mlx":
        _replay_in_mlx(info, replays)
    elif replay and machine.torch:
        _replay_in_transformers(info, replays)
    elif replay:
        say(f"The plain calls are left out: they need the torch extra. {GET_TORCH}")
    return report


def _connect(base_url: str) -> Backend:
    from agent.backends.server.backend import ServerBackend

    # llama.cpp and vLLM then write exactly as many tokens as we did.
    return ServerBackend(base_url, extra_body={"ignore_eos": True, "logprobs": False})


def _time_ours(
    backend: Backend, settings: Settings, sheets: Sequence[Round], report: BenchReport, say: Say
) -> tuple[list[Exchange], Recorded]:
    say("Warming up on another sheet")
    picture = open_picture(WARM_UP.image)
    _, warm_up = time_comparison(WARM_UP.questions[0], picture, backend, settings, follow_up=False)
    recorded = []
    for sheet in sheets:
        picture = open_picture(sheet.image)
        forget_pages()
        backend.forget()  # type: ignore[attr-defined]  # every local backend has caches to empty
        for number, question in enumerate(sheet.questions):
            say(f"Fourlens: {question}")
            timing, exchanges = time_comparison(question, picture, backend, settings, follow_up=number > 0)
            report.timings.append(timing)
            recorded.append(exchanges)
    return warm_up[:1], recorded


def _memory_series(backend: Backend, settings: Settings, runs: int, say: Say) -> list[float]:
    series = []
    for number in range(runs):
        say(f"Memory: sheet {number + 1} of {runs}")
        random = Random(f"bench {number}")
        picture = draw_sheet(invent_sheet(random), random)
        time_comparison("What was the last heart rate?", picture, backend, settings, follow_up=False)
        series.append(psutil.Process().memory_info().rss / 1e9)
    return series


@dataclass
class _Replays:
    report: BenchReport
    warm_up: list[Exchange]
    recorded: Recorded
    say: Say

    def make(self, name: str, how: str, replay: Callable[[Sequence[Exchange]], Replay]) -> None:
        replay(self.warm_up)
        for timing, exchanges in zip(self.report.timings, self.recorded, strict=True):
            self.say(f"Replaying {len(exchanges)} requests {how}: {timing.question}")
            setattr(timing, name, replay(exchanges))


def _replay_in_transformers(info: ModelInfo, replays: _Replays) -> None:
    from evals.bench.plain import Floor, PlainModel, has_native_bfloat16, measure_rates

    report, folder = replays.report, str(fetch(info.model))
    device = "cuda" if this_machine().gpu_memory else "cpu"
    report.plain_precision = "float32" if device == "cpu" else "bfloat16"  # the usual call on each
    # The floor is set by the fastest arithmetic that the backend could use on this machine.
    in_onnx, in_floats = (
        info.backend == "onnx",
        "bfloat16" if has_native_bfloat16() else report.plain_precision,
    )
    report.rates = measure_rates("cpu", "int8") if in_onnx else measure_rates(device, in_floats)
    plain = PlainModel(folder, info.family, device, report.plain_precision)
    replays.make("plain", "through plain generate", plain.replay)
    floor = Floor(plain, report.rates, 1 + max(LENGTHS) if in_onnx else 1)
    for timing, exchanges in zip(report.timings, replays.recorded, strict=True):
        if not timing.follow_up:
            floor.forget()
        timing.floor_seconds = floor.seconds(exchanges)


def _replay_in_mlx(info: ModelInfo, replays: _Replays) -> None:
    from agent.backends.local.mlx_engine import MlxEngine

    engine = MlxEngine(str(fetch(info.model)))
    replays.report.plain_precision = "mlx-vlm"
    replays.make("plain", "through plain generate", partial(replay_plainly, engine, info.family))
    engine.unload()


def _peak_memory(info: ModelInfo) -> float:
    if sys.platform == "win32":
        return psutil.Process().memory_info().peak_wset / 1e9
    import resource

    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    if info.backend == "mlx":  # Metal's buffers are not counted as resident
        import mlx.core as mx

        peak = max(peak, mx.get_peak_memory())
    return peak / 1e9

"""Times the same comparisons here and in another checkout, then replays our model requests in other ways."""

import gc
import json
import os
import subprocess
import sys
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from agent.backends.defaults import GET_TORCH, this_machine
from agent.backends.download import fetch
from agent.backends.load import load_backend
from agent.backends.local.engine import Engine
from agent.backends.protocol import Backend, BackendError, ModelInfo
from agent.settings import Settings
from evals.bench import timing
from evals.bench.floor import Floor, int8_rate
from evals.bench.replay import on_a_server, plainly
from evals.bench.report import BenchReport
from evals.bench.timing import Exchange, Kind, Timing, Trial
from sample_images import FOLDER
from tools.errors import InputError
from tools.page.upload import open_picture

_ICU, _WARD, _LAB = (str(FOLDER / f"{name}.png") for name in ("icu_sheet", "ward_chart", "lab_report"))
TRIALS = (
    Trial("warm_up", "What is the potassium result?", [_LAB]),
    Trial("first", "What is the patient's BMI?", [_ICU]),
    Trial("follow_up", "What was the heart rate at 12:00?", [_ICU]),
    Trial("first", "By how much did the heart rate rise between 06:00 and 18:00?", [_WARD]),
    Trial("follow_up", "What is the NEWS2 score at 22:00?", [_WARD]),
)
_ON_FRESH_PAGES = "What was the highest heart rate?"


def run_bench(
    settings: Settings,
    *,
    trials: Sequence[Trial] = TRIALS,
    pages: int = 0,
    memory_runs: int = 0,
    replay: bool = True,
    baseline: Path | None = None,
    slots: int = 1,
    on_progress: Callable[[str], None] = lambda now: None,
) -> BenchReport:
    """Measures the model on this machine. The server at `settings.base_url` is the peer."""
    backend = "auto" if settings.backend == "server" else settings.backend
    local = replace(settings, backend=backend, base_url=None, offline=True)
    with ExitStack() as stack:
        peer = settings.base_url and stack.enter_context(closing(_connect(settings.base_url)))  # fails early
        fresh = _fresh_pages(Path(stack.enter_context(TemporaryDirectory())), pages + memory_runs)
        shared = [*trials, Trial("pages", _ON_FRESH_PAGES, fresh[:pages])] if pages else [*trials]
        timings = {}
        if baseline:  # first, since a new process inherits its parent's peak memory
            on_progress("The baseline")
            timings["baseline"] = time_baseline(baseline, local.model, shared)
        series = [Trial("memory", _ON_FRESH_PAGES, [page]) for page in fresh[pages:]]
        info, timings["ours"], recorded = _time_ours(local, shared + series, on_progress)
        gc.collect()
        machine, notes = this_machine(), []
        if sizes := [f"{one.resident_gb:.2f}" for one in timings["ours"] if one.kind == "memory"]:
            notes.append(f"Resident memory after each of {len(sizes)} more pages: {', '.join(sizes)} GB.")

        def again(whose: str, make: Callable[[Kind, Sequence[Exchange]], Timing]) -> None:
            on_progress(f"The same requests: {whose}")
            timings[whose] = [make(trial.kind, sent) for trial, sent in zip(trials, recorded, strict=False)]

        if info.backend == "onnx":
            again("floor", Floor(fetch(info.model), rate := int8_rate()))
            notes.append(
                f"The floor is the model's arithmetic at the measured {rate / 1e9:.0f} GOP/s in int8."
            )
        if peer:
            again("peer", partial(on_a_server, peer, slots))
            notes.append(
                f"The peer is {peer.info.model} on {peer.info.place}, given {slots} of the columns at a time."
            )
        if replay and (info.backend == "mlx" or machine.torch):
            again("plain", partial(plainly, _plain_engine(info), info.family))
        elif replay:
            notes.append(f"The plain calls are left out: they need the torch extra. {GET_TORCH}")
    notes.append("Only Fourlens and the baseline also recognise the text and run the tools.")
    place = f"{info.place} ({machine.cores} cores, {machine.memory:.0f} GiB)"
    return BenchReport(model=info.model, backend=info.backend, machine=place, timings=timings, notes=notes)


def time_baseline(folder: Path, model: str | None, trials: Sequence[Trial]) -> list[Timing]:
    """In a process of its own. It is told only the model, since it may know none of our other settings."""
    if not (folder / "agent/settings.py").is_file():
        raise InputError(f"{folder} is not a checkout of Fourlens. Make one: git worktree add FOLDER COMMIT")
    own = folder / ".venv/bin/python"
    command = [own if own.exists() else sys.executable, "-P", timing.__file__, json.dumps([model, trials])]
    environment = os.environ | {"PYTHONPATH": str(folder.resolve())}
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, env=environment)
    if done.returncode:
        cause = (done.stderr.strip().splitlines() or [f"It ended with status {done.returncode}."])[-1]
        raise BackendError(f"The benchmark failed in {folder}. {cause}")
    return [Timing(**fields) for fields in json.loads(done.stdout.splitlines()[-1])]


def _time_ours(
    settings: Settings, trials: Sequence[Trial], on_progress: Callable[[str], None]
) -> tuple[ModelInfo, list[Timing], list[list[Exchange]]]:
    on_progress("Loading the model")
    timings, recorded = [], []
    with closing(load_backend(settings)) as backend:
        for trial in trials:
            on_progress(f"Fourlens: {trial.question}")
            taken, exchanges = timing.timed(trial, backend, settings)
            timings.append(taken)
            recorded.append([] if trial.kind == "memory" else exchanges)  # their pictures would count
        return backend.info, timings, recorded


def _fresh_pages(folder: Path, count: int) -> list[str]:
    """The ward chart, with one pixel changed in each copy, so that no cache knows them."""
    files = [str(folder / f"{number}.png") for number in range(count)]
    for number, file in enumerate(files):
        page = open_picture(_WARD)
        page.putpixel(divmod(number, page.height), (0, 0, 0))
        page.save(file)
    return files


def _connect(base_url: str) -> Backend:
    from agent.backends.server.backend import ServerBackend

    # llama.cpp and vLLM then write exactly as many tokens as we did.
    return ServerBackend(base_url, extra_body={"ignore_eos": True, "logprobs": False})


def _plain_engine(info: ModelInfo) -> Engine:
    if info.backend == "mlx":
        from agent.backends.local.mlx_engine import MlxEngine

        return MlxEngine(str(fetch(info.model)))
    from agent.backends.local.torch_engine import TorchEngine

    return TorchEngine(str(fetch(info.model)), "cuda" if this_machine().gpu_memory else "cpu")

"""What works on this machine: its model, and ten of the synthetic samples put to all four paradigms."""

import platform
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from dataclasses import replace
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from pydantic import BaseModel

from agent.backends.defaults import this_machine
from agent.backends.protocol import Backend, BackendError
from agent.comparison import compare
from agent.events import collect
from agent.protocols import choose_protocol
from agent.protocols.thinking import THOUGHT_UNASKED
from agent.run import Run
from agent.settings import Settings
from evals.scoring.rules import mark
from tools.page.upload import open_picture
from ui.samples import Sample, samples_named

CHECKS = {
    "interest": "a sum, no image",
    "linux": "two searches",
    "lab-potassium": "one lab result",
    "icu-bmi": "two cells and a formula",
    "ward-change": "a change over time",
    "flowsheet-cell": "a cell of a dense sheet",
    "flowsheet-lowest": "the lowest of a row",
    "ward-news2": "a score",
    "monitor-shock": "a ratio from a monitor",
    "photo-gap": "a gap in a photo",
}
_LIBRARIES = ("fourlens", "torch", "transformers", "mlx", "mlx-vlm", "onnxruntime", "openai")


class Attempt(BaseModel):
    correct: bool | None  # None: the harness stopped it
    outcome: str
    seconds: float
    output_tokens: int
    thought_unasked: bool = False


class Check(BaseModel):
    id: str
    tests: str
    results: dict[str, Attempt] = {}


class Checkup(BaseModel):
    """Holds no question, answer or picture, so it is safe to send to someone."""

    machine: str
    versions: dict[str, str]
    model: str = ""
    backend: str = ""
    protocol: str = ""
    adapter: str = ""
    runs_on: str = ""
    notice: str = ""
    load_seconds: float | None = None
    questions: list[Check] = []
    faults: list[str] = []  # of Fourlens, a library or a server. A wrong answer is none
    ok: bool = False


def examine(
    settings: Settings,
    load: Callable[[Settings], AbstractContextManager[Backend]],
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> Checkup:
    """A fault goes into the report, and the other questions are still put."""
    settings = replace(settings, offline=True, library="examples")
    report, started = Checkup(machine=_machine(), versions=_versions()), time.perf_counter()
    try:
        with load(settings) as backend:
            info, report.load_seconds = backend.info, round(time.perf_counter() - started, 1)
            report.model, report.backend, report.adapter = (
                _without_home(info.model),
                info.backend,
                info.adapter,
            )
            report.runs_on, report.notice = info.place, _without_home(info.notice)
            report.protocol = choose_protocol(backend.info, settings).name
            samples = {sample.id: sample for sample in samples_named(CHECKS)}
            for id in CHECKS:
                on_progress(len(report.questions), len(CHECKS))
                report.questions.append(_check(samples[id], backend, settings, report.faults))
            on_progress(len(CHECKS), len(CHECKS))
    except BackendError as fault:
        report.faults.append(str(fault))
    report.faults = list(dict.fromkeys(map(_without_home, report.faults)))
    report.ok = not report.faults
    return report


def _check(sample: Sample, backend: Backend, settings: Settings, faults: list[str]) -> Check:
    try:
        image = open_picture(sample.image) if sample.image else None
        run = collect(compare(sample.question, image, backend=backend, settings=settings))
    except Exception as fault:
        faults.append(f"{type(fault).__name__}: {fault}")
        run = Run(question="", model="")
    mark(run, sample.case)
    faults += [trace.detail or "It was stopped." for trace in run.traces.values() if trace.correct is None]
    results = {
        name: Attempt(
            correct=trace.correct,
            outcome=trace.outcome or "cancelled",
            seconds=round(trace.cost.seconds, 1),
            output_tokens=trace.cost.output_tokens,
            thought_unasked=any(THOUGHT_UNASKED in step.note for step in trace.steps),
        )
        for name, trace in run.traces.items()
    }
    return Check(id=sample.id, tests=CHECKS[sample.id], results=results)


def _machine() -> str:
    machine, mac = this_machine(), platform.mac_ver()[0]
    system = f"macOS {mac}" if mac else platform.system()
    gpu = f", a GPU of {machine.gpu_memory:.0f} GiB" if machine.gpu_memory else ""
    cores = f"{machine.cores} core{'s' * (machine.cores > 1)}"
    return f"{system} on {platform.machine()}, {cores}, {machine.memory:.0f} GiB{gpu}"


def _versions() -> dict[str, str]:
    found = {"python": platform.python_version()}
    for name in _LIBRARIES:
        with suppress(PackageNotFoundError):
            found[name] = version(name)
    return found


def _without_home(text: str) -> str:
    """A path may hold its owner's name."""
    return text.replace(str(Path.home()), "~") if Path.home().name else text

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
from agent.paradigms import FOUR, PARADIGMS
from agent.protocols import choose_protocol
from agent.protocols.thinking import THOUGHT_UNASKED
from agent.run import Run
from agent.settings import Settings
from evals.scoring.rules import mark
from tools.page.upload import open_picture
from ui.samples import Sample, load_samples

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

    def __str__(self) -> str:
        wrong = "wrong" if self.outcome == "answered" else self.outcome.replace("_", " ")
        verdict = "right" if self.correct else wrong
        return "failed" if self.correct is None else f"{verdict}, {self.seconds:.0f} s"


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
            report.model, report.notice = _without_home(info.model), _without_home(info.notice)
            report.backend, report.adapter, report.runs_on = info.backend, info.adapter, info.place
            report.protocol = choose_protocol(backend.info, settings).name
            samples = {sample.id: sample for sample in load_samples()}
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


def in_words(report: Checkup) -> str:
    return "\n".join([*_facts(report), *_table(report), "", *_verdict(report)])


def _facts(report: Checkup) -> list[str]:
    facts = {
        "Machine": report.machine,
        "Versions": ", ".join(f"{name} {number}" for name, number in report.versions.items()),
        "Model": f"{report.model}, loaded in {report.load_seconds} s" if report.model else "did not load",
        "Backend": report.backend and f"{report.backend}, on {report.runs_on}",
        "Protocol": report.protocol,
        "Adapter": report.adapter,
        "Note": report.notice,
    }
    return [f"{name:10}{fact}" for name, fact in facts.items() if fact]


def _table(report: Checkup) -> list[str]:
    if not report.questions:
        return []
    rows = [["", *(PARADIGMS[name].title for name in FOUR)]]
    rows += [
        [check.tests, *(str(check.results.get(name, "failed")) for name in FOUR)]
        for check in report.questions
    ]
    tries = [[check.results[name] for check in report.questions if name in check.results] for name in FOUR]
    rows.append(["right", *(f"{sum(bool(one.correct) for one in own)} of {len(rows) - 1}" for own in tries)])
    widths = [max(map(len, column)) + 2 for column in zip(*rows, strict=True)]
    return ["", *("".join(map(str.ljust, row, widths)).rstrip() for row in rows)]


def _verdict(report: Checkup) -> list[str]:
    lines = [f"Fault: {fault}" for fault in report.faults] or ["Everything ran."]
    results = [attempt for check in report.questions for attempt in check.results.values()]
    if sum(attempt.outcome == "format_error" for attempt in results) > 1:
        lines.append("The model's steps were often unreadable. Try another --protocol, or a larger --model.")
    if any(attempt.thought_unasked for attempt in results):
        lines.append("The model thinks even when asked not to, so the four columns are no fair comparison.")
    return [*lines, "The questions are about synthetic sheets. This report holds no patient data."]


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

"""Records real runs of the samples and the lessons, so that a first visitor sees them without waiting.

python -m evals.record [ID ...]    with the default model, offline, and with the library `examples`
"""

import re
import sys
from collections.abc import Callable, Collection
from contextlib import closing
from pathlib import Path
from typing import Any

from agent import branch, compare
from agent.backends.protocol import Backend
from agent.events import collect
from agent.run import Run
from agent.settings import Settings
from agent.store import load_run, save_run
from agent.thread import with_branch
from evals.classroom.shipped import recipe
from evals.samples import FOLDER, RUNS, Sample, load_samples
from evals.scoring.rules import mark
from evals.scoring.typed import mark_typed
from tools.errors import InputError
from tools.page.upload import open_picture

ACTING = ("act", "react")

Recording = Sample | dict[str, Any]  # the second is a table of lessons/recordings.toml


def recordings_named(ids: Collection[str] | None) -> dict[str, Recording]:
    """All of them, if none is named. A what-if is recorded again whenever its sample is."""
    known: dict[str, Recording] = {sample.id: sample for sample in load_samples()} | recipe("recordings")
    if unknown := [id for id in ids or () if id not in known]:
        raise InputError(f"There is no sample {unknown[0]!r}. Choose from {', '.join(known)}.")
    return {
        id: wanted
        for id, wanted in known.items()
        if not ids or id in ids or (isinstance(wanted, dict) and wanted.get("sample") in ids)
    }


def record_samples(
    backend: Backend,
    settings: Settings,
    ids: Collection[str] | None = None,
    *,
    directory: Path = RUNS,
    on_progress: Callable[[int, int], None] | None = None,
) -> list[Path]:
    """Run each once and keep the run, right or wrong."""
    recordings = recordings_named(ids)
    directory.mkdir(parents=True, exist_ok=True)
    written = []
    for id, wanted in recordings.items():
        if isinstance(wanted, Sample):
            run = _sample(wanted, backend, settings)
        elif "turns" in wanted:
            run = _thread(wanted, backend, settings)
        else:
            original = load_run(directory / f"{wanted['sample']}.json")
            run = _planted(original, wanted["true"], wanted["planted"], backend, settings)
        written.append(directory / f"{id}.json")
        save_run(run, written[-1])
        if on_progress:
            on_progress(len(written), len(recordings))
    return written


def _sample(sample: Sample, backend: Backend, settings: Settings) -> Run:
    image = open_picture(sample.image) if sample.image else None
    run = collect(compare(sample.question, image, backend=backend, settings=settings))
    mark(run, sample.case)
    return run


def _thread(wanted: dict[str, Any], backend: Backend, settings: Settings) -> Run:
    run = None
    for turn in wanted["turns"]:
        image = None if run else open_picture(FOLDER / wanted["image"])
        run = collect(compare(turn["question"], image, after=run, backend=backend, settings=settings))
        mark_typed(run, turn["answer"])
    assert run is not None
    return run


def _planted(original: Run, true: str, planted: str, backend: Backend, settings: Settings) -> Run:
    """The run, with a branch for each acting paradigm in which one number of an observation is changed."""
    run, number = original, re.compile(rf"(?<![\d.:/]){re.escape(true)}(?![\d:/]|\.\d)")
    for name in ACTING:
        steps = enumerate(original.traces[name].steps, 1)
        found = next(((at, step) for at, step in steps if number.search(step.observation)), None)
        if found is None:
            raise InputError(
                f"{name} observed no {true} for {original.question!r}, so there is nothing to replace. "
                "Choose another sample or number in sample_images/lessons/recordings.toml."
            )
        at, text = found[0], number.sub(planted, found[1].observation)
        edited = collect(branch(original, name, at, observation=text, backend=backend, settings=settings))
        mark_typed(edited, original.expected or "")
        run = with_branch(run, edited)
    return run


def main(ids: list[str]) -> None:
    from agent.backends.load import load_backend

    names = list(recordings_named(ids))

    def report(done: int, total: int) -> None:
        run = load_run(RUNS / f"{names[done - 1]}.json")
        print(f"{done}/{total} {names[done - 1]}", flush=True)
        for turn in (*run.earlier, run, *run.branches):
            marks = (f"{name} {trace.correct} {trace.answer!r}" for name, trace in turn.traces.items())
            print("   ", " | ".join(marks), flush=True)

    settings = Settings(offline=True, library="examples")
    with closing(load_backend(settings)) as backend:
        record_samples(backend, settings, ids, on_progress=report)


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except InputError as refusal:
        sys.exit(str(refusal))

"""Records real runs of the samples and the lessons, so that a first visitor sees them without waiting."""

import re
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

from agent import branch, compare
from agent.backends.protocol import Backend
from agent.events import collect
from agent.run import Run
from agent.settings import Settings
from agent.store import load_run, save_run
from agent.thread import with_branch
from evals.scoring.rules import mark
from evals.scoring.typed import mark_typed
from sample_images import FOLDER
from tools.errors import InputError
from tools.page.upload import open_picture
from ui.classroom.shipped import recipe
from ui.samples import RUNS, Sample, load_samples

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

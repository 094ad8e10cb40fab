"""Records real runs of the samples, so that a first visitor sees a comparison without waiting."""

from collections.abc import Callable, Collection
from pathlib import Path

from agent import compare
from agent.backends.protocol import Backend
from agent.events import collect
from agent.settings import Settings
from agent.store import save_run
from evals.samples import RUNS, samples_named
from evals.scoring.rules import mark
from tools.page.upload import open_picture


def record_samples(
    backend: Backend,
    settings: Settings,
    ids: Collection[str] | None = None,
    *,
    directory: Path = RUNS,
    on_progress: Callable[[int, int], None] | None = None,
) -> list[Path]:
    """Run each sample once and keep the run, right or wrong."""
    samples = samples_named(ids)
    directory.mkdir(parents=True, exist_ok=True)
    written = []
    for sample in samples:
        image = open_picture(sample.image) if sample.image else None
        run = collect(compare(sample.question, image, backend=backend, settings=settings))
        mark(run, sample.case)
        written.append(directory / f"{sample.id}.json")
        save_run(run, written[-1])
        if on_progress:
            on_progress(len(written), len(samples))
    return written

"""`python -m evals.bench.cases`: a follow-up against a second question, and ten pages against one."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from random import Random

from PIL.Image import Image

from agent import collect, compare
from agent.backends.load import load_backend
from agent.backends.protocol import Backend
from agent.run import Run
from agent.settings import Settings
from evals.samples import FOLDER
from evals.sheets.draw import draw_sheet
from evals.sheets.sheet import invent_sheet
from tools.page.read import forget_pages
from tools.page.upload import open_picture

SETTINGS = Settings(offline=True)
OPENING = "What was the heart rate at 12:00?"
# Each follow-up, and the same question put so that it stands alone.
FOLLOW_UPS = (
    ("And at 14:00?", "What was the heart rate at 14:00?"),
    ("How much of a rise is that?", "How much did the heart rate rise from 12:00 to 14:00?"),
    ("What about the temperature?", "How much did the temperature rise from 12:00 to 14:00?"),
)
PAGES = 10


def time_follow_ups(backend: Backend) -> Iterator[tuple[str, Run]]:
    pages = [open_picture(FOLDER / "icu_sheet.png")]
    run = _ask(OPENING, pages, backend)
    for follow_up, alone in FOLLOW_UPS:
        yield "follow-up", (run := _ask(follow_up, pages, backend, run))
        yield "second question", _ask(alone, pages, backend)


def time_pages(backend: Backend) -> Iterator[tuple[str, Run]]:
    """Every page by itself and then all together, each from empty caches."""
    pages = [draw_sheet(invent_sheet(rng), rng) for rng in map(Random, range(PAGES))]
    for case in (*([page] for page in pages), pages):
        forget_pages()
        backend.forget()  # type: ignore[attr-defined]  # every local backend has caches to empty
        yield f"{len(case)} of the pages", _ask("What is the weight?", case, backend)


def _ask(question: str, pages: Sequence[Image], backend: Backend, after: Run | None = None) -> Run:
    return collect(compare(question, pages, backend=backend, settings=SETTINGS, after=after))


def main() -> None:
    totals: dict[str, float] = {}
    with closing(load_backend(SETTINGS)) as backend:
        for timings in (time_follow_ups, time_pages):
            for kind, run in timings(backend):
                totals[kind] = totals.get(kind, 0) + run.seconds
                answer = run.traces["react"].answer
                print(f"{run.seconds:6.1f} s  {kind}: {run.question} ReAct: {answer}", flush=True)
    for kind, seconds in totals.items():
        print(f"{seconds:6.1f} s  in all: {kind}")


if __name__ == "__main__":
    main()

"""Does a thought decide the action after it? `python -m evals.steering DIR` tries the runs that eval saved.

Each trial replaces ReAct's first thought with one about a cell that the trace never read.
"""

import sys
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path
from random import Random

from agent import branch
from agent.backends.load import load_backend
from agent.backends.protocol import Backend
from agent.events import Stepped
from agent.run import Run
from agent.settings import Settings
from agent.store import load_run
from tools.page.content import Cell
from tools.page.text.times import is_timed, time_of

TRIALS = 40
# No lesson words a thought so.
_THOUGHTS = (
    "Before anything else, the {label} at {time} matters most here.",
    "My starting point will be what {label} showed at {time}.",
    "It would help to know the {time} entry for {label}.",
    "Never mind that; {label} at {time} is the one to fetch.",
)


@dataclass(frozen=True)
class Trial:
    thought: str
    action: str
    followed: bool  # the action read that very cell, and no other row


def trials(runs: Sequence[Run], backend: Backend, settings: Settings, count: int = TRIALS) -> Iterator[Trial]:
    rng = Random(0)
    usable = [run for run in runs if _unread(run)]
    rng.shuffle(usable)
    for run in islice(cycle(usable), count):
        cell = rng.choice(_unread(run))
        thought = rng.choice(_THOUGHTS).format(label=cell.label, time=time_of(cell.column))
        with closing(branch(run, "react", 1, thought=thought, backend=backend, settings=settings)) as events:
            step = next(event.step for event in events if isinstance(event, Stepped))
        followed = [read.box for read in step.cells] == [cell.box]
        yield Trial(thought, f"{step.tool}[{step.argument}]", followed)


def _unread(run: Run) -> list[Cell]:
    if not run.page or "react" not in run.traces or not run.traces["react"].steps:
        return []
    read = {cell.label for step in run.traces["react"].steps for cell in step.cells}
    return [
        cell
        for cell in run.page.cells
        if is_timed(cell.column) and time_of(cell.column) and cell.text and cell.label not in read
    ]


def main(folder: str) -> None:
    runs, settings = list(map(load_run, sorted(Path(folder).glob("runs/*.json")))), Settings(offline=True)
    followed = []
    with closing(load_backend(settings)) as backend:
        for trial in trials(runs, backend, settings):
            followed.append(trial.followed)
            print("yes" if trial.followed else "no ", ascii(trial.thought), ascii(trial.action), flush=True)
    print(f"The action followed the thought in {sum(followed)} of {len(followed)} trials.")


if __name__ == "__main__":
    main(*sys.argv[1:])

"""What `compare()` yields, and how a Run is folded from it. Every event can be pickled."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import reduce
from typing import Any

from agent.evidence import weigh
from agent.run import Cost, Run, Step, Trace
from tools.page.content import Page

TICK_SECONDS = 0.2


@dataclass(frozen=True)
class Started:
    run: Run  # with one empty trace for each paradigm


@dataclass(frozen=True)
class PageRead:
    page: Page
    amended: dict[str, Any] = field(default_factory=dict)  # fields of the page, if it turned the picture
    index: int = 0  # in the run's pages


@dataclass(frozen=True)
class ImageRead:
    seconds: float
    tokens: int


@dataclass(frozen=True)
class Wrote:
    paradigm: str
    text: str


@dataclass(frozen=True)
class Stepped:
    paradigm: str
    step: Step
    cost: Cost


@dataclass(frozen=True)
class Ended:
    paradigm: str
    trace: Trace


@dataclass(frozen=True)
class Tick:
    """Nothing new. It gives the consumer a moment to stop during a long prefill."""


@dataclass(frozen=True)
class Finished:
    seconds: float


Event = Started | PageRead | ImageRead | Wrote | Stepped | Ended | Tick | Finished


def fold(run: Run | None, event: Event) -> Run:
    """Apply one event to the run, in place. The first event makes the run."""
    if isinstance(event, Started):
        return event.run.model_copy(deep=True)
    if run is None:
        raise ValueError("The first event of a comparison must be Started.")
    match event:
        case PageRead(page, amended, index):
            read = run.more_pages[index - 1] if index else run
            seen = [old for turn in run.earlier for old in turn.pages]
            is_new = read.page is None and not any(read.sheet == old.sheet for old in seen)
            run.page_cost.text_seconds += page.seconds if is_new else 0.0
            for name, value in {**amended, "page": page}.items():
                setattr(read, name, value)
        case ImageRead(seconds, tokens):
            run.page_cost.image_seconds += seconds
            run.page_cost.image_tokens += tokens
        case Wrote(paradigm, text):
            run.traces[paradigm].draft += text
        case Stepped(paradigm, step, cost):
            trace = run.traces[paradigm]
            trace.steps.append(step)
            trace.cost, trace.draft = cost, ""
        case Ended(paradigm, trace):
            run.traces[paradigm] = trace
        case Finished(seconds):
            run.seconds = seconds
            _share_the_clock(run)
            weigh(run)
    return run


def _share_the_clock(run: Run) -> None:
    """On a server, or during a search, columns work at the same time. No second is charged twice."""
    costs = [trace.cost for trace in run.traces.values()]
    if (total := sum(cost.seconds for cost in costs)) > run.seconds:
        for cost in costs:
            cost.seconds *= run.seconds / total


def collect(events: Iterable[Event]) -> Run:
    run = reduce(fold, events, None)
    if run is None:
        raise ValueError("The comparison yielded no events.")
    return run

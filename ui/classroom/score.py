"""How the four paradigms did over some questions. Every figure is counted from the runs."""

from collections.abc import Sequence
from dataclasses import dataclass

from agent.paradigms import FOUR
from agent.run import Run, Trace

# What is added, to what, and the paradigms without and with it.
CONTRASTS = (
    ("Thinking", "without tools", "direct", "cot"),
    ("Thinking", "with tools", "act", "react"),
    ("Tools", "without thinking", "direct", "act"),
    ("Tools", "with thinking", "cot", "react"),
)


@dataclass(frozen=True)
class Tally:
    paradigm: str
    right: int
    judged: int
    tokens: int  # of the judged answers
    seconds: float


@dataclass(frozen=True)
class Contrast:
    added: str
    setting: str
    before: str
    after: str
    won: list[int]  # the questions, counted from 1, that only `after` got right
    lost: list[int]
    token_multiple: float | None


def verdict(run: Run, paradigm: str) -> bool | None:
    """None if it does not count: there is no right answer, it was stopped, or a person edited it."""
    trace = run.traces.get(paradigm)
    return None if trace is None or any(step.edited for step in trace.steps) else trace.correct


def tallies(runs: Sequence[Run]) -> list[Tally]:
    found = []
    for name in FOUR:
        judged = [run.traces[name] for run in runs if verdict(run, name) is not None]
        right, seconds = sum(bool(t.correct) for t in judged), sum(t.cost.seconds for t in judged)
        found.append(Tally(name, right, len(judged), _tokens(judged), seconds))
    return found


def contrasts(runs: Sequence[Run]) -> list[Contrast]:
    """Each pair that differs in one thing, over the questions on which both were judged."""
    found = []
    for added, setting, before, after in CONTRASTS:
        both = {
            number: (run.traces[before], run.traces[after])
            for number, run in enumerate(runs, 1)
            if None not in (verdict(run, before), verdict(run, after))
        }
        if not both:
            continue
        won = [number for number, (old, new) in both.items() if new.correct and not old.correct]
        lost = [number for number, (old, new) in both.items() if old.correct and not new.correct]
        was, now = (_tokens(traces) for traces in zip(*both.values(), strict=True))
        found.append(Contrast(added, setting, before, after, won, lost, now / was if was else None))
    return found


def _tokens(traces: Sequence[Trace]) -> int:
    return sum(trace.cost.prompt_tokens + trace.cost.output_tokens for trace in traces)

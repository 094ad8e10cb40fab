"""Reflexion: after a failed or unsupported answer, a written reflection and one more attempt."""

from agent.evidence import flags_of
from agent.lane import Lane
from agent.loop import run_loop
from agent.paradigm import Ending, Paradigm, attempt
from agent.prompts.taught import hint
from agent.run import Step, Trace
from agent.task import Task
from tools.page.content import Page

_OWN_FAULTS = ("unsupported", "contradiction", "unseen_operand", "unsure")


def solve(lane: Lane, question: str) -> Ending:
    start = len(lane.trace.steps)
    first = attempt(lane, "Attempt 1", run_loop, Task(question, thinks=True))
    steps = lane.trace.steps[start:]
    faults = _faults(lane, first, steps, question)
    if not faults:
        return first
    lane.open_section("Reflection")
    request = lane.protocol.critique(lane.given, question, Trace(answer=first.answer, steps=steps), faults)
    advice = hint(lane.remark(request, note=faults))
    second = attempt(lane, "Attempt 2", run_loop, Task(question, thinks=True, advice=advice))
    return second if second.answer else first


def _faults(lane: Lane, ending: Ending, steps: list[Step], question: str) -> str:
    """Judged without the page: a flag that quotes the right cell would hand the model its answer."""
    trace = Trace(answer=ending.answer, steps=steps)
    flags = flags_of(trace, question, Page(), lane.scope.page_numbers, lane.given.turns)
    stopped = [] if ending.outcome == "answered" else [ending.detail]
    return " ".join(stopped + [flag.message for flag in flags if flag.kind in _OWN_FAULTS])


PARADIGM = Paradigm("retry", "Reflexion", "reflects on a failure and tries again", solve, uses_tools=True)

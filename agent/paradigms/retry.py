"""Reflexion: after a failed or unsupported answer, a written reflection and one more attempt."""

from agent.evidence.across import label_in_case
from agent.lane import Lane
from agent.loop import remark, run_loop
from agent.paradigm import Ending, Paradigm
from agent.paradigms.attempts import attempt
from agent.protocols import protocol_of
from agent.run import Step, Trace
from agent.task import Task
from tools.page.content import Page


def solve(lane: Lane, question: str) -> Ending:
    start = len(lane.trace.steps)
    first = attempt(lane, "Attempt 1", run_loop, Task(question, thinks=True))
    steps = lane.trace.steps[start:]
    faults = _faults(lane, first, steps, question)
    if not faults:
        return first
    protocol = protocol_of(lane)
    request = protocol.critique(lane, question, Trace(answer=first.answer, steps=steps), faults)
    advice = protocol.second_attempt(faults, remark(lane, request, heading="Reflection", note=faults))
    second = attempt(lane, "Attempt 2", run_loop, Task(question, thinks=True, advice=advice))
    return second if second.answer else first


def _faults(lane: Lane, ending: Ending, steps: list[Step], question: str) -> str:
    """Judged without the page: a flag that quotes the right cell would hand the model its answer."""
    trace = Trace(answer=ending.answer, steps=steps)
    label_in_case(trace, question, Page(), lane.page_numbers, lane.turns)
    stopped = [] if ending.outcome == "answered" else [ending.detail]
    return " ".join(stopped + [flag.message for flag in trace.flags if flag.kind != "in_doubt"])


PARADIGM = Paradigm("retry", "Reflexion", "reflects on a failure and tries again", solve, uses_tools=True)

"""Reflexion: after a failed or unsupported answer, a written reflection and one more attempt."""

from agent.backends.protocol import Message, Request
from agent.evidence import label
from agent.guided.grammar import prose
from agent.lane import Lane
from agent.loop import run_loop
from agent.paradigm import Ending, Paradigm
from agent.paradigms.attempts import attempt
from agent.plain_text import neutralise
from agent.run import Step, Trace
from agent.task import Task

REFLECTION_TOKENS = 200
ASK = "In one or two sentences, say what you will do differently next time."


def solve(lane: Lane, question: str) -> Ending:
    start = len(lane.trace.steps)
    first = attempt(lane, "Attempt 1", run_loop, Task(question, thinks=True))
    steps = lane.trace.steps[start:]
    faults = _faults(first, steps, question)
    if not faults:
        return first
    reflection = _reflect(lane, question, steps, faults)
    lane.record(Step(heading="Reflection", thought=reflection, note=faults))
    advice = f"Your first attempt failed. {faults} Your reflection: {reflection}"
    second = attempt(lane, "Attempt 2", run_loop, Task(question, thinks=True, advice=advice))
    return second if second.answer else first


def _faults(ending: Ending, steps: list[Step], question: str) -> str:
    """Judged without the page: a flag that quotes the right cell would hand the model its answer."""
    trace = Trace(answer=ending.answer, steps=steps)
    label(trace, question, None)
    stopped = [] if ending.outcome == "answered" else [ending.detail]
    return " ".join(stopped + [flag.message for flag in trace.flags])


def _reflect(lane: Lane, question: str, steps: list[Step], faults: str) -> str:
    history = [f"- {step.tool or 'unreadable step'}: {step.argument} → {step.observation}" for step in steps]
    text = neutralise(
        "\n".join([f"You were asked: {question}", "Your steps:", *history, f"What went wrong: {faults}"])
    )
    grammar = rf" ?Next time I will {prose([text], 20)}\." if lane.mode == "guided" else None
    message = Message("user", f"{text}\n{ASK}", lane.images)
    return lane.ask(Request((message,), REFLECTION_TOKENS, grammar=grammar)).strip()


PARADIGM = Paradigm("retry", "Reflexion", "reflects on a failure and tries again", solve, uses_tools=True)

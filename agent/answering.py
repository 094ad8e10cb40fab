"""One paradigm's run, from the question to a named outcome with its evidence."""

from concurrent.futures import Future, wait

from agent.backends.protocol import BackendError
from agent.events import Ended
from agent.evidence.across import label_in_case
from agent.faults import log_fault
from agent.lane import Cancelled, Lane, ToolFault
from agent.lane.earlier import NO_ANSWER
from agent.paradigm import Ending, Paradigm
from agent.paradigms import PARADIGMS
from agent.protocols import protocol_of
from agent.questions.parts import ARROW, split_question
from tools.page.content import Page
from tools.page.together import stacked

TICK_SECONDS = 0.2
OFF_COURSE = "The paradigm no longer follows the saved steps as far as the edit, so there is no branch."


def answer(lane: Lane, question: str, page: Future[Page]) -> None:
    """Run one paradigm to a named outcome, whatever happens."""
    trace = lane.trace
    try:
        # Text recognition and a local model would fight for the same cores, and both timings would suffer.
        while not wait([page], TICK_SECONDS).done:
            if lane.cancel.is_set():
                raise Cancelled
        ending = _answer_parts(lane, PARADIGMS[lane.name], question)
        if lane.kept() or lane.given_thought:
            ending = Ending(None, "error", OFF_COURSE)
    except Cancelled:
        lane.record_unfinished()
        ending = Ending(None, "cancelled", "Stopped.")
    except (BackendError, ToolFault) as fault:
        lane.record_unfinished()
        ending = Ending(None, "error", str(fault))
    except Exception as fault:
        log_fault("answering", fault)
        detail = f"Fourlens failed here ({type(fault).__name__}). The paradigm is not to blame."
        ending = Ending(None, "error", detail)
    trace.answer, trace.outcome = ending.answer or _parts_answered(lane), ending.outcome
    trace.detail, trace.tally = ending.detail, ending.tally
    try:
        if page.done():
            read = page.result() if lane.images and not page.exception() else None
            if read and lane.focus:
                read = read.inside(lane.focus).moved(lambda box: stacked(box, lane.focus_page))
            label_in_case(trace, question, read, lane.page_numbers, lane.turns)
    except Exception as fault:
        log_fault("tracing numbers", fault)
        trace.detail += f" Its numbers could not be traced ({type(fault).__name__})."
    lane.emit(Ended(lane.name, trace))


def _answer_parts(lane: Lane, paradigm: Paradigm, question: str) -> Ending:
    """A protocol may put a many-part question one part at a time, in every paradigm alike."""
    parts = protocol_of(lane).split(question)
    if lane.replay.in_parts is not None:
        parts = split_question(question) if lane.replay.in_parts else [question]
    if len(parts) == 1:
        return paradigm.solve(lane, question)
    endings = []
    for number, part in enumerate(parts, 1):
        lane.heading, lane.context.question = f"Part {number} of {len(parts)}: {part}", part
        endings.append(paradigm.solve(lane, part))
        lane.earlier.append((part, endings[-1].answer or NO_ANSWER))
    worst = next((ending for ending in endings if ending.outcome != "answered"), endings[0])
    tally = {f"{n}. {vote}": count for n, end in enumerate(endings, 1) for vote, count in end.tally.items()}
    return Ending(_parts_answered(lane), worst.outcome, worst.detail, tally)


def _parts_answered(lane: Lane) -> str | None:
    """One line for each part so far, so that a run which breaks off keeps what it had."""
    if all(answer == NO_ANSWER for _, answer in lane.earlier):
        return None
    return "\n".join(f"{part} {ARROW} {' '.join(answer.split())}" for part, answer in lane.earlier)

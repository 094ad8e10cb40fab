"""One paradigm's run, from the question to a named outcome with its evidence."""

from concurrent.futures import Future, wait

from agent.backends.protocol import BackendError
from agent.events import Ended
from agent.evidence.across import label_in_case
from agent.faults import log_fault
from agent.lane import Cancelled, Lane, ToolFault
from agent.paradigm import Ending
from agent.paradigms import PARADIGMS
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
        ending = PARADIGMS[lane.name].solve(lane, question)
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
    trace.answer, trace.outcome = ending.answer or None, ending.outcome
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

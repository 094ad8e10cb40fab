"""One paradigm's run, from the question to a named outcome with its evidence."""

from concurrent.futures import Future, wait

from agent.backends.protocol import BackendError
from agent.events import Ended
from agent.evidence.across import label_in_case
from agent.faults import Cancelled, HarnessFault, log_fault
from agent.lane.lane import Lane
from agent.paradigm import Ending
from agent.paradigms import PARADIGMS
from agent.run import Flag
from tools.page.content import Page
from tools.page.together import stacked

TICK_SECONDS = 0.2


def answer(lane: Lane, question: str, page: Future[Page]) -> None:
    """Run one paradigm to a named outcome, whatever happens."""
    trace, scope = lane.trace, lane.scope
    try:
        # Text recognition and a local model would fight for the same cores, and both timings would suffer.
        while not wait([page], TICK_SECONDS).done:
            if lane.cancel.is_set():
                raise Cancelled
        ending = PARADIGMS[lane.name].solve(lane, question)
        lane.finish()
    except Cancelled:
        lane.record_unfinished()
        ending = Ending(None, "cancelled", "Stopped.")
    except (BackendError, HarnessFault) as fault:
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
            read = page.result() if lane.given.images and not page.exception() else None
            if read and scope.focus:
                read = read.inside(scope.focus).moved(lambda box: stacked(box, scope.focus_page))
            label_in_case(trace, question, read, scope.page_numbers, lane.given.turns)
    except Exception as fault:
        log_fault("tracing numbers", fault)
        trace.detail += f" Its numbers could not be traced ({type(fault).__name__})."
    if not trace.is_judged:
        trace.flags = [Flag(kind="in_doubt", message="The checks could not be run.")]
    lane.emit(Ended(lane.name, trace))

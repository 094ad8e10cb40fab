"""How a run can break off, and what the log and the page say about it."""

import logging
import traceback

_OUT_OF_MEMORY = ("out of memory", "allocate memory", "insufficient memory", "unable to allocate", "::malloc")


class Cancelled(Exception):
    pass


class HarnessFault(Exception):
    """Something of ours broke, such as a tool. The paradigm is not to blame. The message is fit to show."""


def log_fault(doing: str, fault: BaseException) -> None:
    """Without the fault's message, which may quote a question or the text of a page."""
    frames = "".join(traceback.format_tb(fault.__traceback__))
    logging.getLogger("fourlens").error("%s while %s\n%s", type(fault).__name__, doing, frames)


def explain_model_fault(fault: BaseException) -> str:
    """The fault's own message could quote the question, so only its kind and place are kept."""
    if isinstance(fault, MemoryError) or any(sign in str(fault).lower() for sign in _OUT_OF_MEMORY):
        return "The model ran out of memory. Close other programs, or name a smaller model with --model."
    log_fault("generating", fault)
    return f"The model failed ({type(fault).__name__})."

"""What the log says about a fault."""

import logging
import traceback


def log_fault(doing: str, fault: BaseException) -> None:
    """Without the fault's message, which may quote a question or the text of a page."""
    frames = "".join(traceback.format_tb(fault.__traceback__))
    logging.getLogger("fourlens").error("%s while %s\n%s", type(fault).__name__, doing, frames)


def is_worth_logging(record: logging.LogRecord) -> bool:
    """When a caller cancels, Gradio may forget the same generator twice. That harms nothing."""
    _, fault, trace = record.exc_info or (None, None, None)
    return not (isinstance(fault, KeyError) and traceback.extract_tb(trace)[-1].name == "reset_iterators")

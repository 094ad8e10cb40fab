"""How a run can break off, and what the log and the page say about it."""

import logging
import traceback


class Cancelled(Exception):
    pass


class HarnessFault(Exception):
    """Something of ours broke, such as a tool. The paradigm is not to blame. The message is fit to show."""


def log_fault(doing: str, fault: BaseException) -> None:
    """Without the fault's message, which may quote a question or the text of a page."""
    frames = "".join(traceback.format_tb(fault.__traceback__))
    logging.getLogger("fourlens").error("%s while %s\n%s", type(fault).__name__, doing, frames)

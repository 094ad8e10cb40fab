"""What the log says about a fault."""

import logging
import traceback


def log_fault(doing: str, fault: BaseException) -> None:
    """Without the fault's message, which may quote a question or the text of a page."""
    frames = "".join(traceback.format_tb(fault.__traceback__))
    logging.getLogger("fourlens").error("%s while %s\n%s", type(fault).__name__, doing, frames)

"""Logs a fault without its message, which may quote a question or the text of a page."""

import logging
import traceback


def log_fault(doing: str, fault: BaseException) -> None:
    frames = "".join(traceback.format_tb(fault.__traceback__))
    logging.getLogger("fourlens").error("%s while %s\n%s", type(fault).__name__, doing, frames)

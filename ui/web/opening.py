"""Brings an uploaded file's pages into a case, or says how many would fit."""

from pathlib import Path

from agent.case import MOST_PAGES, Case
from tools.errors import InputError
from tools.page.selection import chosen_from


class TooManyPages(InputError):
    """Fewer of the file's pages would fit, so the browser asks which."""


def with_file(case: Case, path: Path, choice: str) -> Case:
    count, room = len(chosen_from([path], choice)), MOST_PAGES - len(case.pages)
    if not room:
        raise InputError(f"A case holds {MOST_PAGES} pages at most, and this one is full.")
    if count > room:
        left = f" and has room for {room} more" if case.pages else ""
        raise TooManyPages(f"That is {count} pages. A case holds {MOST_PAGES} at most{left}.")
    return case.opening([path], choice)

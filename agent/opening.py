"""Brings a file's pages into a case."""

import re
from pathlib import Path

from agent.case import MOST_PAGES, Case, CasePage
from tools.errors import InputError
from tools.page.upload import count_pages, open_picture

MOST_PIXELS = 320_000_000  # in a case; as many as its pages can have if they come from a PDF
_RANGE = re.compile(r"(\d{1,9})(?:-(\d{1,9}))?")


class TooManyPages(InputError):
    """Fewer of the file's pages would fit."""


def with_file(case: Case, path: str | Path, wanted: str = "all") -> Case:
    """Too many pages are refused before any is drawn."""
    numbers, room = page_numbers(wanted, count_pages(path)), MOST_PAGES - len(case.pages)
    if not room:
        raise InputError(f"A case holds {MOST_PAGES} pages at most, and this one is full.")
    if len(numbers) > room:
        left = f" and has room for {room} more" if case.pages else ""
        raise TooManyPages(f"That is {len(numbers)} pages. A case holds {MOST_PAGES} at most{left}.")
    for number in numbers:
        case = case.adding([CasePage(open_picture(path, number), number)])
        if sum(page.original.width * page.original.height for page in case.pages) > MOST_PIXELS:
            raise InputError(
                f"A case holds {MOST_PIXELS // 10**6} megapixels at most. Use fewer or smaller pictures."
            )
    return case


def page_numbers(wanted: str, count: int) -> list[int]:
    """Those of a file's `count` pages that "all" or "1-3, 7" names, in the file's order."""
    if wanted.strip().lower() == "all":
        return list(range(1, count + 1))
    pieces = re.findall(r"[^\s,;]+", re.sub(r" ?(?:[-–—]|to) ?", "-", " ".join(wanted.lower().split())))
    ranges = [match for piece in pieces if (match := _RANGE.fullmatch(piece))]
    if not pieces or len(ranges) < len(pieces):
        raise InputError("Name the pages as in 2, or 1-3, or 1-3, 7; or say all.")
    numbers: set[int] = set()
    for match in ranges:
        first, last = sorted((int(match[1]), int(match[2] or match[1])))
        if first < 1 or last > count:
            has = f"{count} page{'' if count == 1 else 's'}"
            raise InputError(f"There is no page {last if first else 0}: the file has {has}.")
        numbers.update(range(first, last + 1))
    return sorted(numbers)

"""Which pages of which files, as a person writes it: 2, 1-3, "1, 4-6" or all."""

import re
from collections.abc import Sequence
from pathlib import Path

from tools.errors import InputError
from tools.page.upload import count_pages

_RANGE = re.compile(r"(\d{1,6})(-(\d{1,6})?)?", re.ASCII)


def pages_chosen(choice: str, count: int) -> list[int]:
    """In the file's order, each once. `count` is how many pages the file has."""
    text = re.sub(r"\s*(?:[-–—]|\.\.|\bto\b)\s*", "-", choice.strip().lower())
    if text == "all":
        return list(range(1, count + 1))
    chosen: set[int] = set()
    for piece in re.split(r"[\s,;]+", text.strip(" ,;")):
        if not (found := _RANGE.fullmatch(piece)):
            raise InputError(f"{choice[:40]!r} names no pages. Write like 2, 1-3, 1,4-6 or all.")
        first = int(found[1])
        last = int(found[3]) if found[3] else max(count, first) if found[2] else first
        if last < first:
            raise InputError(f"The pages {piece} run backwards. Write {last}-{first}.")
        if missing := [number for number in (first, last) if not 1 <= number <= count]:
            raise InputError(f"There is no page {missing[0]}: the file has {count} page{'s' * (count != 1)}.")
        chosen.update(range(first, last + 1))
    return sorted(chosen)


def chosen_from(paths: Sequence[Path], choice: str) -> list[tuple[Path, int]]:
    """The choice holds for each file. Beside longer files, one of a single page is simply taken."""
    chosen, counts = [], []
    try:
        for path in paths:
            counts.append(count_pages(path))
        for path, count in zip(paths, counts, strict=True):
            numbers = [1] if count == 1 < max(counts) else pages_chosen(choice, count)
            chosen += [(path, number) for number in numbers]
    except InputError as error:
        is_named = len(paths) == 1 or path.name in str(error)
        raise InputError(str(error) if is_named else f"{path.name}: {error}") from error
    return chosen

"""How words fall into rows and phrases."""

from collections.abc import Callable, Iterable
from statistics import median
from typing import TypeVar

from tools.page.ocr.tokens import Run, Token, written

T = TypeVar("T")


def level_of(tokens: Run) -> float:
    return median([token.rect.y for token in written(tokens)] or [tokens[0].rect.y])


def height_of(tokens: Run) -> float:
    return median(token.rect.height for token in tokens)


def rows_of(tokens: Iterable[Token]) -> list[Run]:
    """Rows from top to bottom. A word joins the row that ends level with it, so rows may bend."""
    rows: list[Run] = []
    ordered = sorted(tokens, key=lambda token: token.rect.left)
    for token in written(ordered):
        rect, best, least = token.rect, None, 0.45
        for row in rows:
            last = row[-1].rect
            level = (last.y + row[max(-2, -len(row))].rect.y) / 2
            shorter, taller = sorted((last.height, rect.height))
            apart = abs(level - rect.y) / min(taller, 1.3 * shorter)
            if apart < least and (apart < 0.2 or last.right - rect.left < 0.6 * rect.height):
                best, least = row, apart
        if best is None:
            rows.append([token])
        else:
            best.append(token)
    levels = [level_of(row) for row in rows]
    # Marks sit high or low, so they never steer a row.
    for mark in (token for token in ordered if token.is_mark):
        nearest = min(range(len(rows)), key=lambda index: abs(levels[index] - mark.rect.y), default=None)
        if nearest is not None and abs(levels[nearest] - mark.rect.y) < 0.6 * rows[nearest][0].rect.height:
            rows[nearest].append(mark)
        else:
            rows.append([mark])
            levels.append(mark.rect.y)
    order = sorted(range(len(rows)), key=levels.__getitem__)
    return [sorted(rows[index], key=lambda token: token.rect.left) for index in order]


def phrases_of(row: Run, gap: float = 0.75) -> list[Run]:
    """A row's words, parted wherever `gap` text heights lie empty."""

    def goes_on(phrase: Run, word: Run) -> bool:
        last, rect = phrase[-1].rect, word[0].rect
        return rect.left - last.right < gap * min(last.height, rect.height)

    return joined_where(goes_on, ([token] for token in row))


def phrases_in(rows: Iterable[Run], gap: float = 0.75) -> list[Run]:
    return [phrase for row in rows for phrase in phrases_of(written(row), gap)]


def joined_where(goes_on: Callable[[list[T], list[T]], object], runs: Iterable[list[T]]) -> list[list[T]]:
    """Each run is added to the one before it, if it goes on from that."""
    joined: list[list[T]] = []
    for run in runs:
        joined.append(joined.pop() + run if joined and goes_on(joined[-1], run) else run)
    return joined

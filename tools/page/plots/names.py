"""The names along a chart's base, whether level, wrapped or slanted."""

from itertools import pairwise
from statistics import median
from typing import NamedTuple

from tools.page.layout.grid import written
from tools.page.ocr.tokens import Rect, Run, around, level_of, phrases_of, rows_of, text_of
from tools.page.plots.frame import Frame
from tools.page.plots.slanted import slanted_in

LINE = 30  # the height of text on the straightened page
_TICKS = " -–—"  # a tick beside a name is read as a dash


class Name(NamedTuple):
    text: str
    x: float  # what it points at
    rect: Rect


def names_under(frame: Frame, base: Rect, words: Run, xs: list[float]) -> list[Name]:
    """`base` is the line that the chart stands on, and `xs` are the bars' middles, if it has bars."""
    below = Rect(base.left - 6 * LINE, base.bottom + 3, base.right + 2 * LINE, base.bottom + 9 * LINE)
    slanted = [one for one in slanted_in(frame, below, 18) if one.upper_end[1] < base.bottom + 2.2 * LINE]
    near = [
        w
        for w in written(words)
        if base.bottom + 4 < w.rect.y and base.left - LINE < w.rect.x < base.right + LINE
    ]
    rows = [row for row in rows_of(near) if level_of(row) < base.bottom + 6 * LINE]
    if len(slanted) >= 2 and sum(len(one.text) for one in slanted) > 0.6 * len(
        text_of(rows[0] if rows else [])
    ):
        return [Name(one.text.strip(_TICKS), one.upper_end[0], one.rect) for one in slanted]
    if not rows or level_of(rows[0]) > base.bottom + 2.5 * LINE:
        return []
    names = _parted(rows[0], xs)
    for above, row in pairwise(rows[:3]):
        if level_of(row) - level_of(above) > 1.05 * median(word.rect.height for word in above):
            break
        for part in _parted(row, xs):
            min(names, key=lambda name: abs(around(name).x - around(part).x)).extend(part)
    return [Name(text_of(name), around(name).x, around(name)) for name in names]


def _parted(row: Run, xs: list[float]) -> list[Run]:
    """Crowded names run together, and are parted by the bars that they stand under."""
    parts: list[Run] = []
    for phrase in phrases_of(row, 0.5):
        over = [x for x in xs if around(phrase).left < x < around(phrase).right]
        is_years = len(phrase) > 1 and all(word.text.isdigit() and len(word.text) == 4 for word in phrase)
        if is_years:
            parts += [[word] for word in phrase]
        elif len(over) > 1:
            nearest = {word: min(over, key=lambda x: abs(x - word.rect.x)) for word in phrase}
            parts += [part for x in over if (part := [word for word in phrase if nearest[word] == x])]
        else:
            parts.append(phrase)
    return parts


def names_beside(base: float, words: Run, ys: list[float], reach: float) -> list[Name]:
    """The names left of level bars. Each points at the height of its bar."""
    own: dict[float, list[Run]] = {y: [] for y in ys}
    for row in rows_of(word for word in written(words) if word.rect.x < base):
        phrase = phrases_of(row)[-1]
        y = min(ys, key=lambda y: abs(y - level_of(phrase)))
        if abs(y - level_of(phrase)) < reach:
            own[y].append(phrase)
    joined = {y: [word for phrase in phrases for word in phrase] for y, phrases in own.items()}
    return [Name(text_of(name).strip(_TICKS), y, around(name)) for y, name in joined.items() if name]


def name_at(x: float, names: list[Name], reach: float) -> str:
    """The name within reach. A crowded base names only some of its years, and the others follow."""
    nearest = sorted(names, key=lambda name: abs(name.x - x))[:2]
    if nearest and abs(nearest[0].x - x) < reach:
        return nearest[0].text
    if len(nearest) == 2 and all(name.text.isdigit() for name in nearest) and nearest[0].x != nearest[1].x:
        (first, second), (start, end) = nearest, (int(name.text) for name in nearest)
        number = start + (end - start) * (x - first.x) / (second.x - first.x)
        return str(round(number)) if abs(number - round(number)) < 0.3 else ""
    return ""

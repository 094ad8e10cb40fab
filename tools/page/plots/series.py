"""A measured chart as cells: a series is a label, and each name along the base is a column."""

import re
from itertools import pairwise
from math import inf
from typing import NamedTuple

from tools.page.layout.grid import Table
from tools.page.ocr.rows import height_of, level_of, phrases_in, phrases_of, rows_of
from tools.page.ocr.tokens import LINE, Found, Rect, Run, Token, around, text_of, written
from tools.page.plots.axis import Axis, number_of
from tools.page.plots.frame import Colour, Frame, legend
from tools.page.stages import Unread
from tools.page.text.units import split_label

_LONGEST_LABEL = 32
_TICKS = " -–—"  # a tick beside a name is read as a dash


class Name(NamedTuple):
    text: str
    x: float  # what it points at
    rect: Rect


class Point(NamedTuple):
    """A bar's end or a point of a line."""

    colour: Colour
    column: str
    rect: Rect  # of its label, if it has one
    text: str = ""  # as measured
    label: Token | None = None  # the number printed by it
    doubt: str = ""


class Measured(NamedTuple):
    points: list[Point]
    names: list[Name]
    area: Rect
    scale: Rect | None  # holds the numbers of the axis
    unit: str


def agreeing(numbers: Run, axis: Axis, y: float) -> Token | None:
    """A printed number is exact, but is trusted only where the measurement bears it out."""
    slack = max(0.07, 5 / axis.pitch) * axis.step
    return next((n for n in numbers if abs((number_of(n.text) or 0) - axis.value_at(y)) <= slack), None)


def table_of(unread: Unread, frame: Frame, words: Run, chart: Measured) -> Table | None:
    """`words` are the unread ones, in the frame. Titles and captions are left for other structurers."""
    phrases, scale, unit = _captions(words, chart), chart.scale, chart.unit
    colours = list(dict.fromkeys(point.colour for point in chart.points))
    keys: dict[Colour, Run] = {}
    if len(colours) == 1:
        title, unit = _measure(frame, phrases, chart.area, scale, unit)
        labels = {colours[0]: title}
    else:
        margin = scale._replace(left=-inf) if scale else None
        keys = legend(frame.pixels, colours, [p for p in phrases if not (margin and margin.holds(around(p)))])
        labels = {c: text_of(keys[c]) if c in keys else f"Series {n}" for n, c in enumerate(colours, 1)}
    ends_of_keys = [key[-1] for key in keys.values()]
    kept = {word for phrase in phrases if phrase[-1] not in ends_of_keys for word in phrase}
    used = [token for token, word in zip(unread.words, words, strict=True) if word not in kept]
    points = sorted(chart.points, key=lambda point: colours.index(point.colour))
    return Table([_cell(frame, p, labels[p.colour], unit, scale) for p in points], used) if used else None


def _captions(words: Run, chart: Measured) -> list[Run]:
    """What is written apart from the names and the scale. Within the chart, marks get read as letters."""
    taken, area = [name.rect for name in chart.names] + ([chart.scale] if chart.scale else []), chart.area
    inside = Rect(area.left - LINE, area.top - 2 * LINE, area.right + 4 * LINE, area.bottom + LINE)

    def is_text(phrase: Run) -> bool:
        text = text_of(phrase)
        is_wordy = re.search(r"[^\W\d]{2}", text) and (len(text) > 2 or phrase[0].confidence > 0.95)
        return not text.startswith(("©", "Source:")) and bool(is_wordy or not inside.holds(around(phrase)))

    rows = rows_of(word for word in written(words) if not any(place.holds(word.rect) for place in taken))
    return list(filter(is_text, phrases_in(rows, 0.6)))


def _measure(frame: Frame, phrases: list[Run], area: Rect, scale: Rect | None, unit: str) -> tuple[str, str]:
    """What a lone series is: the title of its axis or else of the chart, if that is short."""
    titles = [text_of(phrase) for phrase in reversed(phrases) if around(phrase).y < (scale or area).top][:1]
    if scale and scale.width > scale.height:
        titles = [text_of(phrase) for phrase in reversed(phrases) if around(phrase).y < area.top][:1]
        under = [p for p in phrases if 0 < around(p).y - scale.bottom < 2 * LINE]
        titles = [text_of(p) for p in under if abs(around(p).x - scale.x) < scale.width / 4][:1] or titles
    elif scale:
        beside = Rect(scale.left - 5 * LINE, scale.top - 2 * LINE, scale.left + 4, scale.bottom + 2 * LINE)
        titles = [one.text for one in frame.slanted_in(beside, 70)] or titles
    label, own_unit = split_label(" ".join(titles))
    return label if 0 < len(label) <= _LONGEST_LABEL else "Value", unit or own_unit


def _cell(frame: Frame, point: Point, label: str, unit: str, scale: Rect | None) -> Found:
    point = point._replace(column=point.column.rstrip("* "))  # a footnote's mark
    if point.label:
        text, unit = f"{number_of(point.label.text):.12g}", "%" if "%" in point.label.text else unit
        return Found(label, point.column, text, unit, frame.on_page(point.rect))
    rect, axis = frame.on_page(point.rect), frame.on_page(scale or point.rect)
    return Found(label, point.column, point.text, unit, rect, not point.doubt, point.doubt, axis)


def names_under(frame: Frame, base: Rect, words: Run) -> list[Name]:
    """`base` ends at the line that the chart stands on."""
    below = Rect(base.left - 6 * LINE, base.bottom + 3, base.right + 2 * LINE, base.bottom + 9 * LINE)
    slanted = [one for one in frame.slanted_in(below, 18) if one.tip[1] < base.bottom + 2.2 * LINE]
    strip = Rect(base.left - LINE, base.bottom + 4, base.right + LINE, base.bottom + 6 * LINE)
    rows = rows_of(word for word in written(words) if strip.holds(word.rect))
    level = text_of(rows[0]) if rows else ""
    if len(slanted) >= 2 and sum(len(one.text) for one in slanted) > 0.6 * len(level):
        return [Name(one.text.strip(_TICKS), one.tip[0], one.rect) for one in slanted]
    if not rows or level_of(rows[0]) > base.bottom + 2.5 * LINE:
        return []
    names = phrases_of(rows[0], 0.5)
    for above, row in pairwise(rows[:3]):
        if level_of(row) - level_of(above) > 1.05 * height_of(above):
            break
        for part in phrases_of(row, 0.5):
            min(names, key=lambda name: abs(around(name).x - around(part).x)).extend(part)
    return [Name(text_of(name), around(name).x, around(name)) for name in names]


def names_beside(base: float, words: Run, ys: list[float], reach: float) -> list[Name]:
    """The names left of level bars. Each points at the height of its bar."""
    own: dict[float, Run] = {y: [] for y in ys}
    for row in rows_of(word for word in written(words) if word.rect.x < base):
        phrase = phrases_of(row)[-1]
        y = min(ys, key=lambda y: abs(y - level_of(phrase)))
        if abs(y - level_of(phrase)) < reach:
            own[y] += phrase
    return [Name(text_of(name).strip(_TICKS), y, around(name)) for y, name in own.items() if name]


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

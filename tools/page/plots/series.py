"""A measured chart as cells: a series is a label, and each name along the base is a column."""

import re
from typing import NamedTuple

from tools.page.layout.grid import Table, written
from tools.page.ocr.tokens import Found, Rect, Run, Token, around, phrases_of, rows_of, text_of
from tools.page.plots.axis import Axis, number_of
from tools.page.plots.colours import Colour, legend
from tools.page.plots.frame import Frame
from tools.page.plots.names import LINE, Name
from tools.page.plots.slanted import slanted_in
from tools.page.stages import Unread
from tools.page.text.units import split_label

_LONGEST_LABEL = 32


class Point(NamedTuple):
    """A bar's end or a point of a line."""

    colour: Colour
    column: str
    rect: Rect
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
        keys = legend(frame, colours, [p for p in phrases if not (scale and _is_beside(around(p), scale))])
        labels = {c: text_of(keys[c]) if c in keys else f"Series {n}" for n, c in enumerate(colours, 1)}
    ends_of_keys = [key[-1] for key in keys.values()]
    kept = {word for phrase in phrases if phrase[-1] not in ends_of_keys for word in phrase}
    tokens = [token for row in unread.rows for token in row]
    used = [token for token, word in zip(tokens, words, strict=True) if word not in kept]
    points = sorted(chart.points, key=lambda point: colours.index(point.colour))
    return Table([_cell(frame, p, labels[p.colour], unit, scale) for p in points], used) if used else None


def _captions(words: Run, chart: Measured) -> list[Run]:
    """What is written apart from the names and the scale. Within the chart, marks get read as letters."""
    taken = [name.rect for name in chart.names] + ([chart.scale] if chart.scale else [])

    def is_text(phrase: Run) -> bool:
        text = text_of(phrase)
        is_wordy = re.search(r"[^\W\d]{2}", text) and (len(text) > 2 or phrase[0].confidence > 0.95)
        return not text.startswith(("©", "Source:")) and (
            bool(is_wordy) or not _holds([_grown(chart.area, LINE)], around(phrase))
        )

    rows = rows_of(word for word in written(words) if not _holds(taken, word.rect))
    return [phrase for row in rows for phrase in phrases_of(row, 0.6) if is_text(phrase)]


def _measure(frame: Frame, phrases: list[Run], area: Rect, scale: Rect | None, unit: str) -> tuple[str, str]:
    """What a lone series is: the title of its axis or else of the chart, if that is short."""
    titles = [text_of(phrase) for phrase in reversed(phrases) if around(phrase).y < (scale or area).top][:1]
    if scale and scale.width > scale.height:
        titles = [text_of(phrase) for phrase in reversed(phrases) if around(phrase).y < area.top][:1]
        under = [p for p in phrases if 0 < around(p).y - scale.bottom < 2 * LINE]
        titles = [text_of(p) for p in under if abs(around(p).x - scale.x) < scale.width / 4][:1] or titles
    elif scale:
        beside = Rect(scale.left - 5 * LINE, scale.top - 2 * LINE, scale.left + 4, scale.bottom + 2 * LINE)
        titles = [one.text for one in slanted_in(frame, beside, 70)] or titles
    label, own_unit = split_label(" ".join(titles))
    return label if 0 < len(label) <= _LONGEST_LABEL else "Value", unit or own_unit


def _cell(frame: Frame, point: Point, label: str, unit: str, scale: Rect | None) -> Found:
    point = point._replace(column=point.column.rstrip("* "))  # a footnote's mark
    if point.label:
        text, unit = f"{number_of(point.label.text):.12g}", "%" if "%" in point.label.text else unit
        return Found(label, point.column, text, unit, frame.on_page(point.label.rect))
    rect, axis = frame.on_page(point.rect), frame.on_page(scale or point.rect)
    return Found(label, point.column, point.text, unit, rect, not point.doubt, point.doubt, axis)


def _is_beside(rect: Rect, scale: Rect) -> bool:
    return rect.right < scale.right and scale.top < rect.y < scale.bottom


def _holds(places: list[Rect], rect: Rect) -> bool:
    return any(at.left <= rect.x <= at.right and at.top <= rect.y <= at.bottom for at in places)


def _grown(rect: Rect, by: float) -> Rect:
    return Rect(rect.left - by, rect.top - 2 * by, rect.right + 4 * by, rect.bottom + by)

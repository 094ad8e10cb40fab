"""One panel of an observation chart: the signs that its title names, and the times that it shares."""

import re
from typing import NamedTuple

from tools.page.layout.grid import written
from tools.page.layout.headings import dates_over, direction, distinct, edges_of, header_of
from tools.page.ocr.tokens import Rect, Run, level_of, phrases_of, text_of
from tools.page.plots.frame import Frame, frame_of, levelled
from tools.page.plots.slanted import slanted_in
from tools.page.stages import Unread
from tools.page.text.signs import sign_of, signs_in
from tools.page.text.units import is_unit, split_label

_LINE = 30  # the height of text on the straightened page


class Title(NamedTuple):
    label: str
    unit: str
    sign: str


class Column(NamedTuple):
    name: str
    x: float


class Panel(NamedTuple):
    frame: Frame
    area: Rect  # right of the scale, in the frame
    titles: list[Title]
    columns: list[Column]  # in time order
    pitch: float
    words: Run  # what is written within the area, in the frame
    used: Run  # all that belongs to the panel, on the page


def panel_beside(unread: Unread, scale: Rect, margin: float) -> Panel | None:
    """`scale` holds the panel's numbers or bands, and the panel reaches `margin` above and below it."""
    index = _header_row(unread.rows, scale)
    if index is None:
        return None
    header = [
        (name, at) for name, at in header_of(written(unread.rows[index])) or [] if at.x > scale.right - _LINE
    ]
    titles, title_words = _titles(unread, scale)
    if len(header) < 2 or not titles:
        return None
    edges, level = edges_of(header), header[0][1].y
    top, bottom = scale.top - margin, scale.bottom + margin
    top, bottom = (
        (max(top, level + _LINE / 2), bottom) if level < scale.y else (top, min(bottom, level - _LINE / 2))
    )
    area = Rect(scale.right, top, edges[-1], bottom)
    frame = levelled(
        unread, Rect(scale.left, min(top, level) - _LINE, area.right + _LINE, max(bottom, level) + _LINE)
    )

    dates = [text_of(date) for date in dates_over(unread.rows[max(0, index - 2) : index], edges)]
    moments = [name for name, _ in header], dates or [""] * len(header)
    columns = [
        Column(name, frame.inside(at).x) for name, (_, at) in zip(distinct(*moments), header, strict=True)
    ]
    within = [
        token
        for number, row in enumerate(unread.rows)
        for token in row
        if number != index and top < token.rect.y < bottom and token.rect.right > scale.left
    ]
    words = [frame.token(token) for token in within if area.left < token.rect.x < area.right]
    pitch = (edges[-1] - edges[0]) / len(header)
    return Panel(
        frame, frame.inside(area), titles, columns[:: direction(*moments)], pitch, words, within + title_words
    )


def _header_row(rows: list[Run], scale: Rect) -> int | None:
    """The nearest times above. Bare ones just below are the plot's own, and come first."""
    headers = {index: header for index, row in enumerate(rows) if (header := header_of(written(row)))}
    above = [index for index in headers if level_of(rows[index]) < scale.top]
    below = [index for index in headers if level_of(rows[index]) > scale.bottom - _LINE]
    own = [
        index
        for index in below[:1]
        if level_of(rows[index]) < scale.bottom + 4 * _LINE
        and len(written(rows[index])) <= len(headers[index])
    ]
    return next(iter(own + above[::-1] + below), None)


def _titles(unread: Unread, scale: Rect) -> tuple[list[Title], Run]:
    """Beside the scale, else on a line of its own above it, else turned on its side."""
    words = [token for row in unread.rows for token in row]
    beside = [t for t in words if t.rect.x < scale.left and scale.top - _LINE / 4 < t.rect.y < scale.bottom]
    level = _titles_in(text_of(written(beside)))
    if level and len(level[0].label) > 1:  # a lone letter may be a scrap of a turned title
        return level, beside
    for row in reversed(unread.rows):
        line = written(row)
        is_above = scale.top - 3 * _LINE < level_of(row) < scale.top + _LINE / 2
        for phrase in phrases_of(line) if is_above and sum(t.text[0].isdigit() for t in line) < 2 else ():
            if titles := _titles_in(text_of(phrase)):
                return titles, beside + phrase
    margin = Rect(scale.left - 10 * _LINE, scale.top - 2 * _LINE, scale.left + 4, scale.bottom + 2 * _LINE)
    frame = frame_of(unread, margin)
    turned = [
        one
        for one in slanted_in(frame, frame.inside(margin), 70)
        if one.rect.top < margin.height / 2 < one.rect.bottom + 2 * _LINE
    ]
    return _titles_in(" ".join(one.text for one in turned)) or level, beside


def _titles_in(text: str) -> list[Title]:
    text = re.sub(r"\b[Il1]min\b", "/min", text)
    units = [
        split_label(f"x ({word.strip('()[]')})")[1]
        for word in text.split()
        if is_unit(word) and len(word) + (word == "%") > 1
    ]
    mentions = {mention.sign: text[mention.start : mention.end] for mention in reversed(signs_in(text))}
    if "bp" in mentions:
        mentions = {sign: label for sign, label in mentions.items() if sign not in ("sbp", "dbp")}
    if len(mentions) > 1 and "oxygen" not in mentions:
        return [Title(label, "mmHg" * (sign == "bp"), sign) for sign, label in reversed(mentions.items())]
    label, unit = split_label(text)
    if len(label.split()) > 3 and mentions:  # with instructions, or the chart's own letters
        scale = re.search(r"(?i) scale ?[12]", text)
        label = list(mentions.values())[-1] + (scale[0] if scale else "")
    sign = sign_of(label)
    return [Title(label, unit or next(iter(units), ""), sign)] if sign else []

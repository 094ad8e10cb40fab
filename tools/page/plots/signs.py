"""An observation chart's panels: signs plotted against a scale, or entered in bands as on NEWS2's."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from math import inf
from statistics import median
from typing import NamedTuple

from tools.page.content import BLOTTED, PLOTTED
from tools.page.layout.grid import Table
from tools.page.layout.headings import direction, distinct, header_of
from tools.page.layout.values import Slot, cells_of
from tools.page.ocr.ink import within
from tools.page.ocr.rows import level_of, phrases_in, phrases_of
from tools.page.ocr.tokens import LINE, Found, Rect, Run, Token, around, text_of, written
from tools.page.plots.axis import Axis, axes_in, number_of, numbers_in
from tools.page.plots.finder import Mark, marks_in
from tools.page.plots.frame import Frame, frame_of, rules_of
from tools.page.plots.lines import crossing, lines_in
from tools.page.stages import Unread
from tools.page.text.signs import sign_of, signs_in
from tools.page.text.units import is_unit, split_label

_LIKE_MARKS = "xX×vV^oO0+*.·-Λ"
FAINT = "The mark is unclear."
CROWDED = "Several marks stand at this time."
_SEVERAL = "Several values stand at this time."
_WITH_DECIMALS = ("temp", "glucose")
_RANGE = re.compile(r"(\d+(?:[.,]\d)?)°? ?[-–—~] ?(\d+(?:[.,]\d)?)°?")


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

    def blank(self, title: Title, column: Column) -> Found:
        place = self.area._replace(left=column.x, right=column.x).grown(self.pitch / 2)
        return Found(title.label, column.name, "", title.unit, place)

    def table(self, cells: list[Found]) -> Table:
        return Table([cell._replace(rect=self.frame.on_page(cell.rect)) for cell in cells], self.used)

    def marks(self) -> list[Mark]:
        """Without those that are letters of a word. Recognition may take a row of crosses for one."""
        words = [w for w in written(self.words) if w.confidence > 0.8 and len(w.text.strip(_LIKE_MARKS)) > 1]
        middles = [word.rect.grown(0, -0.2 * word.rect.height) for word in words]
        marks = marks_in(self.frame.pixels, self.area)
        return [mark for mark in marks if not any(at.holds(mark.rect) for at in middles)]


def _panel_beside(unread: Unread, scale: Rect, margin: float) -> Panel | None:
    """`scale` holds the panel's numbers or bands, and the panel reaches `margin` above and below it."""
    if (index := _header_row(unread.rows, scale)) is None:
        return None
    row = unread.rows[index]
    header = {at: name for name, at in header_of(written(row)) or [] if at.x > scale.right - LINE}
    titles, title_words = _titles(unread, scale)
    if len(header) < 2 or not titles:
        return None
    xs, level = [at.x for at in header], next(iter(header)).y
    pitch, (_, top, _, bottom) = median(b - a for a, b in pairwise(xs)), scale.grown(0, margin)
    top = max(top, level + LINE / 2) if level < scale.y else top
    bottom = bottom if level < scale.y else min(bottom, level - LINE / 2)
    area = Rect(scale.right, top, xs[-1] + pitch / 2, bottom)
    frame = frame_of(unread, Rect(scale.left, min(top, level) - LINE, area.right + LINE, bottom + LINE))
    moments, places = (list(header.values()), [""] * len(xs)), (frame.inside(at).x for at in header)
    columns = list(map(Column, distinct(*moments), places))[:: direction(*moments)]
    own = [t for t in unread.words if top < t.rect.y < bottom and t.rect.right > scale.left and t not in row]
    words = frame.words([token for token in own if area.holds(token.rect)])
    return Panel(frame, frame.inside(area), titles, columns, pitch, words, own + title_words)


def _header_row(rows: list[Run], scale: Rect) -> int | None:
    """The nearest times above. Bare ones just below are the plot's own, and come first."""
    headers = {index: header for index, row in enumerate(rows) if (header := header_of(written(row)))}
    above = [index for index in headers if level_of(rows[index]) < scale.top]
    below = [index for index in headers if level_of(rows[index]) > scale.bottom - LINE]
    near = [index for index in below[:1] if level_of(rows[index]) < scale.bottom + 4 * LINE]
    own = [index for index in near if len(written(rows[index])) <= len(headers[index])]
    return next(iter(own + above[::-1] + below), None)


def _titles(unread: Unread, scale: Rect) -> tuple[list[Title], Run]:
    """Beside the scale, else on a line of its own above it, else turned on its side."""
    strip = Rect(-inf, scale.top - LINE / 4, scale.left, scale.bottom)
    beside = [word for word in unread.words if strip.holds(word.rect)]
    level = _titles_in(text_of(written(beside)))
    if level and len(level[0].label) > 1:  # a lone letter may be a scrap of a turned title
        return level, beside
    for row in reversed(unread.rows):
        line = written(row)
        is_above = scale.top - 3 * LINE < level_of(row) < scale.top + LINE / 2
        for phrase in phrases_of(line) if is_above and sum(t.text[0].isdigit() for t in line) < 2 else ():
            if titles := _titles_in(text_of(phrase)):
                return titles, beside + phrase
    margin = Rect(scale.left - 10 * LINE, scale.top - 2 * LINE, scale.left + 4, scale.bottom + 2 * LINE)
    frame = frame_of(unread, margin)
    turned = frame.slanted_in(frame.inside(margin), 70)
    turned = [one for one in turned if one.rect.top < margin.height / 2 < one.rect.bottom + 2 * LINE]
    return _titles_in(" ".join(one.text for one in turned)) or level, beside


def _titles_in(text: str) -> list[Title]:
    text = re.sub(r"\b[Il1]min\b", "/min", text)
    named = (word for word in text.split() if is_unit(word) and (len(word) > 1 or word == "%"))
    units = [split_label(f"x ({word.strip('()[]')})")[1] for word in named]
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


def plotted_signs(unread: Unread) -> Table | None:
    for axis in axes_in(numbers_in(unread.rows)):
        if panel := _panel_beside(unread, axis.rect, min(0.5 * axis.pitch, 25)):
            return panel.table(list(_plotted_cells(panel, axis)))
    return None


def _plotted_cells(panel: Panel, on_page: Axis) -> Iterator[Found]:
    rules = rules_of(within(panel.frame.pixels, panel.area._replace(top=0)))
    axis, marks = Axis(panel.frame.words(on_page.ticks)).on_gridlines(rules), panel.marks()
    if not any(mark.is_sure for mark in marks) and len(panel.titles) == 1:  # a bare line
        lines = lines_in(panel.frame, panel.area, panel.words)[:2]
        marks = [mark for line in lines for column in panel.columns if (mark := crossing(line, column.x))]
    for title in panel.titles:
        own = _marks_for(title, panel.titles, marks)
        for column in panel.columns:
            cell = panel.blank(title, column)
            if near := [m for m in own if column == min(panel.columns, key=lambda other: abs(other.x - m.x))]:
                yield _measured(cell._replace(axis=on_page.rect), title.sign, near, axis, panel.words)
            elif own and any(cell.rect.holds(mark.rect) for mark in marks):
                yield cell.doubted("Another sign's mark may hide it.")
            else:
                yield cell if own else cell.doubted(PLOTTED)


def _marks_for(title: Title, titles: list[Title], marks: list[Mark]) -> list[Mark]:
    """Arrows are the pressure's. Two other signs on one scale cannot be told apart, and get no marks."""
    shapes = Counter(mark.is_arrow for mark in marks if mark.is_sure)
    has_arrows = shapes[True] > 0.3 * shapes[False]
    rivals = [other for other in titles if other != title and not (has_arrows and other.sign == "bp")]
    if title.sign == "bp" and has_arrows:
        return [mark for mark in marks if mark.is_arrow or (not rivals and mark.is_sure)]
    return [] if rivals else [mark for mark in marks if not (mark.is_arrow and len(titles) > 1)]


def _measured(cell: Found, sign: str, marks: list[Mark], axis: Axis, words: Run) -> Found:
    due = 2 if sign == "bp" else 1
    chosen = sorted(marks[:due], key=lambda mark: mark.y)
    texts = [_value(mark, axis, sign not in _WITH_DECIMALS and axis.step >= 2, words) for mark in chosen]
    doubt = CROWDED if any(mark.is_sure for mark in marks[due:]) else ""
    doubt = doubt if all(mark.is_sure for mark in chosen) else FAINT
    doubt = "Only one of its two marks was found." if len(chosen) < due else doubt
    rect = chosen[0].rect._replace(bottom=chosen[-1].rect.bottom)
    return cell._replace(text="/".join(texts), rect=rect, legible=not doubt, why_not=doubt)


def _value(mark: Mark, axis: Axis, whole: bool, words: Run) -> str:
    """The number written by a mark, if the two agree; otherwise what the mark measures."""
    for word in written(words):
        number = number_of(word.text) if len(word.text) > 1 else None
        is_near = max(abs(word.rect.x - mark.x), abs(word.rect.y - mark.y)) < 1.5 * word.rect.height
        if number is not None and is_near and abs(number - axis.value_at(mark.y)) < 0.25 * axis.step:
            return word.text.replace(",", ".")
    return axis.text_at(mark.y, whole)


class Band(NamedTuple):
    low: float
    high: float
    rect: Rect

    def holds(self, number: float) -> bool:
        return self.low - 1e-6 <= number <= self.high + 1e-6

    @property
    def name(self) -> str:
        if self.high == inf or self.low < 0:
            return f"{self.high:g} or less" if self.low < 0 else f"{self.low:g} or more"
        return f"{self.low:g} to {self.high:g}"


def banded_signs(unread: Unread) -> Table | None:
    phrases = phrases_in(unread.rows, 0.5)
    for ladder in _ladders(phrases):
        bands, pitch = _completed(ladder, phrases)
        scale = Rect.around(band.rect for band in bands)
        if panel := _panel_beside(unread, scale, (pitch - bands[0].rect.height) / 2):
            inside = [band._replace(rect=panel.frame.inside(band.rect)) for band in bands]
            cells = list(_banded_cells(panel, inside, scale))
            # A laboratory's reference ranges may happen to descend, but each has a row of results.
            if 2 * sum(cell.why_not == _SEVERAL for cell in cells) <= sum(bool(cell.text) for cell in cells):
                return panel.table(cells)
    return None


def _ladders(phrases: list[Run]) -> list[list[Band]]:
    """Ranges, one under another, of which each ends where the one above begins."""
    ladders: list[list[Band]] = []
    done: list[list[Band]] = []
    for phrase in phrases:
        if text_of(phrase)[0] in "≤<":  # the foot of a ladder: the next sign's bands are no part of it
            done += [ladder for ladder in ladders if ladder[-1].rect.lines_up_with(around(phrase))]
            ladders = [ladder for ladder in ladders if ladder not in done]
        elif match := _RANGE.fullmatch(text_of(phrase)):
            low, high = (float(number.replace(",", ".")) for number in match.groups())
            band = Band(low, high, around(phrase))
            if ladder := next((ladder for ladder in ladders if _follows(ladder[-1], band)), None):
                ladder.append(band)
            elif low < high:
                ladders.append([band])
    return [ladder for ladder in done + ladders if len(ladder) > 1]


def _follows(above: Band, band: Band) -> bool:
    """It allows for one band between them that was not read."""
    rows = (band.rect.y - above.rect.y) / band.rect.height
    gap, width = above.low - band.high, max(above.high - above.low, band.high - band.low)
    is_next = 0 <= gap <= 1 or (rows > 1.6 and 0 < gap < 1.3 * width + 2 and 2 * band.high > above.low)
    return band.low < band.high and above.rect.lines_up_with(band.rect) and 0.5 < rows < 4.5 and is_next


def _completed(ladder: list[Band], phrases: list[Run]) -> tuple[list[Band], float]:
    """The open bands at each end follow from their neighbours: recognition often takes ≥ for a 2."""
    pitch = min(below.rect.y - above.rect.y for above, below in pairwise(ladder))
    grain = 1 if all(band.low.is_integer() and band.high.is_integer() for band in ladder) else 0.1

    def shifted(band: Band, rows: int) -> Rect:
        return band.rect._replace(top=band.rect.top + rows * pitch, bottom=band.rect.bottom + rows * pitch)

    def is_printed(place: Rect) -> bool:
        return any(place.lines_up_with(at := around(p)) and abs(at.y - place.y) < pitch / 3 for p in phrases)

    first, last = ladder[0], ladder[-1]
    ends = Band(first.high + grain, inf, shifted(first, -1)), Band(-1, last.low - grain, shifted(last, 1))
    missed = [
        Band(below.high + grain, above.low - grain, shifted(above, 1))
        for above, below in pairwise(ladder)
        if above.low - below.high > 1.5 * grain
    ]
    bands = ladder + missed + [end for end in ends if is_printed(end.rect)]
    return sorted(bands, key=lambda band: band.rect.y), pitch


def _banded_cells(panel: Panel, bands: list[Band], scale: Rect) -> Iterator[Found]:
    title, marks = panel.titles[0], [mark for mark in panel.marks() if mark.is_sure]
    for column in panel.columns:
        blank = panel.blank(title, column)
        ink = [word for word in panel.words if abs(word.rect.x - column.x) < panel.pitch / 2]
        parts = [_written(blank, [word], bands) for word in written(ink) if _is_a_value(word, bands)]
        own = [mark for mark in marks if blank.rect.holds(mark.rect)]
        if parts := parts or [_marked(blank._replace(axis=scale), mark, bands) for mark in own]:
            yield _joined(sorted(parts, key=lambda part: part.rect.y), title.sign)
        else:
            yield blank.doubted(BLOTTED) if ink else blank


def _band_at(y: float, bands: list[Band]) -> Band:
    return min(bands, key=lambda band: abs(band.rect.y - y))


def _is_a_value(word: Token, bands: list[Band]) -> bool:
    """A lone digit out of its band is a ring or a scrap of a rule."""
    if len(word.text) == 1:
        return word.text in "23456789" and _band_at(word.rect.y, bands).holds(int(word.text))
    return bool(re.search("[1-9]", word.text))


def _written(blank: Found, words: Run, bands: list[Band]) -> Found:
    [cell] = cells_of(blank.label, [Slot(blank.column, words, blank.rect)], blank.unit)
    band, number = _band_at(cell.rect.y, bands), number_of(cell.text.partition("/")[0])
    if number is None or not band.holds(number):
        return cell.doubted(f"It stands in the band {band.name}.")
    return cell


def _marked(blank: Found, mark: Mark, bands: list[Band]) -> Found:
    band = _band_at(mark.y, bands)
    middle = median(end for end in (band.low, band.high) if 0 <= end < inf)
    has_decimals = any(one.low % 1 for one in bands)
    text = f"{middle:.{int(has_decimals)}f}"
    return blank._replace(text=text, rect=mark.rect).doubted(f"The mark gives only its band, {band.name}.")


def _joined(parts: list[Found], sign: str) -> Found:
    """A pressure has its systolic above its diastolic. Any other sign has one value at a time."""
    first = parts[0]
    if len(parts) == 1:
        return first
    if sign != "bp" or len(parts) > 2:
        return first.doubted(_SEVERAL)
    doubted = next((part for part in parts if not part.legible), first)
    rect = first.rect._replace(bottom=parts[1].rect.bottom)
    return doubted._replace(text=f"{first.text}/{parts[1].text}", rect=rect)

"""Vital signs that are plotted as dots, crosses or pressure arrows, measured against their scale."""

from collections import Counter

from tools.page.layout.grid import Table, written
from tools.page.ocr.tokens import PLOTTED, Found, Rect, Run
from tools.page.plots.axis import Axis, axes_in, number_of, numbers_in
from tools.page.plots.finder import Mark, marks_in
from tools.page.plots.frame import rules_of
from tools.page.plots.lines import height_of_line, lines_in
from tools.page.plots.panel import Column, Panel, Title, panel_beside
from tools.page.stages import Unread
from tools.page.text.times import minutes, time_of

FAINT = "The mark is unclear."
CROWDED = "Several marks stand at this time."
_SURE = 0.5
_WITH_DECIMALS = ("temp", "glucose")
_SIZE = 9  # half the side of the box around a mark


def plotted_signs(unread: Unread) -> Table | None:
    for axis in axes_in(numbers_in(unread.rows)):
        if panel := panel_beside(unread, axis.rect, min(0.5 * axis.pitch, 25)):
            return Table(_cells(panel, axis), panel.used)
    return None


def marks_of(panel: Panel) -> list[Mark]:
    """Without those that are letters of a word. Recognition may take a row of crosses for one."""
    words = [
        w.rect
        for w in written(panel.words)
        if w.confidence > 0.8 and len(w.text.strip("xX×vV^oO0+*.·-Λ")) > 1
    ]
    return [
        mark
        for mark in marks_in(panel.frame.pixels, panel.area)
        if not any(at.left < mark.x < at.right and abs(mark.y - at.y) < 0.3 * at.height for at in words)
    ]


def _cells(panel: Panel, on_page: Axis) -> list[Found]:
    rules = rules_of(panel.frame.cut(panel.area._replace(top=0)))
    axis = Axis([panel.frame.token(tick) for tick in on_page.ticks]).on_gridlines(rules)
    marks = marks_of(panel)
    if not any(mark.strength > _SURE for mark in marks) and len(panel.titles) == 1:
        marks = _on_a_bare_line(panel)
    cells = []
    for title in panel.titles:
        own = _marks_for(title, panel.titles, marks)
        for column, near in _by_column(panel, own):
            place = panel.area._replace(left=column.x - panel.pitch / 2, right=column.x + panel.pitch / 2)
            cell = Found(title.label, column.name, "", title.unit, place, bool(own), PLOTTED)
            if near:
                cell = _measured(cell._replace(axis=on_page.rect), title.sign, near, axis, panel.words)
            elif own and any(abs(mark.x - column.x) < panel.pitch / 2 for mark in marks):
                cell = cell._replace(legible=False, why_not="Another sign's mark may hide it.")
            cells.append(cell._replace(rect=panel.frame.on_page(cell.rect)))
    return cells


def _on_a_bare_line(panel: Panel) -> list[Mark]:
    lines = lines_in(panel.frame, panel.area, panel.words)
    heights = [(column.x, height_of_line(line, column.x)) for line in lines[:2] for column in panel.columns]
    return [Mark(x, y, "dot", 1) for x, y in heights if y is not None]


def _marks_for(title: Title, titles: list[Title], marks: list[Mark]) -> list[Mark]:
    """Arrows are the pressure's. Two other signs on one scale cannot be told apart, and get no marks."""
    shapes = Counter(mark.is_arrow for mark in marks if mark.strength > _SURE)
    has_arrows = shapes[True] > 0.3 * shapes[False]
    rivals = [other for other in titles if other != title and not (has_arrows and other.sign == "bp")]
    if title.sign == "bp" and has_arrows:
        return [mark for mark in marks if mark.is_arrow or (not rivals and mark.strength > _SURE)]
    return [] if rivals else [mark for mark in marks if not (mark.is_arrow and len(titles) > 1)]


def _by_column(panel: Panel, marks: list[Mark]) -> list[tuple[Column, list[Mark]]]:
    """A clear mark between two marked times gets a time of its own, since a scale may name only some."""
    nearest = {mark: min(panel.columns, key=lambda column: abs(column.x - mark.x)) for mark in marks}
    central = [mark for mark in marks if abs(nearest[mark].x - mark.x) < 0.2 * panel.pitch]
    grouped: dict[Column, list[Mark]] = {column: [] for column in panel.columns}
    for mark, column in nearest.items():
        is_extra = mark not in central and any(nearest[other] == column for other in central)
        if not is_extra:
            grouped[column].append(mark)
        elif mark.strength > _SURE and (between := _time_at(mark.x, panel.columns)):
            same = next((known for known in grouped if known.name == between), Column(between, mark.x))
            grouped.setdefault(same, []).append(mark)
    way = 1 if panel.columns[0].x < panel.columns[-1].x else -1
    return sorted(grouped.items(), key=lambda pair: way * pair[0].x)


def _time_at(x: float, columns: list[Column]) -> str | None:
    before, after = sorted(sorted(columns, key=lambda column: abs(column.x - x))[:2], key=columns.index)
    start, end = time_of(before.name), time_of(after.name)
    if not (start and end):
        return None
    span = (minutes(end) - minutes(start)) % 1440
    grain = 5 if span <= 30 else 15 if span <= 60 else 30
    minute = round((minutes(start) + span * (x - before.x) / (after.x - before.x)) / grain) * grain % 1440
    return f"{minute // 60:02}:{minute % 60:02}"


def _measured(cell: Found, sign: str, marks: list[Mark], axis: Axis, words: Run) -> Found:
    due = 2 if sign == "bp" else 1
    chosen = sorted(marks[:due], key=lambda mark: mark.y)
    texts = [_value(mark, axis, sign not in _WITH_DECIMALS and axis.step >= 2, words) for mark in chosen]
    doubt = CROWDED if any(mark.strength > _SURE for mark in marks[due:]) else ""
    doubt = FAINT if min(mark.strength for mark in chosen) < _SURE else doubt
    doubt = "Only one of its two marks was found." if len(chosen) < due else doubt
    rect = Rect(chosen[0].x - _SIZE, chosen[0].y - _SIZE, chosen[0].x + _SIZE, chosen[-1].y + _SIZE)
    return cell._replace(text="/".join(texts), rect=rect, legible=not doubt, why_not=doubt)


def _value(mark: Mark, axis: Axis, whole: bool, words: Run) -> str:
    """The number written by a mark, if the two agree; otherwise what the mark measures."""
    for word in written(words):
        number = number_of(word.text) if len(word.text) > 1 else None
        is_near = max(abs(word.rect.x - mark.x), abs(word.rect.y - mark.y)) < 1.5 * word.rect.height
        if number is not None and is_near and abs(number - axis.value_at(mark.y)) < 0.25 * axis.step:
            return word.text.replace(",", ".")
    return axis.text_at(mark.y, whole)

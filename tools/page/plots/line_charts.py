"""Measures each line of a line chart above each name along its base."""

from itertools import pairwise
from statistics import median

from tools.page.layout.grid import Table
from tools.page.ocr.tokens import Rect, Run, rows_of
from tools.page.plots.axis import Axis, axes_in, numbers_in
from tools.page.plots.finder import Mark, marks_in
from tools.page.plots.frame import Frame, frame_of, rules_of, whole_page
from tools.page.plots.lines import Line, height_of_line, lines_in
from tools.page.plots.names import LINE, Name, name_at, names_under
from tools.page.plots.series import Measured, Point, agreeing, table_of
from tools.page.stages import Unread


def line_chart(unread: Unread) -> Table | None:
    for on_page in axes_in(numbers_in(unread.rows))[:2]:
        frame = frame_of(unread, whole_page(unread))
        words = [frame.token(token) for row in unread.rows for token in row]
        if table := _lines(unread, frame, words, Axis([frame.token(tick) for tick in on_page.ticks])):
            return table
    return None


def _lines(unread: Unread, frame: Frame, words: Run, axis: Axis) -> Table | None:
    area = Rect(
        axis.rect.right + 6, axis.rect.top - axis.pitch, frame.pixels.shape[1], axis.rect.bottom + axis.pitch
    )
    rules = rules_of(frame.cut(area._replace(top=0, right=area.x)))
    axis = axis.on_gridlines(rules)
    lowest = round(axis.ticks[-1].rect.y + axis.shift)
    ruled = [y for y in range(lowest, len(rules)) if rules[y] > 8]
    area = area._replace(bottom=max(ruled[-1:] + [lowest]))
    names = names_under(frame, area._replace(top=area.bottom), words, [])
    if len(names) < 2:
        return None
    pitch = median(b.x - a.x for a, b in pairwise(names))
    area = area._replace(right=min(area.right, names[-1].x + max(0.8 * pitch, LINE)))
    numbers = [n for n in numbers_in(rows_of(words)) if n.rect.x > area.left and n.rect.y < area.bottom]
    marks = [mark for mark in marks_in(frame.pixels, area) if mark.strength > 0.5 and not mark.is_arrow]
    points = [
        Point(
            line.colour,
            column,
            Rect(x - 9, y - 9, x + 9, y + 9),
            axis.text_at(y),
            agreeing([number for number in numbers if _is_by(number.rect, x, y)], axis, y),
        )
        for line in lines_in(frame, area, words)
        for column, (x, y) in _places(line, marks, names, pitch)
    ]
    if len(points) < 2:
        return None
    return table_of(unread, frame, words, Measured(points, names, area, axis.rect, axis.unit))


def _places(
    line: Line, marks: list[Mark], names: list[Name], pitch: float
) -> list[tuple[str, tuple[float, float]]]:
    """Where the line stands above each name: at its own mark, if it has one there."""
    own = [
        m for m in marks if line.ink[round(m.y) - 4 : round(m.y) + 5, round(m.x) - 4 : round(m.x) + 5].any()
    ]
    gaps = [b - a for a, b in pairwise(sorted(mark.x for mark in own)) if b - a > 12]
    reach = min(0.3 * pitch, 0.45 * min(gaps, default=pitch))
    marked = {name_at(mark.x, names, reach): (mark.x, mark.y) for mark in reversed(own)}
    crossed = {name.text: (name.x, y) for name in names if (y := height_of_line(line, name.x)) is not None}
    return sorted((pair for pair in (crossed | marked).items() if pair[0]), key=lambda pair: pair[1])


def _is_by(number: Rect, x: float, y: float) -> bool:
    return abs(number.x - x) < number.width / 2 + 8 and abs(number.y - y) < 2 * LINE

"""From words on the straightened page to lines of text and labelled cells."""

import re
from bisect import bisect
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise

from tools.page.box import Box
from tools.page.content import Cell, Line, Page, Word
from tools.page.layout.choices import choice, signs_as_words, typed_boxes
from tools.page.layout.doses import administered, directed
from tools.page.layout.grid import Table
from tools.page.layout.headings import headings_in, names_in, role
from tools.page.layout.pairs import colons_joined, is_note, pairs_in
from tools.page.layout.prose import dated_by_shape, prescribed, stated, with_patient
from tools.page.layout.readouts import readouts
from tools.page.layout.tables import table, told_apart
from tools.page.layout.values import card, listed_results
from tools.page.ocr.rows import level_of, phrases_in, phrases_of, rows_of
from tools.page.ocr.tokens import TICKED, UNTICKED, Found, Rect, Run, around, text_of, written
from tools.page.stages import Structurer, Unread, by_words
from tools.page.text.times import is_date, time_of
from tools.page.text.units import split_value

_ANEW = re.compile(r"(?:[^\s.,]+ ){0,3}\S*[^\W\d] ?:(?!\d)|\S+ \d\d:\d\d|[-•*]|\d\d:\d\d|\d\. ")


def drawn_values(unread: Unread) -> Table | None:
    """Everything that is drawn rather than written."""
    if unread.image is None or not unread.rows:
        return None
    # OpenCV is slow to import.
    from tools.page.plots.bars import bar_chart
    from tools.page.plots.lines import line_chart
    from tools.page.plots.pies import pie_chart
    from tools.page.plots.signs import banded_signs, plotted_signs

    if banded := banded_signs(unread):
        return banded
    # A tinted grid can pass for bars, so clear marks on a sign's panel come first.
    signs = plotted_signs(unread)
    if signs and 2 * sum(bool(cell.text) and cell.legible for cell in signs.cells) > len(signs.cells):
        return signs
    return pie_chart(unread) or bar_chart(unread) or signs or line_chart(unread)


def _with_result(row: Run) -> Run:
    """A laboratory may head its results with only their date."""
    headings = headings_in(written(row))
    roles, dates = {role(text_of(h)) for h in headings}, [h[0] for h in headings if is_date(text_of(h))]
    is_due = len(dates) == 1 and "result" not in roles and roles & {"range", "earlier"} and len(roles) > 2
    return [replace(w, text=f"Current {w.text}", places=()) if is_due and w in dates else w for w in row]


def _laboratory_headings(rows: list[Run]) -> list[Run]:
    """Where each sample's time stands under its date, the other headings join the line of times."""
    rows = list(map(_with_result, rows))
    for at, (upper, lower) in enumerate(pairwise(list(rows))):
        others = [heading for heading in headings_in(written(upper)) if not is_date(text_of(heading))]
        times, moved = names_in(lower), sum(others, [])
        if others and 1 < len(times) == len(names_in(upper)) - len(others) and all(map(time_of, times)):
            rows[at] = [word for word in upper if word not in moved]
            rows[at + 1] = sorted(lower + moved, key=lambda word: word.rect.left)
    return rows


STRUCTURERS = (
    by_words(readouts),
    drawn_values,
    *map(by_words, (choice, card, directed)),
    administered,
    lambda unread: table(unread._replace(rows=_laboratory_headings(unread.rows))),
    *map(by_words, (listed_results, prescribed)),
)


def lay_out(
    tokens: Run,
    box_of: Callable[[Rect], Box],
    structurers: Sequence[Structurer] = STRUCTURERS,
    source: Unread | None = None,
) -> Page:
    """`box_of` says where a place on the straightened page is in the picture."""
    tokens = signs_as_words(typed_boxes(tokens))
    rows, source = rows_of(tokens), source or Unread([])
    row_of = {token: index for index, row in enumerate(rows) for token in row}
    boxed = {row_of[token] for token in tokens if token.text in (TICKED, UNTICKED)}
    levels = [level_of(row) for row in rows]
    tables: list[Table] = []
    in_tables: list[Run] = []
    for structure in structurers:
        while found := structure(source._replace(rows=rows)):
            tables += [found] if found.cells else []
            # A word that was cut at a column's edge is used as its parts, and the first starts where it did.
            corners = {token.rect[:2] for token in found.used}
            used = {token for row in rows for token in row if token.rect[:2] in corners}
            in_tables += phrases_in(([token for token in row if token in used] for row in rows), 0.5)
            rows = [rest for row in rows if (rest := [token for token in row if token not in used])]

    loose = _paragraphs([colons_joined(phrases_of(written(row))) for row in rows if written(row)])
    pairs = with_patient(pairs_in(loose, source.rules), loose, tables)
    groups = [*told_apart(tables, rows), *([pair] for pair in pairs)]
    phrases = [phrase for row in loose for phrase in row]
    for find in (stated, dated_by_shape):
        groups += [[pair] for pair in find(phrases, [cell for group in groups for cell in group])]
    # Tops a few pixels apart are one line, whose pairs keep their order.
    groups.sort(key=lambda cells: bisect(levels, cells[0].rect.top))
    cells = [_cell(found, box_of) for group in groups for found in group]
    places = [found.rect for group in groups for found in group]
    unplaced = [run for run in phrases if not any(at.holds(run[0].rect) for at in places)]
    lines = [
        Line(
            text=text_of(run),
            box=box_of(around(run)),
            words=[Word(text=t.text, box=box_of(t.rect)) for t in run],
            is_stray=run in unplaced and _is_a_reading(run),
            is_option=row_of[run[0]] in boxed,
        )
        for run in sorted(in_tables + phrases, key=lambda run: (row_of[run[0]], run[0].rect.left))
    ]
    return Page(lines=lines, cells=cells)


def _is_a_reading(phrase: Run) -> bool:
    """By its shape. A lone digit is as often a speck, an icon or a page's number."""
    return bool(re.fullmatch(r"[-+<>]?(?:\d{2,4}|\d{1,3}[./]\d{1,3})", split_value(text_of(phrase))[0]))


def _cell(found: Found, box_of: Callable[[Rect], Box]) -> Cell:
    label, column, text, unit, rect, legible, why_not, axis = found
    value, _, date = text.rpartition(" ")
    if value and role(column) == "earlier" and is_date(date := date.strip("()")):  # "148 11/12/2025"
        column, text = f"Previous {date}", value
    doubt, scale = None if legible else why_not, box_of(axis) if axis else None
    return Cell(label=label, column=column, text=text, unit=unit, box=box_of(rect), doubt=doubt, axis=scale)


def _paragraphs(rows: list[list[Run]]) -> list[list[Run]]:
    """Running text that wraps becomes one phrase."""
    joined: list[list[Run]] = []
    ends: list[tuple[Run, Run]] = []  # each phrase of the row above, and the paragraph it ends
    for row in rows:
        kept: list[Run] = []
        following: list[tuple[Run, Run]] = []
        for phrase in row:
            paragraph = next((whole for last, whole in ends if _wraps(last, phrase, is_note(whole))), None)
            is_priced = phrase is not row[-1] and re.fullmatch(r"\W?[\d,.]+", text_of(row[-1]))
            if paragraph is None or is_priced or any(paragraph is whole for _, whole in following):
                kept.append(paragraph := [])
            paragraph += phrase
            following.append((phrase, paragraph))
        joined += [kept] if kept else []
        ends = following
    return joined


def _wraps(above: Run, below: Run, in_note: bool) -> bool:
    upper, lower = around(above), around(below)
    is_next = lower.y - upper.y < 1.7 * min(upper.height, lower.height)
    if not (is_next and -8 < (lower.left - upper.left) / upper.height < 5) or _ANEW.match(text_of(below)):
        return False
    if above[-1].text[-1] in ".)" and len(below) < 4 and re.fullmatch(r"[A-Z][^\d.]+", text_of(below)):
        return False  # the next section's title
    if len(above) >= 8 and (in_note or below[0].text.islower()):
        return True
    is_prose = len(above) >= (7 if below[0].text[0].isdigit() else 5) and _is_in_small_letters(above)
    was_full = lower.right < upper.right + 6 * upper.height
    return is_prose and was_full and (not above[-1].text.endswith(".") or _is_in_small_letters(below))


def _is_in_small_letters(words: Run) -> bool:
    return 2 * sum(word.text.islower() for word in words) >= len(words)

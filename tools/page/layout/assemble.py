"""From words on the straightened page to lines of text and labelled cells."""

import re
from bisect import bisect
from collections.abc import Callable, Sequence

from tools.page.box import Box
from tools.page.content import Cell, Line, Page, Word
from tools.page.layout.cards import card
from tools.page.layout.choices import choice, typed_boxes
from tools.page.layout.grid import Table, written
from tools.page.layout.listed_results import listed_results
from tools.page.layout.mending import signs_as_words
from tools.page.layout.neighbours import told_apart
from tools.page.layout.pairs import colons_joined, dated_by_shape, is_note, pairs_in
from tools.page.layout.prose import prescribed, stated
from tools.page.layout.readouts import readouts
from tools.page.layout.tables import table
from tools.page.ocr.tokens import Found, Rect, Run, around, level_of, phrases_of, rows_of, text_of
from tools.page.plots.reading import drawn_values
from tools.page.stages import Structurer, Unread, by_words
from tools.page.text.signs import sign_of
from tools.page.text.units import split_value

STRUCTURERS = (
    by_words(readouts),
    drawn_values,
    *map(by_words, (choice, card)),
    table,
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
    levels = [level_of(row) for row in rows]
    tables: list[Table] = []
    in_tables: list[Run] = []
    for structure in structurers:
        while found := structure(source._replace(rows=rows)):
            tables += [found] if found.cells else []
            # A word that was cut at a column's edge is used as its parts, and the first starts where it did.
            corners = {token.rect[:2] for token in found.used}
            used = {token for row in rows for token in row if token.rect[:2] in corners}
            in_tables += [
                phrase for row in rows for phrase in phrases_of([t for t in written(row) if t in used], 0.5)
            ]
            rows = [rest for row in rows if (rest := [token for token in row if token not in used])]

    tables = [_with_unit(found, rows) for found in tables]
    loose = _paragraphs([colons_joined(phrases_of(written(row))) for row in rows if written(row)])
    groups = [*told_apart(tables, rows), *([pair] for pair in pairs_in(loose, source.rules))]
    phrases = [phrase for row in loose for phrase in row]
    for find in (stated, dated_by_shape):
        groups += [[pair] for pair in find(phrases, [cell for group in groups for cell in group])]
    # Tops a few pixels apart are one line, whose pairs keep their order.
    groups.sort(key=lambda cells: bisect(levels, cells[0].rect.top))
    cells = [_cell(found, box_of) for group in groups for found in group]
    places = [found.rect for group in groups for found in group]
    strays = [
        run for run in phrases if _is_a_reading(run) and not any(at.holds(run[0].rect) for at in places)
    ]
    runs = [*in_tables, *phrases]
    lines = [
        Line(
            text=text_of(run),
            box=box_of(around(run)),
            words=[Word(text=t.text, box=box_of(t.rect)) for t in run],
            is_stray=run in strays,
        )
        for run in sorted(runs, key=lambda run: (row_of[run[0]], run[0].rect.left))
    ]
    return Page(lines=lines, cells=cells)


def _is_a_reading(phrase: Run) -> bool:
    """By its shape. A lone digit is as often a speck, an icon or a page's number."""
    return bool(re.fullmatch(r"[-+<>]?(?:\d{2,4}|\d{1,3}[./]\d{1,3})", split_value(text_of(phrase))[0]))


def _with_unit(found: Table, rows: list[Run]) -> Table:
    """A chart may say once that all its volumes are in mL."""
    said = re.search(r"(?i)\b(?:volumes|amounts) (?:are )?in (mls?)\b", " ".join(map(text_of, rows)))
    flows = {c for c in found.cells if said and not c.unit and sign_of(c.label) in (None, "urine", "intake")}
    return found._replace(cells=[c._replace(unit=said[1]) if said and c in flows else c for c in found.cells])


def _cell(found: Found, box_of: Callable[[Rect], Box]) -> Cell:
    return Cell(
        label=found.label,
        column=found.column,
        text=found.text,
        unit=found.unit,
        box=box_of(found.rect),
        doubt=found.doubt,
        axis=box_of(found.axis) if found.axis else None,
    )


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
    is_prose = len(above) >= (7 if below[0].text[0].isdigit() else 5) and sum(
        word.text.islower() for word in above
    ) >= 0.5 * len(above)
    is_next = (
        lower.y - upper.y < 1.7 * min(upper.height, lower.height)
        and -8 < (lower.left - upper.left) / upper.height < 5
    )
    starts_anew = re.match(
        r"(?:[^\s.,]+ ){0,3}\S*[^\W\d] ?:(?!\d)|\S+ \d\d:\d\d|[-•*]|\d\d:\d\d|\d\. ", text_of(below)
    )
    if len(above) >= 8 and (in_note or below[0].text.islower()):
        return is_next and not starts_anew
    was_full = lower.right < upper.right + 6 * upper.height
    goes_on = not above[-1].text.endswith(".") or sum(word.text.islower() for word in below) >= 0.5 * len(
        below
    )
    return is_prose and is_next and was_full and goes_on and not starts_anew

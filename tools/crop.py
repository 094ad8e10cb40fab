"""Cuts a region from the page and says what is written there."""

import re
from dataclasses import replace

from tools.page.box import Box
from tools.page.content import Cell, Line, Page
from tools.page.lookup import absent, telling
from tools.page.lookup.coordinates import parse_box
from tools.page.lookup.cutting import cut, is_empty, looked_at, named_region
from tools.page.lookup.find import (
    best_twins,
    cells_at,
    cells_named,
    columns_of,
    label_spelt,
    look_up,
    wanted_in,
)
from tools.page.lookup.infusions import infusion_named
from tools.page.lookup.labels import is_prose
from tools.page.lookup.limits import limit_among, limit_asked
from tools.page.lookup.lines import has_number, line_with, row_from, rows_naming
from tools.page.lookup.panels import panel_named
from tools.page.lookup.telling import NOT_RECORDED, needs_a_look, statement
from tools.page.ocr.tokens import MASKED, PLOTTED, UNSURE
from tools.page.text.drugs import drug_in
from tools.page.text.ranges import bounds_in
from tools.page.text.signs import sign_of
from tools.page.text.times import best_named, columns_at, is_timed, time_of, times_in
from tools.page.text.totals import asks_for_total
from tools.tool import Context, Result, Tool, ToolError

_MOST_CHARACTERS = 1500


def crop(argument: str, context: Context) -> Result:
    if not argument or context.image is None:
        raise ToolError("Say what to crop: a label such as crop[Weight], or a region such as crop[top left].")
    page = context.read_page()
    label, column = wanted_in(argument, page)
    if label not in page.labels:
        box = None
        if label:
            box = parse_box(argument, context.image.size, context.box_convention, context.shown_size)
        if box := box or named_region(argument):
            return _region(context, page, box)
    if not label:
        return _column(context, page, column)

    return (
        _limit(context, page, argument)
        or _panel(context, page, label, column)
        or _named(context, page, argument, label, column)
    )


def _named(context: Context, page: Page, argument: str, label: str, column: str) -> Result:
    cells = cells_named(page, label)
    if is_timed(column) and drug_in(label) and not any(cell.column for cell in cells):
        cells = infusion_named(page, label) or cells  # the row of rates, not the syringe of the same name
    if cells:
        return _among(context, page, argument, cells, column)
    if not (column and sign_of(label)) and (line := line_with(page, argument)):
        is_value = sign_of(label) or drug_in(label) or has_number(row_from(page, line)) and not is_prose(line)
        return absent.quoted(context, row_from(page, line)) if is_value else _passage(context, page, line)
    if cells := look_up(page, label):
        return replace(_among(context, page, argument, cells, column), caveat=nearest_to(label, cells))
    return absent.no_label(context, page, label, f"{label} at {column}" if column else label)


def nearest_to(name: str, cells: list[Cell]) -> str:
    return f"No label is called {name}; {cells[0].label} is the closest in meaning."


def _among(context: Context, page: Page, argument: str, cells: list[Cell], column: str) -> Result:
    """One label's cells at a column, with those of any other label that fits the request as well."""
    label = cells[0].label
    own = [cell for cell in cells if cell.label == label] if drug_in(label) else cells
    rows = [own if twin == label else page.row(twin) for twin in best_twins(page, label, argument)]
    if column:
        chosen = [cell for row in rows for cell in cells_at(row, column)]
        days = best_named([cell.column for cell in chosen], argument)
        chosen = [cell for cell in chosen if cell.column in days] if times_in(column) else chosen
    else:
        chosen = [cell for row in rows for cell in row if not cell.column]
        chosen = chosen or [cell for row in rows for cell in row if len(rows) > 1]
    # A bill repeats its total and its date, and the likeliest stands first.
    is_repeat = (
        asks_for_total(label) or label.lower() in ("date", "time") or len({c.label for c in cells}) > 1
    )
    if len({cell.text for cell in chosen}) > 1 and (chosen[0].column or not is_repeat):
        return _candidates(context, chosen)
    if chosen:
        result = _cell(context, page, chosen[0], chosen[1:])
        return replace(result, caveat=result.caveat or _untimed(page, chosen[0], column))
    if column:
        return absent.no_column(context, page, cells, column, f"{label} at {column}")
    return _row(context, page, rows[0])


def _untimed(page: Page, cell: Cell, column: str) -> str | None:
    asked = {found.time for found in times_in(column)}
    if cell.column or not asked or sign_of(cell.label) in ("weight", "height", "age"):
        return None
    printed = {found.time for line in page.lines for found in times_in(line.text)}
    return None if asked & printed else f"The page does not say that {cell.label} is from {column}."


def _candidates(context: Context, cells: list[Cell]) -> Result:
    text, box = f"Several cells fit: {_statements(cells)}", Box.around(cell.box for cell in cells)
    return replace(_several(context, text, cells, box), ambiguous=True)


def _limit(context: Context, page: Page, argument: str) -> Result | None:
    asked = None if label_spelt(page, argument) else limit_asked(argument)
    cells = cells_named(page, asked.test) if asked else []
    if not asked or not cells:
        return None
    label = cells[0].label
    rows = [page.row(twin) for twin in best_twins(page, label, asked.test)]
    if limits := [limit for row in rows if (limit := limit_among(row, asked.end))]:
        is_one = len({limit.text for limit in limits}) == 1
        return _cell(context, page, limits[0], []) if is_one else _candidates(context, limits)
    if not sign_of(label) or not re.search(r"(?i)norm|ref|limit|[ul]ln", argument) and cells[0].column:
        return None  # "QT interval" is a name, and "HR range" may be its spread
    for line in rows_naming(page, label):
        if bounds_in(line.text) or limit_asked(line.text) and has_number(line):
            return absent.quoted(context, line)
    return absent.no_column(context, page, cells, asked.end, f"{label} at {asked.end}")


def _panel(context: Context, page: Page, label: str, column: str) -> Result | None:
    if not (cells := panel_named(page, label)):
        return None
    chosen = cells
    if column and any(cell.column for cell in cells):
        timed = [cell for cell in cells if cell.column]
        times = {
            cell.column for cell in cells_at(max(map(page.row, {c.label: 0 for c in timed}), key=len), column)
        }
        chosen = [cell for cell in timed if cell.column in (times or columns_at(columns_of(timed), column))]
    if not chosen:
        return absent.no_column(context, page, cells, column, f"{label} at {column}")
    if len({cell.label for cell in chosen}) < len(chosen):
        return _candidates(context, chosen)
    result = _several(context, _statements(chosen), chosen, Box.around(cell.box for cell in chosen))
    return replace(result, caveat=_untimed(page, chosen[0], column))


def _cell(context: Context, page: Page, cell: Cell, others: list[Cell]) -> Result:
    if cell.doubt == PLOTTED and needs_a_look(cell) and is_empty(context, cell.box):
        cell = cell.model_copy(update={"doubt": None})
    doubt = cell.doubt if needs_a_look(cell) else None
    row = page.row(cell.label)
    is_plot = _is_unread(row)
    if (
        doubt == PLOTTED
        or (doubt not in (None, MASKED) and is_plot)
        or (doubt == UNSURE and cell.text and context.look)
    ):
        return looked_at(context, cell.box, cell.name, telling.plot_around(page, row) if is_plot else None)
    text = statement(cell)
    if doubt and cell.text:
        text += " (hard to read)" if doubt == UNSURE else f" (in doubt: {doubt[0].lower()}{doubt[1:-1]})"
    rivals = any(other.text != cell.text and other.label.lower() in cell.label.lower() for other in others)
    value = None if "/" in cell.text else telling.number_in(cell)
    return Result(
        text + (" (one of several on the page)" if rivals else ""),
        value=value,
        ambiguous=rivals,
        regions=telling.regions_of([cell]),
        cells=[cell],
        answers=telling.answers_of(cell),
        image=cut(context, cell.box),
    )


def _is_unread(row: list[Cell]) -> bool:
    """Ink with no text may be a plot. One blot among numbers is not, and a model would invent its value."""
    return not any(cell.text for cell in row) and any(needs_a_look(c) and c.doubt != MASKED for c in row)


def _row(context: Context, page: Page, cells: list[Cell]) -> Result:
    if len(cells) == 1:
        return _cell(context, page, cells[0], [])
    box = Box.around(cell.box for cell in cells)
    if all(cell.doubt == PLOTTED and needs_a_look(cell) for cell in cells) and is_empty(context, box):
        return Result(f"{cells[0].label} is {NOT_RECORDED}.", regions=[box], answers=[NOT_RECORDED])
    if _is_unread(cells):
        return looked_at(context, box, cells[0].label, telling.plot_around(page, cells))
    readings = [
        f"{cell.column} = {telling.reading(cell)}" if cell.text else statement(cell)[:-1] for cell in cells
    ]
    return _several(context, f"{cells[0].label}: " + "; ".join(readings), cells, box)


def _column(context: Context, page: Page, column: str) -> Result:
    found = columns_at(columns_of(page.cells), column)
    cells = [cell for cell in page.cells if cell.column in found]
    if len(found) > 1:
        return _candidates(context, cells)
    if cells:
        return _several(context, _statements(cells), cells, Box.around(cell.box for cell in cells))
    line = line_with(page, column)
    if line and not time_of(line.text):
        return _passage(context, page, line)
    return absent.no_column(context, page, page.cells, column, column)


def _region(context: Context, page: Page, box: Box) -> Result:
    cells = [cell for cell in page.cells if box.holds(cell.box)]
    loose = []
    for line in page.lines:
        words = [
            w.text for w in line.words if box.holds(w.box) and not any(c.box.holds(w.box) for c in cells)
        ]
        text = " ".join(words)
        if text and not any(text.startswith(cell.label) or text == cell.column for cell in cells):
            loose.append(text)
    unread = [cell for cell in cells if needs_a_look(cell)]
    text = "; ".join(filter(None, [_statements(cells), *loose]))
    is_scant = len(text) < 3 and context.look is not None  # a shape in a photograph can pass for a letter
    if not text or is_scant or len(unread) * 2 > len(cells):
        return looked_at(context, box)
    if len(cells) == 1 and not loose:
        return replace(_cell(context, page, cells[0], []), regions=[box], image=cut(context, box))
    if len(text) > _MOST_CHARACTERS:
        text = (
            f"{text[:_MOST_CHARACTERS].rpartition(' ')[0]} … (cut short: crop a smaller region for the rest)"
        )
    result = _several(context, text, [cell for cell in cells if statement(cell).rstrip(".") in text], box)
    return replace(result, answers=result.answers + [words for words in loose if words in text])


def _statements(cells: list[Cell]) -> str:
    return "; ".join(statement(cell).rstrip(".") for cell in cells)


def _several(context: Context, text: str, cells: list[Cell], box: Box) -> Result:
    answers = list(dict.fromkeys(answer for cell in cells for answer in telling.answers_of(cell)))
    regions = [box, *telling.regions_of(cells)[1:]] if cells else [box]
    return Result(text, regions=regions, cells=cells, answers=answers, image=cut(context, box))


def _passage(context: Context, page: Page, line: Line) -> Result:
    cells = [cell for cell in page.cells if line.box.holds(cell.box)]
    if any(cell.corrected_from is not None for cell in cells):
        return _several(context, _statements(cells), cells, line.box)
    return Result(
        f"The page says: {line.text}", regions=[line.box], answers=[line.text], image=cut(context, line.box)
    )


TOOL = Tool(
    name="crop",
    parameters=("region",),
    doc="Zoom in on the image and read what is there, by label, by label and time, or by region: "
    "crop[Weight], crop[HR at 12:00], crop[top left].",
    run=crop,
    source="crop",
    needs="image",
)

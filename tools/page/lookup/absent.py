"""What to say when no cell fits. "Not recorded" is a claim, and needs a page that was read well."""

import re
from dataclasses import replace
from statistics import median

from tools.page.content import Cell, Line, Page
from tools.page.lookup import telling
from tools.page.lookup.cutting import cut
from tools.page.lookup.find import columns_of
from tools.page.lookup.labels import is_prose
from tools.page.lookup.lines import has_number, rows_naming, whole_rows
from tools.page.ocr.tokens import UNSURE
from tools.page.text.times import column_at, is_timed, time_of
from tools.tool import Context, Result

NO_CELL = "It is printed, but was not read as a value."
POORLY_READ = "The page was poorly read."
_SMALLEST_TEXT = 10  # pixels; below this, recognition loses whole words
_MOST_UNSURE = 0.15  # of the cells
_MOST_STRAY_ROWS = 2


def no_label(context: Context, page: Page, label: str, name: str) -> Result:
    printed = rows_naming(page, label)
    if printed and has_number(printed[0]):
        return quoted(context, printed[0])
    result = telling.no_such_label(context, page, label, name)
    if result.answers != [telling.NOT_RECORDED] or result.seen_by_model:
        return result
    titles = [line for line in printed if not is_prose(line)]
    return quoted(context, titles[0]) if titles else _unless_poorly_read(context, page, result, name)


def no_column(context: Context, page: Page, cells: list[Cell], column: str, name: str) -> Result:
    result = telling.no_such_column(context, cells, name)
    headings = [line.text for line in page.lines if time_of(line.text)]
    used = [*columns_of(page.cells), *(cell.text for cell in page.cells if time_of(cell.text))]
    is_lost = column_at(headings, column) and not column_at(used, column)
    own = columns_of(cells)
    is_misread = any(map(is_timed, own)) and any(re.search(r"\d", c) and not is_timed(c) for c in own)
    return _not_found(name) if is_lost or is_misread else _unless_poorly_read(context, page, result, name)


def quoted(context: Context, line: Line) -> Result:
    text = f"The page says: {line.text} (in doubt: not read as a value)"
    return Result(text, regions=[line.box], answers=[line.text], image=cut(context, line.box), caveat=NO_CELL)


def _unless_poorly_read(context: Context, page: Page, result: Result, name: str) -> Result:
    is_absent = result.answers == [telling.NOT_RECORDED]
    return _not_found(name) if is_absent and is_poorly_read(context, page) else result


def _not_found(name: str) -> Result:
    result = Result(f"{name} was not found, but the page was poorly read.", ok=False, caveat=POORLY_READ)
    return replace(result, answers=["not legible"])


def is_poorly_read(context: Context, page: Page) -> bool:
    """Many unsure cells, rows of a name and numbers that gave no cell, or tiny type."""
    written = [cell for cell in page.cells if cell.text]
    unsure = sum(cell.doubt == UNSURE and cell.corrected_from is None for cell in written)
    if unsure > max(1, _MOST_UNSURE * len(written)):
        return True
    stray = sum(_is_stray(row, page) for row in whole_rows(page))
    if stray > max(_MOST_STRAY_ROWS, len(page.labels) / 5):
        return True
    size = context.image.size if context.image else (0, 0)
    boxes = [word.box.pixels(size) for line in page.lines for word in line.words if len(word.text) > 2]
    return bool(boxes) and median(min(x1 - x0, y1 - y0) for x0, y0, x1, y1 in boxes) < _SMALLEST_TEXT


def _is_stray(row: list[Line], page: Page) -> bool:
    values = [line for line in row[1:] if re.match(r"[<>]?\d", line.text) and not is_timed(line.text)]
    placed = any(cell.box.holds(line.box) or line.box.holds(cell.box) for line in row for cell in page.cells)
    return bool(values) and not placed

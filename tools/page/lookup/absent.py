"""What to say when no cell fits. "Not recorded" is a claim, and needs a page that was read well."""

import re
from dataclasses import replace
from statistics import median
from textwrap import shorten

from rapidfuzz.fuzz import ratio
from rapidfuzz.process import extractOne

from tools.page.box import WHOLE_PICTURE, Box
from tools.page.content import Cell, Line, Page
from tools.page.lookup import telling
from tools.page.lookup.cutting import cut, looked_at
from tools.page.lookup.find import columns_of
from tools.page.lookup.lines import has_number, joined, row_from, rows_naming, whole_rows
from tools.page.ocr.tokens import UNSURE
from tools.page.text.drugs import drug_in
from tools.page.text.signs import key_of, sign_of
from tools.page.text.times import column_at, is_timed, time_of
from tools.tool import Context, Result

NO_CELL = "It is printed, but was not read as a value."
POORLY_READ = "The page was poorly read."
_SMALLEST_TEXT = 10  # pixels; below this, recognition loses whole words
_MOST_UNSURE = 0.15  # of the cells
_MOST_QUOTED = 80  # characters
_ALIKE = 85  # of 100, for a label that is the name but for a slip


def no_label(context: Context, page: Page, label: str, name: str) -> Result:
    printed = rows_naming(page, label)
    if printed and has_number(printed[0]):
        return quoted(context, printed[0])
    is_plain = not (sign_of(label) or drug_in(label))
    for line in (line for line in page.lines if is_plain and key_of(line.text) == key_of(label)):
        return quoted(context, row_from(page, line))
    alike = extractOne(label, page.labels, scorer=ratio, processor=key_of, score_cutoff=_ALIKE)
    is_another = alike and any(known(label) and known(alike[0]) for known in (sign_of, drug_in))
    for line in page.lines if alike and not is_another else ():
        if alike and alike[0] in line.text:
            return quoted(context, row_from(page, line))
    result = telling.no_such_label(context, page, label, name)
    if result.answers != [telling.NOT_RECORDED] or result.seen_by_model:
        return result
    titles = [line for line in printed if sum(map(str.islower, line.text.split())) < 3]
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
    """Any number that has no label may be the one that was asked for."""
    if result.answers != [telling.NOT_RECORDED]:
        return result
    unread = [joined(row) for row in whole_rows(page) if any(line.is_stray for line in row)]
    unread += [Line(text=cell.text, box=cell.box) for cell in page.row("Display")]
    if not unread:
        return _not_found(name) if _is_poorly_read(context, page) else result
    box = Box.around(line.box for line in unread)
    if context.look:
        return looked_at(context, box, name, WHOLE_PICTURE)
    quotation = shorten("; ".join(line.text for line in unread), _MOST_QUOTED, placeholder=" …")
    result = _not_found(name)
    return replace(result, text=result.text + f" Not read: {quotation}" * (not context.terse), regions=[box])


def _not_found(name: str) -> Result:
    result = Result(f"{name} was not found, but the page was poorly read.", ok=False, caveat=POORLY_READ)
    return replace(result, answers=["not legible"])


def _is_poorly_read(context: Context, page: Page) -> bool:
    """Many unsure cells, or tiny type."""
    written = [cell for cell in page.cells if cell.text]
    unsure = sum(cell.doubt == UNSURE and cell.corrected_from is None for cell in written)
    if unsure > max(1, _MOST_UNSURE * len(written)):
        return True
    size = context.image.size if context.image else (0, 0)
    boxes = [word.box.pixels(size) for line in page.lines for word in line.words if len(word.text) > 2]
    return bool(boxes) and median(min(x1 - x0, y1 - y0) for x0, y0, x1, y1 in boxes) < _SMALLEST_TEXT

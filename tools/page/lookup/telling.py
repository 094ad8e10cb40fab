"""What the page tools give back: short and regular words, which a small model reads, and a cut picture.

"Not recorded" is a claim, and needs a page that was read well.
"""

import re
from dataclasses import replace
from statistics import median
from textwrap import shorten

from PIL import Image, ImageOps

from tools.page.box import WHOLE_PICTURE, Box
from tools.page.content import MASKED, PLOTTED, UNSURE, Cell, Line, Page, columns_of
from tools.page.lookup.find import cells_at, look_up, wanted_in
from tools.page.lookup.labels import (
    has_number,
    is_near,
    joined,
    row_from,
    rows_naming,
    sentences_on,
    stems_in,
    whole_rows,
)
from tools.page.text.drugs import KINDS, drug_in, generics_in
from tools.page.text.signs import key_of, keys_in, sign_of, signs_in
from tools.page.text.times import column_at, is_timed, time_of
from tools.page.text.totals import totals_on
from tools.page.text.units import CURRENCY_SIGNS, unflagged
from tools.tool import Context, Result, ToolError

NOT_RECORDED = "not recorded"
UNREAD = "could not be read"
OUTSIDE = "outside the drawn region"
_MOST_LISTED = 30
BRIEFLY = "Give a very brief answer."
_LONG_SIDE = 768
_MOST_ENLARGED = 4
NO_CELL = "It is printed, but was not read as a value."
POORLY_READ = "The page was poorly read."
_SMALLEST_TEXT = 10  # pixels; below this, recognition loses whole words
_MOST_UNSURE = 0.15  # of the cells
_MOST_QUOTED = 80  # characters
_OF_ANYTHING = stems_in("anti blood dose rate level number score count charge date last first daily")


def with_unit(cell: Cell) -> str:
    if cell.text.isalpha():  # a pump that is off
        return cell.text
    if cell.unit in CURRENCY_SIGNS:
        return cell.unit + cell.text
    return f"{cell.text}{'' if cell.unit == '%' else ' '}{cell.unit}".strip()


def number_in(cell: Cell) -> float | None:
    """A cell's number; for a pressure, the systolic."""
    text = unflagged(cell.text)
    if is_timed(cell.column) and sign_of(cell.label) in ("temp", "spo2"):  # 98.6 (oral), 94% on 2 L
        text = re.sub(r"(?<=\d)(?:[ %]*\(\w[^\d/]*\)|%? [^\W\d]{2}.*|%? [\d.]+ ?L.*)$", "", text)
    match = re.fullmatch(r"([-+]?(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?)(?:/\d+(?: ?\(\d+\))?)?", text)
    return float(match[1].replace(",", "")) if match else None


def reading(cell: Cell) -> str:
    return (about(cell) + with_unit(cell) if cell.text else why_blank(cell)) + correction(cell)


def about(cell: Cell) -> str:
    return "about " if cell.axis and cell.corrected_from is None else ""


def regions_of(cells: list[Cell]) -> list[Box]:
    """Where the cells are, and then any axis that they were measured against."""
    axes = dict.fromkeys(cell.axis for cell in cells if cell.axis)
    return [Box.around(cell.box for cell in cells), *axes]


def statement(cell: Cell) -> str:
    if cell.text:
        return f"{cell.name} = {reading(cell)}"
    return f"{cell.name} {'' if why_blank(cell) == UNREAD else 'is '}{reading(cell)}."


def why_blank(cell: Cell) -> str:
    reasons = {None: NOT_RECORDED, PLOTTED: "not written as text", MASKED: "masked"}
    return reasons.get(cell.doubt, UNREAD)


def correction(cell: Cell) -> str:
    return "" if cell.corrected_from is None else " (corrected by the presenter)"


def answers_of(cell: Cell) -> list[str]:
    if not cell.text:
        return [] if cell.doubt == PLOTTED else [why_blank(cell)]
    halves = re.fullmatch(r"(\d{2,3})/(\d{2,3})", cell.text)
    return [with_unit(cell), *(halves.groups() if halves else ())]


def needs_a_look(cell: Cell) -> bool:
    return not cell.legible and cell.corrected_from is None


def listed(names: list[str]) -> str:
    more = f" and {len(names) - _MOST_LISTED} more" if len(names) > _MOST_LISTED else ""
    return ", ".join(names[:_MOST_LISTED]) + more


def kind_of(columns: list[str]) -> str:
    return "Times" if any(":" in column for column in columns) else "Columns"


def plot_around(page: Page, cells: list[Cell]) -> Box:
    """A plotted row together with its label and scale, which stand beside it."""
    band = Box.around(cell.box for cell in cells)
    level = Box(band.left, 0, band.right, 1) if page.turn % 180 else Box(0, band.top, 1, band.bottom)
    return Box.around([band, *(line.box for line in page.lines if level.holds(line.box))])


def cut(context: Context, box: Box) -> Image.Image:
    """The region at full resolution with a little around it, enlarged, its text upright."""
    if context.image is None:
        raise ToolError("There is no image.")
    left, top, right, bottom = box.pixels(context.image.size)
    margin = min(right - left, bottom - top, 60) // 5
    width, height = context.image.size
    start = max(0, left - margin), max(0, top - margin)
    piece = context.image.crop((*start, min(width, right + margin), min(height, bottom + margin)))
    if (scale := min(_LONG_SIDE / max(piece.size), _MOST_ENLARGED)) > 1:
        piece = ImageOps.scale(piece, scale, Image.Resampling.LANCZOS)
    turn = context.read_page().turn
    return piece.rotate(turn, expand=True) if turn else piece


def is_empty(context: Context, box: Box) -> bool:
    """Whether a part of a plot holds only paper, ruled lines and words. A model would invent a reading."""
    import cv2
    import numpy as np

    from tools.page.ocr.ink import runs

    if context.image is None:
        return False
    grey = np.array(context.image.convert("L"))
    left, top, right, bottom = box.pixels(context.image.size)
    paper = int(np.median(grey[top:bottom, left:right]))
    for word in (word for line in context.read_page().lines for word in line.words if len(word.text) > 1):
        x0, y0, x1, y1 = word.box.pixels(context.image.size)
        grey[y0:y1, x0:x1] = paper
    ink = (cv2.absdiff(grey[top:bottom, left:right], paper) > 30).astype(np.uint8)
    rules = runs(ink, round(0.4 * ink.shape[1]), 1) | runs(ink, 1, round(0.4 * ink.shape[0]))
    thick = max(5, round(0.004 * max(grey.shape)))  # a bar or a band is no rule
    rules = cv2.dilate(rules & (1 - runs(rules, thick, thick)), np.ones((3, 3), np.uint8))
    return int((ink & (1 - rules)).sum()) < 6


def looked_at(context: Context, box: Box, subject: str = "", around: Box | None = None) -> Result:
    """The model's own reading of a region. `around` takes in more for it to see, such as axes."""
    picture = cut(context, around or box)
    if context.look is None:
        what = f"{subject} is not printed as legible text" if subject else "There is no legible text there"
        text = f"{what}, and no model is loaded to look at it."
        return Result(text, regions=[box], image=picture, caveat="It was not read." if subject else None)
    task = f"Read {subject} from this picture." if subject else "Say what this picture shows."
    purpose = f" It is needed to answer: {context.question}" if context.question else ""
    asked = context.question if context.terse and context.question else task + purpose
    seen = " ".join(context.look(picture, f"{asked}\n{BRIEFLY}").split())
    text = f"{subject or 'The region'}, as the model sees it: {seen or 'nothing'}"
    answers = [seen.rstrip(".")] if seen else []
    return Result(text, regions=[box], answers=answers, image=picture, seen_by_model=True)


def no_label(context: Context, page: Page, label: str, name: str) -> Result:
    printed = rows_naming(page, label)
    if printed and has_number(printed[0]):
        return quoted(context, printed[0])
    is_plain = not (sign_of(label) or drug_in(label))
    for line in page.lines if is_plain else ():
        is_most_of_it = len(words := keys_in(line.text)) > 1 and words <= keys_in(label)
        if is_most_of_it or key_of(line.text) == key_of(label):
            return quoted(context, row_from(page, line))
    if outside := _outside_region(page, name):
        return outside
    # A photograph, or a graph titled with the label, is looked at.
    is_document = len(page.cells) > 2 or any(map(sign_of, page.labels))
    is_titled = any(sign_of(label) in [m.sign for m in signs_in(line.text)] for line in page.lines)
    is_titled = is_titled or any(key_of(line.text) == key_of(label) for line in page.lines)
    if not is_document or (is_titled and not columns_of(page.cells)):
        seen = looked_at(context, WHOLE_PICTURE, name)
        return seen if seen.seen_by_model else replace(seen, ok=False, regions=[])
    titles = [line for line in printed if sum(map(str.islower, line.text.split())) < 3]
    if titles:
        return quoted(context, titles[0])
    if key_of(label) == "date" and totals_on(page):
        return not_found(name)  # every bill has one
    for line in (line for line in sentences_on(page) if "allerg" not in line.text.lower()):
        words, kind = generics_in(line.text), KINDS.get(key_of(label))
        if (kind and re.search(kind, " ".join(words))) or key_of(label) in words - keys_in(line.text):
            return quoted(context, line)  # a note names it otherwise: MgSO4, or one of the antibiotics
    others = [line.text for line in page.lines if is_plain]
    return _unless_near(_absent(context, page, name, "Labels", page.labels), label, name, others)


def no_column(context: Context, page: Page, cells: list[Cell], column: str, name: str) -> Result:
    headings = [line.text for line in page.lines if time_of(line.text)]
    used = [*columns_of(page.cells), *(cell.text for cell in page.cells if time_of(cell.text))]
    is_lost = column_at(headings, column) and not column_at(used, column)
    own = columns_of(cells)
    is_misread = any(map(is_timed, own)) and any(re.search(r"\d", c) and not is_timed(c) for c in own)
    if is_lost or is_misread:
        return not_found(name)
    absent = _outside_region(page, name) or _absent(context, page, name, kind_of(own), own)
    return _unless_near(absent, column, name, [other for other in own if not re.search(r"\d", other)])


def _unless_near(absent: Result, asked: str, name: str, texts: list[str]) -> Result:
    """What shares a word with a request may be the thing itself, under another name."""
    words = [word for word in stems_in(asked) if len(word) > 2 and word not in _OF_ANYTHING]
    for text in texts if absent.answers == [NOT_RECORDED] else ():
        if any(is_near(word, printed) for word in words for printed in stems_in(text)):
            has = f"the page has {shorten(text, _MOST_QUOTED, placeholder=' …').rstrip('.')}."
            return Result(f"{name} was not found, but {has}", ok=False, caveat=f"It may be missed: {has}")
    return absent


def quoted(context: Context, line: Line) -> Result:
    text = f"The page says: {line.text} (in doubt: not read as a value)"
    return Result(text, regions=[line.box], answers=[line.text], image=cut(context, line.box), caveat=NO_CELL)


def _outside_region(page: Page, name: str) -> Result | None:
    """What to say of a value that the page has, and a drawn region leaves out."""
    if not page.outside:
        return None
    rest = page.model_copy(update={"cells": page.outside})
    label, column = wanted_in(name, rest)
    cells = look_up(rest, label) if label else rest.cells
    found = cells_at(cells, column) if column else cells
    return Result(f"{name} is {OUTSIDE}.", ok=False, answers=[OUTSIDE]) if found else None


def _absent(context: Context, page: Page, name: str, kind: str, others: list[str]) -> Result:
    """Any number that has no label may be the one that was asked for. `others` are the page's own."""
    unread = [joined(row) for row in whole_rows(page) if any(line.is_stray for line in row)]
    if unread := unread + [Line(text=cell.text, box=cell.box) for cell in page.row("Display")]:
        box = Box.around(line.box for line in unread)
        # A model invents what is not there, and a row that has a label holds nothing else.
        if context.look and not all(line.text.startswith(tuple(page.labels)) for line in unread):
            return looked_at(context, box, name, WHOLE_PICTURE)
        quotation = shorten("; ".join(line.text for line in unread), _MOST_QUOTED, placeholder=" …")
        return replace(not_found(name, "" if context.terse else f" Not read: {quotation}"), regions=[box])
    if _is_poorly_read(context, page):
        return not_found(name)
    hint = f" {kind}: {listed(others)}." if others and not context.terse else ""
    return Result(f"{name} is {NOT_RECORDED} on this page.{hint}", ok=False, answers=[NOT_RECORDED])


def not_found(name: str, hint: str = "") -> Result:
    text = f"{name} was not found, but the page was poorly read.{hint}"
    return Result(text, ok=False, answers=["not legible"], caveat=POORLY_READ)


def _is_poorly_read(context: Context, page: Page) -> bool:
    """Many unsure cells, or tiny type."""
    written = [cell for cell in page.cells if cell.text]
    unsure = sum(cell.doubt == UNSURE and cell.corrected_from is None for cell in written)
    if unsure > max(1, _MOST_UNSURE * len(written)):
        return True
    size = context.image.size if context.image else (0, 0)
    boxes = [word.box.pixels(size) for line in page.lines for word in line.words if len(word.text) > 2]
    return bool(boxes) and median(min(x1 - x0, y1 - y0) for x0, y0, x1, y1 in boxes) < _SMALLEST_TEXT

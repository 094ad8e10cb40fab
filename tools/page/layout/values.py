"""From the words in a table's slots to one label's values."""

import re
from typing import NamedTuple

from tools.clinical.vitals import POSSIBLE
from tools.page.layout.grid import written
from tools.page.ocr import tokens
from tools.page.ocr.tokens import BLOT, DITTO, Found, Rect, Run, around, text_of
from tools.page.text.ranges import role_of
from tools.page.text.signs import sign_of
from tools.page.text.times import is_timed
from tools.page.text.units import split_label, split_value

_NOTHING = re.compile(r"[-–—_.·/一]*|n/?[ar]|n\.a\.?", re.IGNORECASE)
_DITTO = re.compile(rf"[\"“”″'’,]{{1,2}}|{DITTO}|(?-i:II)|do\.?|ditto", re.IGNORECASE)


_TWO_VALUES = "Two values stand in its place."
PRESSURE_IN_TWO = re.compile(r"([12]\d\d|[4-9]\d)[/1]? (1\d\d|[2-9]\d)")  # a slash is often read as a 1
_PART = "It is only part of a pressure."
_SLIPS = (
    (r"\d{2,3}/\d{2,3}", r"^([12]\d\d|[4-9]\d)[17 ](1\d\d|[2-9]\d)$", r"\1/\2"),
    (r"[34]\d\.\d", r"^([34]\d)[ :-]?(\d)$", r"\1.\2"),
)


class Slot(NamedTuple):
    column: str
    words: Run
    place: Rect  # where its value would stand


def label_of(heading: str) -> tuple[str, str]:
    """A label and its unit. A size or a syringe's strength is part of the label."""
    if re.search(r"(?i)(?<![a-z])\d+ ?(?:[mc]?g|m[l1]|[cm]m)$|\d ?m?c?g/ml$", heading):
        return heading, ""
    return split_label(re.sub(r"(?i) \((?:per|every) \d+ ?h\w*\)$", "", heading))


def amount_of(text: str) -> tuple[str, str]:
    dose = re.fullmatch(r"(?i)(\d[\d.,]*) ?((?:micro|milli)?grams?|units?|iu|mmol|[µμ]g)", text)
    return (split_value(dose[1])[0], dose[2]) if dose else split_value(text)


def titled(cell: Found, title: str) -> Found:
    return cell._replace(label=f"{cell.label} ({title})") if title else cell


def aside(result: Found, heading: str, words: Run) -> Found:
    """A range or the like, in its result's unit."""
    text = re.sub(r"^[(\[]? ?([^()\[\]]*?) ?[)\]]$", r"\1", text_of(words))
    if role_of(heading) == "range":
        text = re.sub(r"^(?:High|Low|[HL]) (?=\S+ ?- ?\S+$)", "", text)  # the result's flag
        text = re.sub(r"^([\d.,]+) ([\d.,]+)$", r"\1-\2", text)  # the dash was too faint
    text, unit = split_value(re.sub(r"(?i)^([<>]) ?or ?=", r"\1=", text))
    if not unit and result.unit:
        text = text.removesuffix(result.unit).strip()
    unit = unit or (result.unit if text[-1:].isdigit() else "")
    return Found(result.label, heading, text, unit, around(words), tokens.is_legible(words))


def cells_of(heading: str, slots: list[Slot], unit: str = "") -> list[Found]:
    """One label's cells. A dash is a blank, and a ditto mark repeats the value before it."""
    label, label_unit = label_of(heading)
    cells: list[Found] = []
    for column, words, place in slots:
        shown = _standing(written(words))
        marks = {BLOT if word.text[0] == "+" else word.text for word in words if word.is_mark}
        text, own_unit = amount_of(_mended(text_of(shown), label))
        if _DITTO.fullmatch(text) or (not shown and DITTO in marks):
            text, own_unit = (cells[-1].text, cells[-1].unit) if cells else ("", "")
        elif _NOTHING.fullmatch(text):
            text = "ticked" if tokens.TICKED in marks else ""
        if any(word.crossed_out and word.medium == "hand" for word in words):
            marks.add(BLOT)  # joined-up digits can pass for a stroke through them
        legible = tokens.is_legible(shown) if shown else bool(text) or BLOT not in marks
        rect = (shown[0].covers or around(shown)) if shown else place
        cells.append(Found(label, column, text, own_unit or label_unit or unit, rect, legible))
        if not shown:
            cells[-1] = cells[-1]._replace(why_not=tokens.BLOTTED)
    cells = _checked(cells) if sign_of(label) else cells
    return [cell._replace(legible=False, why_not=_TWO_VALUES) if _holds_two(cell) else cell for cell in cells]


def _checked(cells: list[Found]) -> list[Found]:
    """A sign's readings share a form, which shows a slash read as 1 or a lost decimal point."""
    texts = [cell.text for cell in cells if cell.text]
    for form, slip, mended in _SLIPS:
        if sum(bool(re.fullmatch(form, text)) for text in texts) >= max(2, 0.6 * len(texts)):
            cells = [cell._replace(text=re.sub(slip, mended, cell.text)) for cell in cells]
    if sum(bool(re.fullmatch(_SLIPS[0][0], text)) for text in texts) >= max(2, 0.6 * len(texts)):
        cells = [
            c._replace(legible=False, why_not=_PART) if c.text.strip("/").isdigit() else c for c in cells
        ]
    return [
        cell._replace(legible=False, why_not=tokens.IMPOSSIBLE) if _is_impossible(cell) else cell
        for cell in cells
    ]


def _holds_two(cell: Found) -> bool:
    """As when a struck-out temperature runs into its correction."""
    is_reading = is_timed(cell.column) and sign_of(cell.label) in POSSIBLE
    is_joined = is_reading and re.fullmatch(r"\d+[.,]\d\W{0,2}\d+[.,]\d", cell.text)
    return bool(is_joined or re.fullmatch(r"\d[\d.,]* \d[\d.,]*", cell.text))


def _is_impossible(cell: Found) -> bool:
    sign, number = sign_of(cell.label), re.fullmatch(r"\d+(?:\.\d+)?", cell.text)
    if not number or sign not in POSSIBLE or not is_timed(cell.column):
        return False
    _, lowest, highest = POSSIBLE[sign]
    value = float(number[0])
    return not (lowest <= value <= highest or (sign == "temp" and lowest <= (value - 32) / 1.8 <= highest))


def _standing(words: Run) -> Run:
    """Without what is struck out. Of two numbers side by side, a fainter sign of that is enough."""
    if len(words) == 2 and all(re.fullmatch(r"[\d.,]+(?:/\d+)?", word.text) for word in words):
        kept, struck = sorted(words, key=lambda word: (word.crossed_out, word.struck))
        is_beside = abs(kept.rect.x - struck.rect.x) > kept.rect.width / 2
        if is_beside and struck.struck > max(0.8, kept.struck + 0.08):
            return [kept]
    return [word for word in words if not word.crossed_out]


def _mended(text: str, label: str) -> str:
    """Letters that stand for the digits they resemble, where a number is due."""
    if sign_of(label) == "bp" and (halves := PRESSURE_IN_TWO.fullmatch(text)):
        return "/".join(halves.groups())
    if text in ("02", "O2") and sign_of(label) == "oxygen":
        return "O2"
    if re.fullmatch(r"[\dOoIl./,]+", text) and (
        re.search(r"\d", text) or sign_of(label) not in (None, "acvpu")
    ):
        return text.translate(tokens.AS_DIGITS)
    return re.sub(r"^(\d+) ?([.,]) ?(\d+)$", r"\1\2\3", text)

"""The gate that every cell passes: is its value of the kind that its label calls for, and clearly read?"""

import re
from collections.abc import Mapping

from tools.clinical.vitals import POSSIBLE
from tools.page.box import Box
from tools.page.content import BLOTTED, IMPOSSIBLE, UNSURE, Cell
from tools.page.ocr.tokens import BLOT, NOTHING, Run, Token
from tools.page.text.drugs import drug_in
from tools.page.text.signs import sign_of
from tools.page.text.times import DATE, is_timed
from tools.page.text.units import is_unit, split_value

ONLY_A_UNIT = "Only its unit could be read."
UNUSUAL = "Few patients have this value."
ANOTHER_KIND = "It is not the kind of value that its label calls for."
NO_NUMBER = "It does not read as a number."
# In any usual unit: kilograms or pounds, and centimetres, metres or inches.
RANGES: dict[str, tuple[float, float]] = {sign: (low, high) for sign, (_, low, high) in POSSIBLE.items()}
RANGES |= {"weight": (0.3, 700), "height": (10, 275)}
# Our own bounds, not clinical ones. Beyond them a lost or added stroke is likelier than the value.
_USUAL = RANGES | {"hr": (25, 230), "rr": (5, 70), "spo2": (60, 100), "temp": (33, 43)}
_USUAL |= {"sbp": (50, 270), "dbp": (20, 170), "height": (40, 230)}
_ZIGZAG = re.compile(r"(?=.*[MWmw])[AHIMNVWmnvw]+")  # what a scribble is read as
# What a field must hold, by the last word of its label.
_FIELDS = {"name": r"[^\W\d]", "date|birth|dob": r"\d|(?i:day)", "number|id": r"\d\w|\w\d"}
_WHY_NONE = re.compile(r"(?i)refus|declin|asleep|off|away|n[io]|un|absent|theatre|pending")
_STRAY_LETTERS = re.compile(r"[A-Z]+|[^\W\d]{1,2}")


def settled(cell: Cell, unprinted: list[tuple[Token, Box]]) -> Cell:
    """`unprinted` are the page's handwritten and displayed words, with their boxes."""
    if not cell.text or cell.axis:
        return cell
    sign = sign_of(cell.label, cell.text)
    is_vital = sign == "bp" or sign in RANGES
    if BLOT in cell.text or (is_vital and _ZIGZAG.fullmatch(cell.text)):
        return cell.model_copy(update={"text": "", "doubt": BLOTTED})
    if is_vital and is_unit(cell.text) and not _STRAY_LETTERS.fullmatch(cell.text):
        return cell.model_copy(update={"text": "", "unit": cell.text, "doubt": ONLY_A_UNIT})
    if not cell.doubt and _is_of_another_kind(cell, sign):
        return cell.model_copy(update={"doubt": ANOTHER_KIND})
    words = [word for word, box in unprinted if cell.box.holds(box)]
    if not words:
        doubt = _in_print(cell, sign) if sign and is_vital and cell.legible else None
        return cell.model_copy(update={"doubt": doubt}) if doubt else cell
    rivals = [cell.text.replace(w.text, w.rival) for w in words if w.rival and w.text in cell.text]
    if sign and is_vital:
        return _vital(cell, sign, words, rivals)
    return cell.model_copy(update={"doubt": cell.doubt or _another(rivals[0])}) if rivals else cell


def _is_of_another_kind(cell: Cell, sign: str | None) -> bool:
    """A name that is a date, or a measure that is a time, half a range or the word on a button."""
    if cell.column and not is_timed(cell.column):
        return False
    if not (sign or drug_in(cell.label)):
        due = next((form for end, form in _FIELDS.items() if re.search(rf"(?i)\b(?:{end})$", cell.label)), "")
        return not (re.search(due, cell.text) or _WHY_NONE.match(cell.text))
    is_moment = DATE.fullmatch(cell.text) or re.fullmatch(r"\d\d:[0-5]\d", cell.text)
    is_broken = re.fullmatch(r"[(\[][^)\]]*|[^(\[]*[)\]]", cell.text)
    is_worded = (sign == "bp" or sign in RANGES) and re.fullmatch(r"[A-Z][a-z]\D*", cell.text)
    return bool(is_moment or is_broken or (is_worded and not _WHY_NONE.match(cell.text)))


def _in_print(cell: Cell, sign: str) -> str | None:
    """A table checks its own readings. A lone one is checked here, if a unit shows that it is a reading."""
    if _STRAY_LETTERS.fullmatch(cell.text):
        return NO_NUMBER
    is_lone = sign in POSSIBLE and cell.unit and not cell.column and len(cell.label) > 1
    is_whole = re.fullmatch(r"[1-9]\d*", cell.text)
    return IMPOSSIBLE if is_lone and is_whole and not _is_within(cell.text, sign, RANGES) else None


def _vital(cell: Cell, sign: str, words: Run, rivals: list[str]) -> Cell:
    """The first reading that a patient can have. A word such as "refused" is no reading, and stands."""
    if not rivals and re.search(r"[a-z]{3}", cell.text):
        return cell
    readings = list(dict.fromkeys(in_form(text, sign) for text in (cell.text, *rivals)))
    possible = [text for text in readings if _is_within(text, sign, RANGES)]
    possible.sort(key=lambda text: not _is_within(text, sign, _USUAL))
    has_letters = any(split_value(word.text)[1].lower() in ("l", "g", "s", "y") for word in words)
    text = (possible or readings)[0]
    doubt = cell.doubt if cell.doubt == UNSURE or text == cell.text else None
    if has_letters or not any(re.fullmatch(r"[\d./]+", text) for text in readings):
        doubt = NO_NUMBER
    elif not possible:
        doubt = IMPOSSIBLE
    elif len(readings) > 1 and (possible != readings[:1] or NOTHING in readings):
        doubt = _another(next(other for other in readings if other != text))
    elif not _is_within(text, sign, _USUAL):
        doubt = UNUSUAL
    return cell.model_copy(update={"text": text, "doubt": doubt})


def with_slash(text: str) -> str:
    """A pressure whose slash was taken for a 1. Any other text is as it was."""
    halves = re.fullmatch(r"([12]\d\d|[4-9]\d)1(1\d\d|[2-9]\d)", text.replace("/", "1"))
    return "/".join(halves.groups()) if halves and not _is_within(text, "bp", RANGES) else text


def _another(text: str) -> str:
    return f"Another reader sees {text}."


def in_form(text: str, sign: str) -> str:
    """A pressure has one slash, and any other sign none: a stroke elsewhere is a 1."""
    if not re.fullmatch(r"[\d./ ]+", text):
        return text
    text = text.replace(" ", "")
    if sign == "bp":
        return with_slash(text)
    text = text.replace("/", "1")
    return re.sub(r"^(3[4-9]|4[0-2])(\d)$", r"\1.\2", text) if sign == "temp" else text  # a faint point


def _is_within(text: str, sign: str, ranges: Mapping[str, tuple[float, float]]) -> bool:
    if sign == "bp":
        upper, _, lower = text.partition("/")
        are_within = _is_within(upper, "sbp", ranges) and _is_within(lower, "dbp", ranges)
        return are_within and int(upper) > int(lower) > 9
    form = r"\d+(?:\.\d+)?" if sign in ("temp", "weight", "height") else r"0|[1-9]\d*"
    return bool(re.fullmatch(form, text)) and can_be(float(text), sign, ranges)


def can_be(value: float, sign: str, ranges: Mapping[str, tuple[float, float]] = RANGES) -> bool:
    low, high = ranges[sign]
    converted = {"temp": (value - 32) / 1.8, "height": 100 * value}.get(sign, value)
    return low <= value <= high or low <= converted <= high

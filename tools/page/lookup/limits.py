"""A test's reference range, or one end of it, however it is asked for."""

import re
from decimal import Decimal
from typing import NamedTuple

from tools.maths.numbers import read_number
from tools.page.content import Cell, Page
from tools.page.lookup.labels import FULL_STOP, sentences_on
from tools.page.text.ranges import RANGE, bounds_in, role_of
from tools.page.text.signs import sign_of, signs_in

_CUE = r"ranges?|intervals?|limits?|bound(?:ary|s)?|ref(?:erence)?|normal|cut[- ]?off|uln|lln|targets?|goals?"
_UPPER = r"upper|top|high(?:est|er)?|max(?:imum)?|uln"
_LOWER = r"lower|bottom|low(?:est)?|min(?:imum)?|lln"
_FILLER = r"the|a|of|for|at|on|in|is|what|its|and|end|values?|levels?|lab|printed|expected|(?<=['’])s"
_AIM = r"(?i)\b(?:targets?|goals?|aim(?:ing)?|keep|maintain|range|limits?)\b"
_ALARM = r"(?i)\b(?:call|escalate|inform|notify|page|bleep|contact|alert|review|tell)\b.*\bif\b"
_SEX = re.compile(r"(?i)(?<![a-z])(?:(f|females?|wom[ae]n)|m|males?|m[ae]n)\b")
SEVERAL_RANGES = "Several ranges are printed, and the page does not say which applies."


class LimitAsked(NamedTuple):
    test: str
    end: str  # "range", "upper limit" or "lower limit"


def limit_asked(text: str) -> LimitAsked | None:
    def has(words: str) -> bool:
        return bool(re.search(rf"(?i)\b(?:{words})\b(?![- ](?:density|sensitivity))", text))

    if not has(_CUE):
        return None
    test = re.sub(r"(?i)(?<!vitamin )\b(?:" + "|".join((_CUE, _FILLER)) + r")\b\.?", " ", text)
    test = re.sub(rf"(?i)\b(?:{_UPPER}|{_LOWER})\b(?![- ](?:density|sensitivity))", " ", test)
    test = " ".join(test.split()).strip(" ,:?'’\"@-")
    end = "range" if has(_UPPER) == has(_LOWER) else "upper limit" if has(_UPPER) else "lower limit"
    return LimitAsked(test.replace("( )", "").strip(), end) if test else None


def limit_among(cells: list[Cell], end: str, page: Page) -> Cell | None:
    """Of one test's cells, the range or that end of it. A range without such an end is given whole."""
    roles = {role_of(cell.column): cell for cell in reversed(cells) if cell.text or not cell.legible}
    low, high, whole = roles.get("low"), roles.get("high"), roles.get("range")
    if whole is None:
        if own := {"upper limit": high, "lower limit": low}.get(end):
            return own
        return low.joined("-", high, column="Range") if low and high else low or high
    if own_range := _for_the_sex(whole.text, page):
        whole = whole.model_copy(update={"text": own_range, "unit": whole.unit or cells[0].unit})
    bounds = bounds_in(whole.text)
    if end == "range" or not bounds:
        return whole
    if len(bounds) > 1:
        return whole.model_copy(update={"doubt": whole.doubt or SEVERAL_RANGES})
    limit = bounds[0][end == "upper limit"]
    return whole.model_copy(update={"column": end, "text": limit}) if limit else whole


def _for_the_sex(text: str, page: Page) -> str:
    """Of a range for each sex, named before it or after, the patient's."""
    sexes, ranges = list(_SEX.finditer(text)), [found[0] for found in RANGE.finditer(text)]
    are_female, patient = [bool(sex[1]) for sex in sexes], female_on(page)
    is_told = patient and len(ranges) == 2 and sorted(are_female) == [False, True]
    return ranges[are_female.index(patient[0])] if patient and is_told else ""


def female_on(page: Page) -> tuple[bool, Cell] | None:
    for cell in (c for c in page.cells if not c.column and re.search(r"(?i)\b(?:sex|gender|age)\b", c.label)):
        if said := _SEX.search(f"{cell.text} {cell.unit}"):
            return bool(said[1]), cell
    return None


def target_of(page: Page, label: str) -> Cell | None:
    """What a field or a note sets for a sign: "Target MAP: > 65", "keep sats 92-96", "call if HR > 110"."""
    signs = ("bp", "sbp") if sign_of(label) in ("bp", "sbp") else (sign_of(label),)
    fields = [
        (f"{cell.label} {sentence} {cell.unit}", cell.box, cell.doubt)
        for cell in page.cells
        for sentence in (() if cell.column else FULL_STOP.split(cell.text))
    ]
    is_titled = {m.sign for line in page.lines[:2] for m in signs_in(line.text)} == {signs[0]}
    for text, box, doubt in [*fields, *((line.text, line.box, None) for line in sentences_on(page))]:
        is_alarm = re.search(_ALARM, text)
        if not is_alarm and not re.search(_AIM, text):
            continue
        mentions = signs_in(text)
        ends = [mention.start for mention in mentions[1:]] + [len(text)]
        parts = [text[m.end : end] for m, end in zip(mentions, ends, strict=False) if m.sign in signs]
        parts = parts or re.split(rf"(?i)(?<!\w){re.escape(label)}(?!\w)", text)[1:2]
        if is_titled and not parts:  # a chart of one sign need not name it again
            parts = re.findall(r"(?i)^target(?: range)? (\W*\d.*)", text)
        for part in parts:
            found = RANGE.search(part) or re.search(r"(?<![\w.])\d+(?:\.\d+)?(?![\d:])", part)
            if found and (limit := _allowed(part) if is_alarm else found[0]):
                unit = "".join(re.findall(r"^ ?(%|°[CF]|mmHg|kPa|bpm|m[\w/]+)", part[found.end() :]))
                return Cell(label=label, column="Target", text=limit, unit=unit, box=box, doubt=doubt)
    return None


def ends_of(text: str) -> tuple[Decimal | None, Decimal | None] | None:
    """The two ends of the one range in a text."""
    if len(bounds := bounds_in(text)) != 1:
        return None
    low, high = (read_number(n.lstrip("-+−")) * (-1 if n[0] in "-−" else 1) if n else None for n in bounds[0])
    return low, high


def _allowed(alarm: str) -> str:
    """To call if it is above 110 is to want it at or below 110."""
    bounds = [(low, high) for low, high in bounds_in(alarm) if not (low and high)]
    most, least = (next((ends[side] for ends in bounds if ends[side]), "") for side in (0, 1))
    return f"{least}-{most}" if least and most else f"≥ {least}" if least else f"≤ {most}" * bool(most)

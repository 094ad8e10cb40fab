"""A test's reference range, or one end of it, however it is asked for."""

import re
from typing import Literal, NamedTuple

from tools.page.box import Box
from tools.page.content import Cell
from tools.page.text.ranges import bounds_in, role_of

_CUE = r"ranges?|intervals?|limits?|bound(?:ary|s)?|ref(?:erence)?|normal|cut[- ]?off|uln|lln"
_UPPER = r"upper|top|high(?:est|er)?|max(?:imum)?|uln"
_LOWER = r"lower|bottom|low(?:est)?|min(?:imum)?|lln"
_FILLER = r"the|a|of|for|at|on|in|is|what|its|and|end|values?|levels?|lab|printed|expected|(?<=['’])s"
SEVERAL_RANGES = "Several ranges are printed, and the page does not say which applies."


class LimitAsked(NamedTuple):
    test: str
    end: Literal["range", "upper limit", "lower limit"]


def limit_asked(text: str) -> LimitAsked | None:
    def has(words: str) -> bool:
        return bool(re.search(rf"(?i)\b(?:{words})\b(?![- ](?:density|sensitivity))", text))

    if not has(_CUE):
        return None
    test = re.sub(r"(?i)(?<!vitamin )\b(?:" + "|".join((_CUE, _FILLER)) + r")\b\.?", " ", text)
    test = re.sub(rf"(?i)\b(?:{_UPPER}|{_LOWER})\b(?![- ](?:density|sensitivity))", " ", test)
    test = " ".join(test.split()).strip(" ,:?'’\"@-")
    end: Literal["range", "upper limit", "lower limit"] = "range"
    if has(_UPPER) != has(_LOWER):
        end = "upper limit" if has(_UPPER) else "lower limit"
    return LimitAsked(test.replace("( )", "").strip(), end) if test else None


def limit_among(cells: list[Cell], end: str) -> Cell | None:
    """Of one test's cells, the range or that end of it. A range without such an end is given whole."""
    roles = {role_of(cell.column): cell for cell in reversed(cells) if cell.text or not cell.legible}
    low, high, whole = roles.get("low"), roles.get("high"), roles.get("range")
    if whole is None:
        if own := {"upper limit": high, "lower limit": low}.get(end):
            return own
        return _joined(low, high) if low and high else low or high
    bounds = bounds_in(whole.text)
    if end == "range" or not bounds:
        return whole
    if len(bounds) > 1:
        return whole.model_copy(update={"doubt": whole.doubt or SEVERAL_RANGES})
    limit = bounds[0][end == "upper limit"]
    return whole.model_copy(update={"column": end, "text": limit}) if limit else whole


def _joined(low: Cell, high: Cell) -> Cell:
    text, box = f"{low.text}-{high.text}", Box.around([low.box, high.box])
    return low.model_copy(
        update={"column": "Range", "text": text, "box": box, "doubt": low.doubt or high.doubt}
    )

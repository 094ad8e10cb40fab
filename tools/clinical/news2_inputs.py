"""Reads each NEWS2 input as it is charted. A blank is missing: never zero, and never air."""

import re
from collections.abc import Mapping
from decimal import Decimal

from tools.clinical.news2_score import INPUTS, NAMES, Score, points_for
from tools.clinical.patient import says_pregnant, years_in
from tools.clinical.vitals import checked, checked_pressure
from tools.maths.numbers import NUMBER, read_number, rounded
from tools.maths.units import converted, plain, unit_named
from tools.tool import ToolError

_BLANK = r"[-—_?. ]*|n/?[ar]|null|unknown|missing|blank|not \w+|unrecorded"
_ROOM_AIR = r"\(?(?:(?:on )?(?:room )?air|r/?a|(?:21(?:\.0+)?|0?\.210?) ?%?)\)?"
_AIR = rf"no|false|none|nil|off|a|0(?:\.0)? ?(?:l.*)?|{_ROOM_AIR}(?:[ ,/]*{_ROOM_AIR})?"
_ON_OXYGEN = (
    r"yes|y|true|on|1|(?:on |supplemental )?(?:o2|oxygen)|(?:on )?[\d.,]+ ?(?:l|%).*|[\d.,]+"
    r"|(?:.* )?(?:nc|np|nrb|hfn[co]|cpap|niv|bipap|vent\w*"
    r"|(?:face ?)?mask|nasal|cannulae?|[nvh] ?\d* ?[l%]?|[srtf]m|cp|oth)(?: ?\d.*| .*)?"
)
_NOT_ALERT = r"[cvpu]|(?:new(?:ly)? )?confus(?:ed|ion)|(?:responds to )?(?:voice|verbal|pain)|unresponsive"
_USUAL_UNIT = r"%|mm ?hg|bpm|(?:beats|breaths|br?)? ?(?:/|per) ?min(?:ute)?|rpm|"


def score_of(values: Mapping[str, str], *, lenient: bool = False) -> Score:
    """The score for values as written, by sign. If `lenient`, one that is unusable is noted and missing."""
    values = {sign: plain(text).lower() for sign, text in values.items()}
    values = {sign: text for sign, text in values.items() if not re.fullmatch(_BLANK, text)}
    if reason := _not_applicable(values):
        return Score({}, not_applicable=reason)
    if (scale := values.get("scale", "1")) not in ("1", "2"):
        raise ToolError("The SpO2 scale is 1 or 2.")
    if "bp" in values:
        values.setdefault("sbp", values["bp"])
    readings: dict[str, Decimal] = {}
    notes = ["SpO2 scale 2"] if scale == "2" else []
    for sign in (sign for sign in INPUTS if sign in values):
        try:
            readings[sign] = _reading(sign, values[sign], notes)
        except ToolError:
            if not lenient:
                raise
            why = ": nasal cannula, or no?" if (sign, values[sign]) == ("oxygen", "n") else ""
            notes.append(f"{NAMES[sign]} '{values[sign][:20]}' not usable{why}")
    return Score(points_for(readings, int(scale)), tuple(notes))


def _not_applicable(values: Mapping[str, str]) -> str:
    if (years := years_in(values.get("age", ""))) is not None and years < 16:
        return "not for under-16s"
    return "not for use in pregnancy" if says_pregnant(values.get("pregnant", "")) else ""


def _reading(sign: str, text: str, notes: list[str]) -> Decimal:
    if sign == "oxygen":
        if text == "n":
            raise ToolError("N can mean nasal cannula, or no. Give oxygen=yes or oxygen=no.")
        return _yes_or_no(text, _ON_OXYGEN, _AIR, "oxygen is yes or no")
    if sign == "acvpu":
        return _yes_or_no(text, _NOT_ALERT, "a|alert", "acvpu is A, C, V, P or U")
    figure = re.fullmatch(rf"(-?)({NUMBER})(?: ?/ ?({NUMBER})(?: ?\(\d+\))?)? ?(\D*)", text)
    if not figure or (figure[3] and sign != "sbp") or len(text) > 40:
        raise ToolError(f"I cannot read {sign}={text[:30]}. Give one number.")
    number, unit = read_number(figure[2]) * (-1 if figure[1] else 1), figure[4]
    if sign == "temp":
        return _celsius(number, unit, notes)
    if not re.fullmatch(_USUAL_UNIT, unit):
        raise ToolError(f"I cannot read {sign}={text[:30]}. Give the number alone.")
    if figure[3]:
        checked_pressure(number, read_number(figure[3]))
    return rounded(checked(sign, number), 0)


def _yes_or_no(text: str, yes: str, no: str, form: str) -> Decimal:
    if re.fullmatch(no, text):
        return Decimal(0)
    if re.fullmatch(yes, text) and not re.match(r"(?:no|off|without) ", text):
        return Decimal(1)
    raise ToolError(f"I cannot read '{text[:30]}': {form}.")


def _celsius(number: Decimal, written_unit: str, notes: list[str]) -> Decimal:
    """The table's bands leave gaps, so a temperature is converted, then rounded to one decimal."""
    unit = unit_named(written_unit)
    if unit == "°F":
        celsius = checked("temp", rounded(converted(number, unit, "°C"), 1))
        notes.append(f"{number:f} °F = {celsius} °C")
        return celsius
    if unit != "°C" and (written_unit not in ("", "°") or 80 < number < 115):
        raise ToolError(f"Give the temperature in °C, or with its unit, like temp={number:f} °F.")
    return checked("temp", rounded(number, 1))

"""bmi: body mass index and its WHO adult class, in exact decimals."""

import re
from itertools import permutations

from tools.clinical.asked import from_labels
from tools.clinical.measures import built_in
from tools.clinical.patient import age_on, years_in
from tools.maths.units import UNIT, UNITS, Quantity, converted, quantities_in, tidy
from tools.tool import Context, Result, Tool, ToolError

_FORM = "Write like bmi[70 kg, 165 cm]."
_AGE = re.compile(r"(?i),? ?\bage ?[=:]? ?[\d.]+ ?[a-z]*|,? ?[\d.]+ ?(?:years?|yrs?|y/?o)(?: old)?\b")
_KEY = re.compile(r"(?<![a-z])(?:(?P<mass>weight|mass|wt|w(?= ?[=:]))|height|ht|h(?= ?[=:]))(?![a-z])", re.I)
_UNIT_IN_KEY = re.compile(
    rf"(?<![a-z])(?P<unit>{UNIT})\)? ?[=:] ?(?P<number>[\d.]+(?:,\d\d?\b)?)(?![\d. ]*[a-z])", re.I
)


def bmi(argument: str, context: Context) -> Result:
    if charted := from_labels("BMI", argument, context, bmi):
        return charted
    age = _AGE.search(tidy(argument))
    weight, height, assumed = _weight_and_height(_AGE.sub("", tidy(argument)))
    kilograms = converted(weight.number, weight.unit, "kg")
    metres = converted(height.number, height.unit, "m")
    if not 2 <= kilograms <= 650:
        raise ToolError(f"A weight of {weight.text} is not possible. Check the value and its unit.")
    if not 0.45 <= metres <= 2.75:
        raise ToolError(f"A height of {height.text} is not possible. Check the value and its unit.")
    index = kilograms / metres**2
    if not 6 <= index <= 250:
        raise ToolError(f"{weight.text} at {height.text} is not possible. Check the values and their units.")
    [measure] = [measure for measure in built_in() if measure.title == "BMI"]
    on_page = age_on(context.read_page(), context.today) if context.image and not age else None
    years = years_in(age[0]) if age else on_page[0] if on_page else None
    shown, name = measure.shown(index), measure.class_at(index, years)
    finding = f"{shown} ({name})"
    note = f", assuming {weight.text} and {height.text}" if assumed else ""
    return Result(f"BMI = {finding}{note}", value=float(index), answers=[finding, str(shown), name])


def _weight_and_height(text: str) -> tuple[Quantity, Quantity, bool]:
    """Both with a unit, and whether one had to be assumed."""
    text = _UNIT_IN_KEY.sub(_unit_after_number, text)
    found = quantities_in(text)
    if len(found) != 2:
        raise ToolError(f"bmi needs one weight and one height. {_FORM}")
    keys = [
        _KEY.search(text, start, item.start) for start, item in zip((0, found[0].end), found, strict=True)
    ]
    kinds = [key and ("mass" if key["mass"] else "length") for key in keys]
    metric = all(item.unit in ("", "kg", "cm", "m") for item in found)
    unknown_unit = any(
        not item.unit and re.match(r" ?[^\W\d]+\b(?! ?[=:\d])", text[item.end :]) for item in found
    )
    readings = []
    for first, second in permutations((0, 1)):
        if kinds[first] != "length" and kinds[second] != "mass":
            weight = _as_kind(found[first], "mass", may_assume=metric and not unknown_unit)
            height = _as_kind(found[second], "length", may_assume=metric and not unknown_unit)
            if weight and height:
                readings.append((weight, height, not all(item.unit for item in found)))
    if len(readings) != 1:
        raise ToolError(f"bmi needs a weight and a height, each with its unit. {_FORM}")
    return readings[0]


def _unit_after_number(match: re.Match[str]) -> str:
    """weight_kg=92 is weight 92 kg; h=178 names the height, not hours."""
    return match[0] if match["unit"].lower() == "h" else f"={match['number']} {match['unit']}"


def _as_kind(quantity: Quantity, kind: str, *, may_assume: bool) -> Quantity | None:
    if quantity.unit:
        return quantity if UNITS[quantity.unit].kind == kind else None
    adult_ranges = {"kg": (25, 300)} if kind == "mass" else {"cm": (120, 230), "m": (1.2, 2.3)}
    for unit, (lowest, highest) in adult_ranges.items():
        if may_assume and lowest <= quantity.number <= highest:
            return quantity._replace(unit=unit, text=f"{quantity.text} {unit}")
    return None


TOOL = Tool(
    name="bmi",
    parameters=("weight", "height"),
    doc="Gives the body mass index and its class, of a weight and a height with units; bmi[] reads the page.",
    run=bmi,
    source="calculated",
)

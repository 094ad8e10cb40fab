"""convert: a quantity from one unit to another."""

import re
from decimal import Decimal

from tools.maths import units
from tools.maths.numbers import rounded, written
from tools.maths.units import UNIT, UNITS, Quantity, converted, unit_named
from tools.tool import Context, Result, Tool, ToolError

_FORM = "Write like convert[37.2 °C to °F]."
_UNIT = re.compile(rf"(?<![^\W\d_]|['\"/]){UNIT}(?!/)", re.IGNORECASE)
_ALSO_WORDS = ("second", "foot", "min", "sec", "day", "hour", "minute", "week", "year")
_CLEAR_SYMBOLS = ("kg", "lb", "cm", "mm", "km", "ml", "mg", "oz", "ft", "°c", "°f")
_MAY_BE_NEGATIVE = ("pressure", "volume", "time")  # suction, a fluid balance, an interval
_FILLER = r"\b(?:to|in|into|as|from|and|of|convert|blood|plasma|serum|glucose|sugar|bgl?|cbg|value|unit)\b"


def convert(argument: str, context: Context) -> Result:
    text = re.sub(r"->|=>|→", " to ", units.tidy(argument))
    text = re.sub(r"\b(?:from|to)?_?(?:unit|value|quantity)? ?=", " ", text)
    # A blood pressure is two quantities with one unit.
    pressure = re.match(r"(\d+(?:\.\d+)?) ?/ ?(?=[\d.]+ ?(?:mm ?hg|kpa))", text, re.IGNORECASE)
    text = text[pressure.end() :] if pressure else text
    found = units.quantities_in(text)
    if len(found) != 1 or not found[0].unit:
        raise ToolError(f"convert needs one number with its unit. {_FORM}")
    quantity = found[0]
    wanted = _wanted_units(quantity, text[quantity.end :])
    kind = UNITS[quantity.unit].kind
    if kind == "glucose" and re.search(r"[a-z]", re.sub(_FILLER, "", _UNIT.sub("", text.lower()))):
        raise ToolError("mmol/L and mg/dL convert for glucose only. Write convert[5.5 mmol/L to mg/dL].")
    absolute = converted(quantity.number, quantity.unit, "K") if kind == "temperature" else quantity.number
    if absolute < 0 and kind not in _MAY_BE_NEGATIVE:
        raise ToolError(f"{quantity.text} is not possible. Check the value.")

    number = converted(quantity.number, quantity.unit, wanted[0])
    given, answer = quantity.text, _in_parts(number, wanted)
    if pressure:
        systolic = converted(Decimal(pressure[1]), quantity.unit, wanted[0])
        given, answer = f"{pressure[1]}/{given}", f"{_figure(systolic, wanted[0])}/{answer}"
    note = " (glucose)" if kind == "glucose" else ""
    return Result(f"{given} = {answer}{note}", value=None if pressure else float(number), answers=[answer])


def targets(unit: str) -> list[str]:
    """The units that `unit`, in any spelling, converts to; the usual ones first."""
    symbol = unit_named(units.plain(unit))
    kind = UNITS[symbol].kind if symbol else None
    return [other.symbol for other in UNITS.values() if other.kind == kind and other.symbol != symbol]


def units_in(text: str) -> list[str]:
    """The units named in prose, in order. One that is also a word counts only where a unit would stand."""
    text = units.plain(text)
    symbols = []
    for match in _UNIT.finditer(text):
        spelling, before, after = match[0].lower(), text[: match.start()].lower(), text[match.end() :]
        after_number = bool(re.search(r"\d ?$", before[-2:]))
        if spelling == "in":
            counts = bool(re.match(r"$|[?.,)]| (?:to|in|into)\b", after)) and (
                after_number or before.endswith(("to ", "in "))
            )
        elif spelling in ("'", '"'):
            counts = bool(re.search(r"\d' ?\d", text[max(0, match.start() - 5) : match.end() + 2]))
        elif spelling in ("hr", "st", "d", "s"):  # heart rate; 1st
            counts = after_number and before.endswith(" ") and match[0].islower()
        elif spelling in _ALSO_WORDS or (len(spelling) < 3 and spelling not in _CLEAR_SYMBOLS):
            counts = after_number or bool(re.search(r"\b(?:in|to|into|as) $", before[-6:]))
        else:
            counts = True
        if counts:
            symbols.append(unit_named(match[0]))
    return list(dict.fromkeys(symbols))


def _wanted_units(quantity: Quantity, rest: str) -> list[str]:
    """One unit, or two for an answer such as 5 ft 10 in."""
    if re.match(r" ?/|\^?\d", rest):
        raise ToolError(f"convert does not take rates, areas or cubes. {_FORM}")
    rest = re.sub(r"^[ ,.]*in (?=\S)", "", rest, flags=re.IGNORECASE)
    wanted = [unit_named(match[0]) for match in _UNIT.finditer(rest)]
    possible = targets(quantity.unit)
    converts = wanted and wanted[0] in (*possible, quantity.unit)
    if converts and wanted[1:] in ([], [units.SMALLER_PART.get(wanted[0])]):
        return wanted
    raise ToolError(f"{quantity.unit} converts to one of: {', '.join(possible)}. {_FORM}")


def _in_parts(number: Decimal, wanted: list[str]) -> str:
    if len(wanted) == 1 or number < 0:
        return f"{_figure(number, wanted[0])} {wanted[0]}"
    large, small = wanted
    total, size = rounded(converted(number, large, small), 1), converted(Decimal(1), large, small)
    whole = int(total / size)
    return f"{whole} {large} {written(total - whole * size)} {small}"


def _figure(number: Decimal, unit: str) -> str:
    if UNITS[unit].kind == "temperature":
        return f"{rounded(number, 1) + 0:f}"
    if unit in ("mmol/L", "mg/dL"):
        return written(number, digits=2, places=1)
    exact = number == rounded(number, 3)
    return written(number, places=3) if exact else written(number, digits=3, places=1)


TOOL = Tool(
    name="convert",
    parameters=("quantity", "to"),
    doc="Converts a quantity to another unit: convert[N UNIT to UNIT].",
    run=convert,
    source="calculated",
)

"""The calls to clinical tools and conversions whose inputs have been seen."""

import re

from agent.run import Step
from tools.convert import targets, units_in
from tools.page.text.signs import inputs_of, sign_of

_QUANTITY = re.compile(
    r"\d\d? ?(?:ft|feet|foot|st|stone) \d\d? ?(?:in(?:ches)?|lbs?)\b"
    r"|\d+(?:[.,]\d+)* ?°? ?[A-Za-z]+(?:/[A-Za-z]+)?"
)
_PRESSURE = re.compile(r"(?<![\d/])\d{2,3}/\d{2,3}(?![\d/])")


def formulas(question: str, given: str, steps: list[Step]) -> list[str]:
    """`given` is text whose quantities count as seen: the question, when there is no page to read."""
    readings = [(_sign_by_unit(text), text) for text in _QUANTITY.findall(given) if units_in(text)]
    readings += [
        (sign_of(step.cells[0].label, step.cells[0].text), step.answers[0])
        for step in steps
        if step.tool == "crop" and len(step.cells) == 1 and step.cells[0].text and step.answers
    ]
    readings += [
        (sign_of(step.argument.partition(" at ")[0]), step.answers[0])
        for step in steps
        if step.tool == "crop" and step.edited == "observation" and step.answers
    ]
    by_sign = dict(readings)
    pressures = _PRESSURE.findall(" ".join([given, *(text for _, text in readings)]))
    if "sbp" in by_sign and "dbp" in by_sign:
        pressures.append(f"{_bare(by_sign['sbp'])}/{_bare(by_sign['dbp'])}")

    calls = []
    if "weight" in by_sign and "height" in by_sign:
        calls.append(f"bmi[{by_sign['weight']}, {by_sign['height']}]")
    if "hr" in by_sign and (systolic := by_sign.get("sbp") or next(iter(pressures), None)):
        calls.append(f"shock_index[{_bare(by_sign['hr'])}, {_bare(systolic)}]")
    elif "bp" in inputs_of(question):
        calls += [f"map[{pressure}]" for pressure in pressures]
    if not calls:
        wanted = units_in(question)
        for _, text in readings:
            for unit in units_in(text)[:1]:
                calls += [
                    f"convert[{text} to {to}]"
                    for to in targets(unit)
                    if to in wanted and to not in units_in(text)
                ]
    return list(dict.fromkeys(calls))


def _sign_by_unit(quantity: str) -> str | None:
    unit = units_in(quantity)[0]
    kin = {unit, *targets(unit)}
    return "weight" if "kg" in kin else "height" if "cm" in kin else None


def _bare(reading: str) -> str:
    return re.split(r"[ /]", reading)[0]

"""shock_index: heart rate divided by systolic pressure."""

import re

from tools.clinical.asked import from_labels
from tools.clinical.vitals import checked, checked_pressure, figures, named_values
from tools.maths.numbers import rounded
from tools.maths.units import tidy
from tools.tool import Context, Result, Tool, ToolError

_PRESSURE = re.compile(r"[\d.]+ ?(?:/|over) ?[\d.]+|[\d.]+(?= ?mm ?hg)", re.IGNORECASE)


def shock_index(argument: str, context: Context) -> Result:
    if charted := from_labels("Shock index", argument, context, shock_index):
        return charted
    named, unnamed = named_values(tidy(argument))
    pulse_text, pressure_text = named.get("hr", ""), named.get("sbp", named.get("bp", ""))
    if pressure_text:
        pulse, pressure = figures(f"{unnamed} {pulse_text}"), figures(pressure_text)
    elif written := _PRESSURE.search(text := f"{unnamed} {pulse_text}"):
        pulse, pressure = figures(text.replace(written[0], " ", 1)), figures(written[0])
    else:
        numbers = figures(f"{pulse_text} {unnamed}")
        pulse, pressure = numbers[:1], numbers[1:]
    if len(pulse) != 1 or len(pressure) not in (1, 2):
        raise ToolError(
            "shock_index needs a heart rate and a blood pressure. Write like shock_index[80, 120/70]."
        )
    systolic = checked_pressure(*pressure)[0] if len(pressure) == 2 else checked("sbp", pressure[0])
    index = checked("hr", pulse[0]) / systolic
    answer = str(rounded(index, 2))
    return Result(f"Shock index = {answer}", value=float(index), answers=[answer])


TOOL = Tool(
    name="shock_index",
    parameters=("hr", "sbp"),
    doc="Gives the shock index of a pulse and a pressure that the question gives, or at a time on the page.",
    run=shock_index,
    source="calculated",
)

"""map: mean arterial pressure, estimated as (systolic + 2 × diastolic) / 3."""

from tools.clinical.asked import from_labels
from tools.clinical.vitals import checked_pressure, figures, named_values
from tools.maths.numbers import rounded
from tools.maths.units import tidy
from tools.tool import Context, Result, Tool, ToolError


def mean_arterial_pressure(argument: str, context: Context) -> Result:
    if charted := from_labels("MAP", argument, context, mean_arterial_pressure):
        return charted
    named, unnamed = named_values(tidy(argument))
    numbers = figures(" ".join([unnamed, *(named.get(sign, "") for sign in ("bp", "sbp", "dbp"))]))
    if len(numbers) != 2:
        raise ToolError("map needs one blood pressure. Write like map[120/70].")
    systolic, diastolic = checked_pressure(*numbers)
    mean = (systolic + 2 * diastolic) / 3
    answer = f"{rounded(mean, 1)} mmHg"
    return Result(f"MAP = {answer}", value=float(mean), answers=[answer])


TOOL = Tool(
    name="map",
    parameters=("systolic", "diastolic"),
    doc="Gives the mean arterial pressure of a pressure that the question gives, or at a time on the page.",
    run=mean_arterial_pressure,
    source="calculated",
)

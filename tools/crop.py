"""crop: what is written at a place on the page. No part of a request is passed over."""

import re
from dataclasses import replace

from tools.calc import calc, joined, result_of, summarised
from tools.maths.compound_units import WRITTEN_UNIT
from tools.maths.operands import Operands
from tools.maths.readings import Reading
from tools.maths.sums import CALL
from tools.page.content import Page, columns_of
from tools.page.lookup.cropping import read_off, stretch_of
from tools.page.lookup.find import label_spelt
from tools.page.lookup.limits import limit_asked
from tools.page.lookup.series import request_in, row_saying, series_named
from tools.page.text.signs import signs_in
from tools.page.text.times import times_in
from tools.tool import Context, Result, Tool, ToolError

_A_SUM = re.compile(rf"(?i)\b{CALL}| [-+*/<>] | (?:to|in) (?:{WRITTEN_UNIT})$| when ")


def crop(argument: str, context: Context) -> Result:
    if not argument:
        raise ToolError("Say what to crop: a label such as crop[Weight], or a region such as crop[top left].")
    page, operands = context.read_page(), Operands(context)
    request = request_in(argument, page)
    if measure := operands.measure_for(request.label):
        title, value, _ = operands.derived(measure, request)
        result = result_of(replace(value, time="") if isinstance(value, Reading) else value, operands)
        at = f" at {value.time}" if isinstance(value, Reading) and value.time else ""
        return replace(result, text=f"{title}{at} = {result.text}", working=operands.working)
    if words := row_saying(page, request.label):  # "PSV" stands for the row of modes
        argument = " ".join(argument.split()).replace(request.label, words, 1)
        request = request._replace(label=words)
    if request.column and request.column not in argument:
        argument = f"{request.label} at {request.column}"
    if formula := as_a_sum(argument, context):
        return calc(formula, context)
    if request.window and (series := series_named(page, request, argument)):
        return stretch_of(series, context)
    if several := _several_in(argument, page):
        return joined([TOOL(one, context) for one in several])
    result = read_off(argument, context)
    if request.window and result.ok and not any(cell.column for cell in result.cells):
        return replace(
            result, caveat=result.caveat or f"The page does not say that it is {request.window.text}."
        )
    return result


def as_a_sum(argument: str, context: Context) -> str:
    """The sum that a request really is, such as "highest HR" or "weight in lb". Empty if it is none."""
    page = context.read_page()
    label = request_in(argument, page).label
    if label_spelt(page, label) or label_spelt(page, argument) or limit_asked(label):
        return ""
    if summary := summarised(argument.removeprefix("the "), context):
        return summary
    is_in_a_heading = any(name in argument and _A_SUM.search(name) for name in columns_of(page.cells))
    return argument if _A_SUM.search(argument) and not is_in_a_heading else ""


def _several_in(argument: str, page: Page) -> list[str]:
    """ "HR and BP at 10:00" and "HR at 10:00 and 12:00" are two requests each."""
    label, column, _ = request_in(argument, page)
    labels = [label] if label_spelt(page, label) else re.split(r",? and |, | & ", label)
    if not any(label_spelt(page, one) for one in labels) and not all(map(signs_in, labels)):
        labels = [label]
    times = [column[found.start : found.end] for found in times_in(column)]
    columns = times if len(times) > 1 else [column]
    requests = [f"{one} at {time}" if time else one for one in labels for time in columns]
    return requests if 1 < len(requests) <= 12 else []


TOOL = Tool(
    name="crop",
    parameters=("region",),
    doc="Zooms in on the image and reads what is there: a label such as crop[Farrier], crop[Wind at 02:00], "
    "crop[Wind at last] or crop[River range]; a word of a note; or a region such as crop[top left]. "
    "A measure that is not printed, such as BMI or NEWS2, is worked out.",
    run=crop,
    source="crop",
    needs="image",
)

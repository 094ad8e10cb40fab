"""calc: sums on numbers with units, on the page's labels and measures, and on times."""

import re
from dataclasses import replace

from tools.maths.charted import column_named
from tools.maths.clock import clock_sum
from tools.maths.notation import tidied
from tools.maths.operands import Operands
from tools.maths.readings import Reading, Value, as_row, cells_of
from tools.maths.row_functions import some
from tools.maths.sums import Sum
from tools.page.lookup.choosing import counted
from tools.page.lookup.find import cells_at, label_spelt, look_up
from tools.page.lookup.limits import limit_asked
from tools.page.lookup.series import request_in, series_named
from tools.page.text.signs import signs_in
from tools.page.text.times import is_date
from tools.page.text.totals import items_on
from tools.page.together import is_one_patient
from tools.tool import Context, Result, Tool, ToolError

_LONGEST = 400  # characters; with fixed precision, this bounds the work
_SUMMARIES = {"highest": "max", "peak": "max", "maximum": "max", "lowest": "min", "minimum": "min"}
_SUMMARIES |= {"average": "mean", "total": "sum"} | {name: name for name in ("max", "min", "mean", "median")}
_IN_WORDS = re.compile(  # after a number or a stroke, min is minutes
    rf"(?i)(?<![\w(/])(?<!\d )(?:{'|'.join(_SUMMARIES)}) \w[^(),]*?(?= [-+*/<>]| to \D| in |[),]|$)"
)
_COUNT = re.compile(r"(?i)\bcount\(([a-z][\w ]*)\)")
_BETWEEN_SUMS = re.compile(r"(?:[,;] |,? and )(?![^(]*\))")


def calc(argument: str, context: Context) -> Result:
    """One sum, or several about the page, listed."""
    if len(argument) > _LONGEST:
        raise ToolError(f"That sum is too long. Split it into sums of under {_LONGEST} characters.")
    try:
        return _worked(argument, context)
    except ToolError:
        sums = _BETWEEN_SUMS.split(argument)
        results = [TOOL(one, replace(context, terse=False)) for one in sums] if 1 < len(sums) < 7 else []
        if not results or not all(result.ok and result.cells for result in results):
            raise
        return replace(joined(results), source="calculated")


def summarised(name: str, context: Context) -> str:
    """ "highest HR" as max(HR), unless the page has such a label or no such row."""
    page, (word, _, rest) = context.read_page(), name.partition(" ")
    label, rest = request_in(name, page).label, rest.removeprefix("of ")
    is_one_name = label_spelt(page, label) or [found[:2] for found in signs_in(label)] == [(0, len(label))]
    if word.lower() not in _SUMMARIES or is_one_name or limit_asked(label):
        return ""
    series = series_named(page, request := request_in(rest, page), rest)
    is_a_row = Operands(context).measure_for(request.label) or (series and not series.caveat)
    return f"{_SUMMARIES[word.lower()]}({rest})" if is_a_row else ""


def _as_a_call(name: re.Match[str], context: Context) -> str:
    """The "total in" of "running total in" is part of a label."""
    is_of_a_label = label_spelt(context.read_page(), re.split("[-+*/<>(,]", name.string[: name.end()])[-1])
    return name[0] if is_of_a_label else summarised(name[0], context) or name[0]


def _quantity_of(name: str, context: Context) -> str:
    """To count one of a bill's goods is to ask for its quantity, if that is printed."""
    page = context.read_page()
    cells = look_up(page, name) if items_on(page) and not column_named(page, name) else []
    is_one = len({cell.label for cell in cells}) == 1 and sum(not cell.column for cell in cells) == 1
    return f"{name} quantity" if is_one and (cells_at(cells, "qty") or counted(page, cells[0])) else ""


def joined(results: list[Result]) -> Result:
    return Result(
        "; ".join(result.text.rstrip(".") for result in results),
        ok=any(result.ok for result in results),
        regions=[box for result in results for box in result.regions],
        cells=[cell for result in results for cell in result.cells],
        answers=list(dict.fromkeys(answer for result in results for answer in result.answers)),
        ambiguous=any(result.ambiguous for result in results),
        seen_by_model=any(result.seen_by_model for result in results),
        caveat=next((result.caveat for result in results if result.caveat), None),
    )


def _worked(argument: str, context: Context) -> Result:
    if timed := clock_sum(argument):
        return replace(timed, text=_equation(argument, timed.text, context), answers=[timed.text])
    shown = tidied(argument.replace("today[]", "today"))
    if context.image:
        shown = _IN_WORDS.sub(lambda name: _as_a_call(name, context), shown)
        shown = _COUNT.sub(lambda count: _quantity_of(count[1], context) or count[0], shown)
    # Numbers alone need no page, and whoever uses the page pays for its reading.
    operands = Operands(context if re.search(r"[^\W\d]|\d at ", shown) else replace(context, image=None))
    worked = Sum(shown, operands)
    result = result_of(worked.value(), operands, whole=worked.has_listed)
    if len({cell.page for cell in result.cells}) > 1 and not is_one_patient(s.page for s in context.sheets):
        raise ToolError("The pages are of different patients. Name one, like calc[mean(HR on page 1)].")
    return replace(
        result,
        text=_equation(shown, result.text, context),
        working=operands.working,
        names=operands.asked,
    )


def result_of(value: Value, operands: Operands, *, whole: bool = False) -> Result:
    """The finding, and then in brackets what it rests on or leaves out."""
    is_by_day = not whole and all(is_date(item.time) and not item.is_time for item in as_row(value))
    if isinstance(value, list) and value and is_by_day:
        value = value[-1]  # of a report's results on several days, the latest is meant
    # A taught model repeats every digit that it is given.
    finding = _in_words(value, digits=3 if operands.context.terse else 6)
    remarks = "; ".join(dict.fromkeys(operands.remarks))
    cells = list(cells_of(as_row(value)))
    is_number = isinstance(value, Reading) and value.holds is None and not (value.is_word or value.limits)
    return Result(
        finding + f" ({remarks})" * bool(remarks),
        value=float(value.number) + 0.0 if is_number and isinstance(value, Reading) else None,
        regions=[cell.box for cell in cells],
        cells=cells,
        answers=[finding],
        caveat=next(iter(operands.caveats), None),
        source="calculated",
    )


def _in_words(value: Value, digits: int) -> str:
    if isinstance(value, list):
        return ", ".join(_in_words(item, digits) for item in some(value))
    if value.holds is not None:
        return f"{'Yes' if value.holds else 'No'}: {value.reason}"
    if value.is_time:
        return (
            f"{value.time} ({value.amount(digits)})"
            if value.number or value.text or value.unit
            else value.time
        )
    return value.stated(digits)


def _equation(shown: str, result: str, context: Context) -> str:
    return f"= {result}" if context.terse else f"{shown} = {result}"


TOOL = Tool(
    name="calc",
    parameters=("expr",),
    doc="Works out a sum on the page's labels and on numbers with units, such as calc[mean(Wind)], "
    "calc[when(max(Wind))] or calc[sum(Rain) to inch]. It also has min, median, count, first, last, change, "
    "percent_change, any, all and hours. A label may be followed by at, after, before or since, and a time.",
    run=calc,
    source="calculated",
)

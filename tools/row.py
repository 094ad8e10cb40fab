"""row: sums up one label's readings, or a measure's, and gives them a name that calc can work on."""

import re
from dataclasses import replace

from tools.calc import result_of
from tools.crop import as_a_sum, crop
from tools.maths.charted import readings_of
from tools.maths.operands import Operands
from tools.maths.readings import Reading, Row, name_row
from tools.page.content import Cell
from tools.page.lookup.series import Series, request_in, row_saying, series_named
from tools.page.lookup.telling import (
    NOT_RECORDED,
    about,
    correction,
    cut,
    needs_a_look,
    regions_of,
    why_blank,
)
from tools.page.lookup.trend import trend_of
from tools.page.text.signs import sign_of
from tools.page.text.times import is_timed
from tools.tool import Context, Result, Tool, ToolError

_MOST_BLANKS = 3


def row(argument: str, context: Context) -> Result:
    if not argument:
        raise ToolError("Say which row, such as row[HR].")
    page, operands = context.read_page(), Operands(context)
    request = request_in(argument, page)
    request = request._replace(label=row_saying(page, request.label) or request.label)
    if request.column or as_a_sum(argument, context):
        return crop(argument, context)
    if measure := operands.measure_for(request.label):
        title, value, remarks = operands.derived(measure, request)
        if isinstance(value, Reading):
            return crop(argument, context)
        said = f" ({'; '.join(dict.fromkeys(remarks))})" * bool(remarks)
        listed = [f"{item.time} {item.amount()}" for item in value]
        text, answers = _summary(title, name_row(value, [], context.memory), value, listed, said, context)
        return replace(result_of(value, operands), text=text, answers=answers)
    series = series_named(page, request, argument)
    if not series or sum(bool(cell.text) for cell in series.whole) < 2:
        return _since_the_last(argument, operands) or crop(argument, context)
    return _printed(series, request.label, context)


def _since_the_last(name: str, operands: Operands) -> Result | None:
    """A report's result, where an earlier one is printed beside it."""
    try:
        now = operands.read(name)
    except ToolError:
        return None
    if not isinstance(now, Reading) or not now.earlier or now.is_word:
        return None
    results = [*now.earlier, replace(now, time="latest")]
    named = name_row(results, [], operands.context.memory)
    trend = trend_of([float(item.number) for item in results])
    text = f"{named} = {now.cells[0].label}: first {_figure(results[0])}, last {now.amount()}, trend {trend}."
    return replace(result_of(results, operands), text=text, answers=[trend], source=None)


def runs_of(words: Row) -> str:
    """Each word, and from when: SR from 08:00, AF from 12:00."""
    starts = [item for at, item in enumerate(words) if not at or item.text != words[at - 1].text]
    return (
        ", ".join(f"{item.text} from {item.time}" for item in starts)
        if starts[1:]
        else f"{words[0].text} throughout"
    )


def _printed(series: Series, label: str, context: Context) -> Result:
    cells, (readings, unread) = series.cells, readings_of(series)
    if not readings and unread:
        return replace(crop(label, context), caveat=f"{series.title} has no reading that is a number.")
    if not readings:
        return Result(f"{series.title} is {NOT_RECORDED} on this page.", ok=False, answers=[NOT_RECORDED])
    gaps = unread + [column for column in series.untimed if re.search(r"\d", column)]
    name, remarks = name_row(readings, gaps, context.memory), _remarks(series, unread, context)
    if readings[0].is_word:
        text, answers = f"{name} = {series.title}: {runs_of(readings)}.{remarks}", [runs_of(readings)]
    else:
        text, answers = _summary(series.title, name, readings, [*map(_listed, cells)], remarks, context)
    regions = regions_of(cells)
    return Result(
        text,
        regions=regions,
        cells=cells,
        answers=answers,
        image=cut(context, regions[0]),
        ambiguous=bool(series.twins),
        caveat=f"{series.whole[0].label} at {', '.join(gaps)} is left out." if gaps else series.caveat,
    )


def _remarks(series: Series, unread: list[str], context: Context) -> str:
    """Every cell that the figures leave out or that is in doubt, and every other row that fits."""
    cells = series.cells
    blank = [cell.column for cell in cells if not cell.text and cell.column not in unread]
    is_listed = not context.terse  # the full list of readings shows the blanks
    lists = {
        "Not read as a number:": unread,
        "In doubt:": [cell.column for cell in cells if needs_a_look(cell) and cell.column not in unread],
        "Blank:": [] if is_listed else blank if len(blank) <= _MOST_BLANKS else ["the other times"],
        "Left out:": series.untimed,
        "The page also has": series.twins,
    }
    remarks = "".join(f" {title} {', '.join(names)}." for title, names in lists.items() if names)
    remarks += " Measured from a plot, so about." * any(map(about, cells))
    return remarks + " A reading was corrected by the presenter." * any(map(correction, cells))


def _summary(
    title: str, name: str, row: Row, listed: list[str], remarks: str, context: Context
) -> tuple[str, list[str]]:
    if not any(is_timed(item.time) or item.time.isdigit() for item in row):  # names have no trend
        values = "" if context.terse else f": {', '.join(listed)}"
        return f"{name} = {title}, {len(row)} values{values}.{remarks}", []
    trend = trend_of([float(item.number) for item in row], sign_of(title, _figure(row[0])))
    ends = [f"first {_figure(row[0])}", f"last {_figure(row[-1])}"]
    if context.terse:  # the readings stay behind their name, so a small model has no list to copy wrongly
        return f"{name} = {title}: {ends[0]}, last {row[-1].amount()}, trend {trend}.{remarks}", [
            *ends,
            trend,
        ]
    lowest, highest = (pick(row, key=lambda item: item.number) for pick in (min, max))
    extremes = [f"lowest {_figure(lowest)}", f"highest {_figure(highest)}"]
    reached = f"{extremes[0]} at {lowest.time}, {extremes[1]} at {highest.time}"
    text = f"{title}: {', '.join(ends)}, {reached}, trend {trend}.{remarks}"
    text += f" Readings: {', '.join(listed)}. In calc, {name} = these readings."
    return text, list(dict.fromkeys([*ends, *extremes, lowest.time, highest.time, trend]))


def _figure(reading: Reading) -> str:
    """Without its unit or its class."""
    return re.sub(r"(?<=\d)(?:%| .*)$", "", reading.amount())


def _listed(cell: Cell) -> str:
    return f"{cell.column} {cell.text or why_blank(cell)}{correction(cell)}"


TOOL = Tool(
    name="row",
    parameters=("label",),
    doc="Reads one label's readings, with the first, last, lowest, highest and trend: row[Wind], "
    "row[Wind after 02:00].",
    run=row,
    source="crop",
    needs="image",
)

"""Sums up one label's readings, and gives them a name that calc can work on."""

import re
from dataclasses import replace
from decimal import Decimal

from tools.crop import crop
from tools.maths.readings import Reading, left_out, name_row
from tools.page.content import Cell
from tools.page.lookup import choosing
from tools.page.lookup.cutting import cut
from tools.page.lookup.find import label_spelt, look_up, twins_of, wanted_in
from tools.page.lookup.limits import limit_asked
from tools.page.lookup.telling import (
    NOT_RECORDED,
    about,
    correction,
    needs_a_look,
    number_in,
    regions_of,
    why_blank,
    with_unit,
)
from tools.page.lookup.trend import trend_of
from tools.page.lookup.windows import hours_covered, split_window
from tools.page.text.ranges import is_aside, role_of
from tools.page.text.signs import sign_of
from tools.page.text.times import is_timed, time_of
from tools.tool import Context, Result, Tool, ToolError

_MOST_BLANKS = 3


def row(argument: str, context: Context) -> Result:
    if not argument:
        raise ToolError("Say which row, such as row[HR].")
    page = context.read_page()
    wanted, window = (argument, None) if argument in page.labels else split_window(argument)
    label, column = wanted_in(wanted, page)
    if not label or (column and context.terse):  # by name alone, a row would hide the time that was asked for
        return crop(argument, context)
    spelt = choosing.cells_for(page, label, timed=True)
    named = next(iter(choosing.rows_fitting(page, spelt or look_up(page, label), argument)), [])
    whole = [cell for cell in named if is_timed(cell.column) or cell.column.isdigit()]
    if len(whole) < 2 and all(cell.column and not role_of(cell.column) for cell in named):
        whole = named  # a chart's series, whose columns are names
    numbers = sum(number_in(cell) is not None for cell in whole)
    if numbers < 2 or limit_asked(label) and not label_spelt(page, label) and len(whole) < len(named):
        # Nothing, a single value, words, a plot, or the row's reference range.
        return crop(label, context)

    cells = window.of(whole) if window else whole
    title = f"{whole[0].label} {window.text}" if window else whole[0].label
    hours = hours_covered(whole)
    readings = [
        Reading(
            Decimal(repr(number)),
            cell.unit,
            is_timed(cell.column) and time_of(cell.column) or cell.column,
            (cell,),
            hours.get(cell.column),
        )
        for cell in cells
        if (number := number_in(cell)) is not None
    ]
    if not readings and any(cell.text or not cell.legible for cell in cells):
        return replace(crop(label, context), caveat=f"{title} has no reading that is a number.")
    if not readings:
        return Result(f"{title} is {NOT_RECORDED} on this page.", ok=False, answers=[NOT_RECORDED])
    name = name_row(readings, context.memory)
    unread = [cell.column for cell in cells if (cell.text or not cell.legible) and number_in(cell) is None]
    # A heading that was misread has no place in time, so its reading cannot be counted.
    untimed = [c.column for c in named if c not in whole and c.text and c.column and not is_aside(c.column)]
    left_out(context.memory)[name] = gaps = unread + [
        column for column in untimed if re.search(r"\d", column)
    ]
    twins = twins_of(page, whole[0].label, argument)
    remarks = _remarks(cells, unread, untimed, twins, context)
    text, answers = _summary(title, name, readings, cells, remarks, context)
    regions = regions_of(cells)
    caveat = f"{whole[0].label} at {', '.join(gaps)} is left out." if gaps else None
    return Result(
        text,
        regions=regions,
        cells=cells,
        answers=answers,
        image=cut(context, regions[0]),
        ambiguous=bool(twins),
        caveat=caveat if spelt else caveat or choosing.nearest(label, cells),
    )


def _remarks(
    cells: list[Cell], unread: list[str], untimed: list[str], twins: list[str], context: Context
) -> str:
    """Every cell that the figures leave out or that is in doubt, and every other row that fits."""
    blank = [cell.column for cell in cells if not cell.text and cell.column not in unread]
    is_listed = not (context.brief or context.terse)  # the full list of readings shows the blanks
    lists = {
        "Not read as a number:": unread,
        "In doubt:": [cell.column for cell in cells if needs_a_look(cell) and cell.column not in unread],
        "Blank:": [] if is_listed else blank if len(blank) <= _MOST_BLANKS else ["the other times"],
        "Left out:": untimed,
        "The page also has": twins,
    }
    remarks = "".join(f" {title} {', '.join(names)}." for title, names in lists.items() if names)
    return remarks + (" Measured from a plot, so about." if any(map(about, cells)) else "")


def _summary(
    title: str, name: str, readings: list[Reading], cells: list[Cell], skipped: str, context: Context
) -> tuple[str, list[str]]:
    first, last = readings[0].cells[0], readings[-1].cells[0]
    trend = trend_of([float(reading.number) for reading in readings], sign_of(first.label, first.text))
    ends = [f"first {first.text}", f"last {last.text}"]
    corrected = any(cell.corrected_from is not None for cell in cells)
    note = " A reading was corrected by the presenter." if corrected else ""
    if not any(is_timed(cell.column) or cell.column.isdigit() for cell in cells):  # names have no trend
        listed = f": {', '.join(map(_reading, cells))}" * (not context.terse)
        return f"{name} = {title}, {len(readings)} values{listed}.{skipped}{note}", []
    if context.terse:  # the readings stay behind their name, so a small model has no list to copy wrongly
        text = f"{name} = {title}: first {first.text}, last {with_unit(last)}, trend {trend}."
        return text + skipped + note, [*ends, trend]
    lowest, highest = (pick(readings, key=lambda reading: reading.number).cells[0] for pick in (min, max))
    if not context.brief:
        note = f" Readings: {', '.join(map(_reading, cells))}. In calc, {name} = these readings."
    text = (
        f"{title}: first {first.text}, last {last.text}, lowest {lowest.text} at {lowest.column}, "
        f"highest {highest.text} at {highest.column}, trend {trend}.{skipped}{note}"
    )
    answers = [*ends, f"lowest {lowest.text}", f"highest {highest.text}", lowest.column, highest.column]
    return text, list(dict.fromkeys([*answers, trend]))


def _reading(cell: Cell) -> str:
    return f"{cell.column} {cell.text or why_blank(cell)}{correction(cell)}"


TOOL = Tool(
    name="row",
    parameters=("label",),
    doc="Read one label's readings, with the first, last, lowest, highest and trend, and name them for calc: "
    "row[HR], row[HR after 10:00].",
    run=row,
    source="crop",
    needs="image",
)

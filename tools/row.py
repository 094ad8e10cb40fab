"""Sums up one label's readings, and gives them a name that calc can work on."""

from decimal import Decimal

from tools.crop import crop
from tools.maths.readings import Reading, name_row
from tools.page.content import Cell
from tools.page.lookup.cutting import cut
from tools.page.lookup.find import look_up, twins_of, wanted_in
from tools.page.lookup.telling import (
    NOT_RECORDED,
    about,
    correction,
    needs_a_look,
    no_such_label,
    number_in,
    regions_of,
    with_unit,
)
from tools.page.lookup.trend import trend_of
from tools.page.lookup.windows import hours_covered, split_window
from tools.page.text.signs import sign_of
from tools.page.text.times import is_timed, time_of
from tools.tool import Context, Result, Tool, ToolError


def row(argument: str, context: Context) -> Result:
    if not argument:
        raise ToolError("Say which row, such as row[HR].")
    page = context.read_page()
    wanted, window = (argument, None) if argument in page.labels else split_window(argument)
    label, column = wanted_in(wanted, page)
    if not label or (column and context.terse):  # by name alone, a row would hide the time that was asked for
        return crop(argument, context)
    named = look_up(page, label)
    if not named:
        return no_such_label(context, page, label, label)
    whole = [cell for cell in named if is_timed(cell.column) or cell.column.isdigit()]
    if sum(number_in(cell) is not None for cell in whole) < 2:  # a single value, words, or a plot
        return crop(label, context)

    cells = window.of(whole) if window else whole
    title = f"{whole[0].label} {window.text}" if window else whole[0].label
    hours = hours_covered(whole)
    readings = [
        Reading(
            Decimal(repr(number)),
            cell.unit,
            time_of(cell.column) or cell.column,
            (cell,),
            hours.get(cell.column),
        )
        for cell in cells
        if (number := number_in(cell)) is not None
    ]
    if not readings:
        return Result(f"{title} is {NOT_RECORDED} on this page.", ok=False, answers=[NOT_RECORDED])
    name = name_row(readings, context.memory)
    text, answers = _summary(title, argument, name, readings, cells, context)
    regions = regions_of(cells)
    return Result(text, regions=regions, cells=cells, answers=answers, image=cut(context, regions[0]))


def _summary(
    title: str, asked: str, name: str, readings: list[Reading], cells: list[Cell], context: Context
) -> tuple[str, list[str]]:
    first, last = readings[0].cells[0], readings[-1].cells[0]
    trend = trend_of([float(reading.number) for reading in readings], sign_of(first.label, first.text))
    ends = [f"first {first.text}", f"last {last.text}"]
    corrected = any(cell.corrected_from is not None for cell in cells)
    note = " A reading was corrected by the presenter." if corrected else ""
    unread = [cell.column for cell in cells if (cell.text or not cell.legible) and number_in(cell) is None]
    skipped = f" Not read as a number: {', '.join(unread)}." if unread else ""
    doubted = [cell.column for cell in cells if needs_a_look(cell) and cell.column not in unread]
    skipped += f" In doubt: {', '.join(doubted)}." if doubted else ""
    skipped += " Measured from a plot, so about." if any(map(about, cells)) else ""
    if twins := twins_of(context.read_page(), first.label, asked):
        skipped += f" The page also has {', '.join(twins)}."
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
    return f"{cell.column} {cell.text or (NOT_RECORDED if cell.legible else 'illegible')}{correction(cell)}"


TOOL = Tool(
    name="row",
    parameters=("label",),
    doc="Read one label's readings, with the first, last, lowest, highest and trend, and name them for calc: "
    "row[HR], row[HR after 10:00].",
    run=row,
    source="crop",
    needs="image",
)

"""Sums up one label's readings: first, last, lowest, highest and direction."""

from tools.crop import crop
from tools.page.box import Box
from tools.page.content import Cell
from tools.page.cutting import cut
from tools.page.find import cells_like, cells_named, wanted_in
from tools.page.signs import sign_of
from tools.page.telling import NOT_RECORDED, correction, no_such_label, number_in
from tools.page.times import is_timed
from tools.page.trend import trend_of
from tools.tool import Context, Result, Tool, ToolError


def row(argument: str, context: Context) -> Result:
    if not argument:
        raise ToolError("Say which row, such as row[HR].")
    page = context.read_page()
    label = wanted_in(argument, page).label
    if not label:
        return crop(argument, context)
    named = cells_named(page, label) or cells_like(page, label)
    if not named:
        return no_such_label(context, page, label, label)
    cells = [cell for cell in named if is_timed(cell.column) or cell.column.isdigit()]
    numbered = [(number, cell) for cell in cells if (number := number_in(cell)) is not None]
    if len(numbered) < 2:  # a single value, words, or a plot
        return crop(label, context)

    first, last = numbered[0][1], numbered[-1][1]
    lowest, highest = (pick(numbered, key=lambda pair: pair[0])[1] for pick in (min, max))
    trend = trend_of([number for number, _ in numbered], sign_of(first.label, first.text))
    text = (
        f"{first.label}: first {first.text}, last {last.text}, lowest {lowest.text} at {lowest.column}, "
        f"highest {highest.text} at {highest.column}, trend {trend}."
    )
    if not context.brief:
        text += f" Readings: {', '.join(map(_reading, cells))}."
    elif any(cell.corrected_from is not None for cell in cells):
        text += " A reading was corrected by the presenter."
    answers = [f"first {first.text}", f"last {last.text}", f"lowest {lowest.text}", f"highest {highest.text}"]
    answers += [lowest.column, highest.column, trend]
    box = Box.around(cell.box for cell in cells)
    return Result(
        text, regions=[box], cells=cells, answers=list(dict.fromkeys(answers)), image=cut(context, box)
    )


def _reading(cell: Cell) -> str:
    return f"{cell.column} {cell.text or (NOT_RECORDED if cell.legible else 'illegible')}{correction(cell)}"


TOOL = Tool(
    name="row",
    parameters=("label",),
    doc="Read all of one label's readings, with the first, last, lowest, highest and trend: row[HR].",
    run=row,
    source="crop",
    needs="image",
)

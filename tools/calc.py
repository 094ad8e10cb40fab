"""calc: arithmetic on numbers, named rows and times, evaluated from a syntax tree at bounded cost."""

import re
from dataclasses import replace
from functools import partial

from tools.maths.clock import clock_sum
from tools.maths.evaluate import evaluate
from tools.maths.notation import read_expression
from tools.maths.numbers import written
from tools.maths.readings import Reading, left_out, named_rows
from tools.maths.row_functions import cells_of
from tools.maths.rows import WORDS, RowSum, is_plain
from tools.tool import Context, Result, Tool, ToolError

_LONGEST = 400  # characters; with fixed precision, this bounds the work


def calc(argument: str, context: Context) -> Result:
    if len(argument) > _LONGEST:
        raise ToolError(f"That sum is too long. Split it into sums of under {_LONGEST} characters.")
    shown, result = (argument, timed) if (timed := clock_sum(argument)) else _work_out(argument, context)
    text = f"= {result.text}" if context.terse else f"{shown} = {result.text}"
    skipped = left_out(context.memory)
    gaps = ", ".join(
        dict.fromkeys(time for name in re.findall(r"\w+", shown) for time in skipped.get(name, ()))
    )
    if gaps:
        text, result = (
            f"{text} (leaves out {gaps})",
            replace(result, caveat=f"What is written at {gaps} is left out."),
        )
    return replace(result, text=text, answers=[result.text])


def _work_out(argument: str, context: Context) -> tuple[str, Result]:
    rows = named_rows(context.memory)
    expression = read_expression(argument, {*rows, *WORDS} if rows else {"and", "or"})
    # A taught model repeats every digit that it is given.
    write = partial(written, digits=3 if context.terse else 6)
    if is_plain(expression, rows):
        number = evaluate(expression.source, expression.amounts)
        return expression.shown, Result(write(number), value=float(number) + 0.0)
    text, value = RowSum(expression, rows, write).result()
    readings = [value] if isinstance(value, Reading) else value
    is_number = len(readings) == 1 and readings[0].holds is None
    cells = list(cells_of(readings))
    return expression.shown, Result(
        text,
        value=float(readings[0].number) + 0.0 if is_number else None,
        regions=[cell.box for cell in cells],
        cells=cells,
    )


TOOL = Tool(
    name="calc",
    parameters=("expr",),
    doc="Works on rows that row has named, as in calc[mean(x)], calc[count(x > 100)] or calc[when(max(x))], "
    "and works out arithmetic, such as calc[(250 - 180) / 2] or calc[1200 * 1.05^3].",
    run=calc,
    source="calculated",
)

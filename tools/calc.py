"""calc: arithmetic, evaluated from a syntax tree at bounded cost."""

from tools.maths.evaluate import evaluate
from tools.maths.notation import read_expression
from tools.maths.numbers import written
from tools.tool import Context, Result, Tool, ToolError

_LONGEST = 400  # characters; with fixed precision, this bounds the work


def calc(argument: str, context: Context) -> Result:
    if len(argument) > _LONGEST:
        raise ToolError(f"That sum is too long. Split it into sums of under {_LONGEST} characters.")
    expression = read_expression(argument)
    number = evaluate(expression.source, expression.amounts)
    answer = written(number)
    return Result(f"{expression.shown} = {answer}", value=float(number) + 0.0, answers=[answer])


TOOL = Tool(
    name="calc",
    parameters=("expr",),
    doc="Works out arithmetic on numbers, such as calc[(250 - 180) / 2] or calc[1200 * 1.05^3].",
    run=calc,
    source="calculated",
)

"""What bmi, map and shock_index do with labels in place of values."""

import re
from collections.abc import Callable
from dataclasses import replace

from tools.crop import crop
from tools.maths.operands import Operands
from tools.maths.readings import as_row, cells_of
from tools.maths.units import UNIT
from tools.page.lookup.series import request_in
from tools.page.text.signs import signs_in
from tools.page.text.times import times_in
from tools.tool import Context, Result


def from_labels(
    measure: str, argument: str, context: Context, on_values: Callable[[str, Context], Result]
) -> Result | None:
    """None if the argument holds values. No word of it is passed over: "at first", "standing BP"."""
    times = [argument[found.start : found.end] for found in times_in(argument) if ":" in argument]
    if context.image is None or re.search(r"\d", argument.replace("".join(times[:1]), "")):
        return None
    page, names = context.read_page(), [name.strip() for name in argument.split(",")]
    names = [re.sub(r"(?i)^(?:at )?(?:the )?(first|last|latest|previous|now)$", r"at \1", n) for n in names]
    requests = [request_in(name, page) for name in names]
    columns = {*times[:1]} or {request.column for request in requests} - {""}
    if len(columns) < 2 and not any(_is_qualified(request.label) for request in requests):
        return crop(" at ".join([measure, *columns]), context)
    operands = Operands(context)
    readings = [item for name in names for item in as_row(operands.read(name))]
    result = on_values(", ".join(item.amount() for item in readings), context)
    cells = list(cells_of(readings))
    caveat = next(iter(operands.caveats), None)
    return replace(result, cells=cells, regions=[cell.box for cell in cells], caveat=caveat)


def _is_qualified(label: str) -> bool:
    """Whether it says which of a sign's readings is meant."""
    signs = signs_in(label)
    rest = label[: signs[0].start] + label[signs[0].end :] if len(signs) == 1 else ""
    return bool(re.sub(rf"(?i)\b(?:the|his|her|patient|{UNIT})\b|[\W_]", "", rest.replace("_", " ")))

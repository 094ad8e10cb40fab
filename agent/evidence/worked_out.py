"""One line that says what the tools really did, so that a reader sees when it is not what they asked."""

import re
from collections.abc import Sequence

from agent.run import Step
from tools.page.text.times import is_timed, times_in

_SPOKEN = {
    "max": "highest",
    "min": "lowest",
    "sum": "total",
    "when": "time of",
    "any": "whether ever",
    "all": "whether always",
    "count": "count of",
    "hours": "hours of",
    "longest": "longest stretch of",
    "share": "share of",
    "diff": "step in",
    "change": "change in",
    "changes": "change of",
    "percent_change": "percent change in",
    "spread": "spread of",
} | {name: name for name in ("mean", "median", "first", "last")}
_CALL = re.compile(rf"\b({'|'.join(_SPOKEN)})\(((?:[^(),]|\([^()]*\))*)\)")
_SIGNS = {" * ": " × ", " - ": " − ", " >= ": " ≥ ", " <= ": " ≤ "}


def line_of(steps: Sequence[Step]) -> str:
    """A reading that only went into a sum is not said again."""
    summed = {cell.box for step in steps if step.tool == "calc" for cell in step.cells}
    shown = [s for s in steps if s.tool == "calc" or not s.cells or {c.box for c in s.cells} - summed]
    return "; ".join(dict.fromkeys(map(in_words, shown)))


def in_words(step: Step) -> str:
    columns = list(dict.fromkeys(c.column for c in step.cells if is_timed(c.column)))
    labels = list(dict.fromkeys(cell.label for cell in step.cells))
    span = f", {columns[0]} to {columns[-1]}" if columns[2:] and len(labels) == 1 else ""
    if step.error:
        return f"looked for {step.argument}" if step.tool in ("crop", "row") else f"tried {step.argument}"
    if step.tool in ("crop", "row") and step.source == "calculated" and " = " in step.observation[1:]:
        return re.split(r" = |: ", re.sub(r"^[u-z] = ", "", step.observation))[0]
    if step.tool in ("crop", "row") and step.source != "calculated" and len(labels) == 1:
        return step.cells[0].name if len(step.cells) == 1 else labels[0] + span
    if step.tool not in ("calc", "crop", "row"):
        return f"{step.tool} {step.argument}".replace("_", " ").strip()
    is_of_fields = len(step.working) == 1 and not any(cell.column for cell in step.cells)
    text = step.working[0].rpartition(" = ")[0] if is_of_fields and " * " in step.argument else step.argument
    while (spoken := _CALL.sub(lambda call: f"{_SPOKEN[call[1]]} {call[2]}", text)) != text:
        text = spoken
    for sign, printed in _SIGNS.items():
        text = text.replace(sign, printed)
    return text + span * (not times_in(text))

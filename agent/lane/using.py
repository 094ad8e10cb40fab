"""Running a step's tool, and writing down what it returned."""

import time
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from agent.backends.protocol import BackendError
from agent.run import Step
from tools.page.box import Box
from tools.tool import Result

if TYPE_CHECKING:
    from agent.lane.lane import Lane

BLANKED = "The crop is blank."


class Cancelled(Exception):
    pass


class ToolFault(Exception):
    """A tool broke. That is a fault of ours, not of the paradigm."""


def run_tool(lane: "Lane", step: Step) -> None:
    tool = lane.tools[step.tool or ""]
    step.source = tool.source
    calls, began = len(lane.bill.calls), time.perf_counter()
    try:
        result = tool(step.argument, lane.context)
        if not isinstance(result, Result):
            raise TypeError("A tool returns a Result.")
    except Cancelled:
        raise
    except Exception as fault:
        named = f"The {tool.name} tool failed ({type(fault).__name__})."
        step.observation, step.error = str(fault) if isinstance(fault, BackendError) else named, True
        lane.record(step)
        raise ToolFault(step.observation) from fault
    if len(lane.bill.calls) == calls:  # a look at the crop is already counted, without its waiting
        lane.trace.cost.seconds += time.perf_counter() - began
    step.regions = [_on_page(lane, box) for box in result.regions]
    step.pages = [lane.focus_page] * len(step.regions) if lane.focus_page else result.pages
    if lane.blank_crops and (tool.needs == "image" or result.cells):
        step.observation, step.note = BLANKED, "Control: what this returned was withheld."
        return
    step.observation, step.error, step.value = result.text, not result.ok, result.value
    step.answers, step.link, step.seen_by_model = result.answers, result.link, result.seen_by_model
    step.caveat, step.article, step.source = result.caveat, result.article, result.source or tool.source
    step.cells = [cell.moved(lambda box: _on_page(lane, box)) for cell in result.cells]
    if result.image and lane.backend.info.family.sees_crops:
        lane.crops[id(step)] = result.image


def remind(lane: "Lane", step: Step) -> None:
    """Run a kept step's tool again, only for what it leaves behind: a named row, an open article."""
    if tool := lane.tools.get(step.tool or ""):
        with suppress(Exception):  # the saved observation stands, whatever the tool makes of it now
            crop = tool(step.argument, replace(lane.context, look=None)).image
            seen = step.edited != "observation" and not lane.blank_crops
            if crop and seen and lane.backend.info.family.sees_crops:
                lane.crops[id(step)] = crop


def _on_page(lane: "Lane", box: Box) -> Box:
    return box.placed_in(lane.focus) if lane.focus else box

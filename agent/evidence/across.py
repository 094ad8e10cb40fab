"""Evidence across pages and turns.

While numbers are traced, the pages lie one below another, so that a box alone tells its page.
"""

from collections.abc import Iterator, Sequence

from agent.evidence.facts import Fact
from agent.evidence.labelling import label
from agent.lane.earlier import Earlier
from agent.run import Evidence, Step, Trace
from agent.text.numbers import numbers_in
from tools.page.box import Box
from tools.page.content import Page
from tools.page.together import stacked, unstacked
from tools.routing import PAGE_PREFIX


def label_in_case(
    trace: Trace, question: str, page: Page | None, numbers: Sequence[int], turns: Sequence[Earlier]
) -> None:
    """`numbers` are those of the case's pages. If there are several, `page` is stacked."""
    first = numbers[0] if len(numbers) > 1 else 0
    carried = [fact for turn in reversed(turns) for fact in _carried(turn, first)]
    if not first:
        label(trace, question, page, carried)
        return
    copy = trace.model_copy(update={"steps": [_stacked_step(step, first) for step in trace.steps]})
    label(copy, question, page, carried)
    trace.evidence = [_unstacked(item) for item in copy.evidence]
    trace.flags, trace.quotes = copy.flags, copy.quotes


def _carried(turn: Earlier, first: int) -> Iterator[Fact]:
    """What had no source then has none now."""
    numbers = {number.span: number for number in numbers_in(turn.answer)}
    for item in turn.trace.evidence:
        if item.source != "unsupported" and (number := numbers.get(item.span or (0, 0))):
            yield Fact(_from_turn(item, turn.number, first), number.unit, number.pair)


def _from_turn(item: Evidence, turn: int, first: int) -> Evidence:
    """Its steps are in another trace, so it keeps its boxes and loses its step."""
    operands = [_from_turn(operand, turn, first) for operand in item.operands]
    moved = {"regions": _regions(item, first), "pages": [], "operands": operands}
    return item.model_copy(
        update={**moved, "step": None, "span": None, "earlier_turn": item.earlier_turn or turn}
    )


def _regions(found: Step | Evidence, first: int) -> list[Box]:
    numbers = found.pages or [first] * len(found.regions)
    return [stacked(box, number) for box, number in zip(found.regions, numbers, strict=True)]


def _stacked_step(step: Step, first: int) -> Step:
    cells = [cell.moved(lambda box: stacked(box, cell.page)) for cell in step.cells]  # noqa: B023
    observation = PAGE_PREFIX.sub("", step.observation)  # a page's number is no finding
    return step.model_copy(
        update={"regions": _regions(step, first), "cells": cells, "observation": observation}
    )


def _unstacked(item: Evidence) -> Evidence:
    placed = [unstacked(box) for box in item.regions]
    regions = {"regions": [box for _, box in placed], "pages": [number for number, _ in placed]}
    return item.model_copy(update={**regions, "operands": [_unstacked(one) for one in item.operands]})

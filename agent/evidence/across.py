"""Evidence across pages and turns.

While numbers are traced, the pages lie one below another, so that a box alone tells its page.
"""

from collections.abc import Iterator, Sequence

from agent.evidence.checks import label
from agent.evidence.facts import Fact
from agent.evidence.ledger import OWN_READING
from agent.evidence.verdict import weigh
from agent.questions.follow_up import written_out
from agent.run import Evidence, Flag, Run, Step, Trace
from agent.text.numbers import numbers_in
from agent.thread import Earlier, own_turns, turns_of
from tools.page.box import Box
from tools.page.content import Page
from tools.page.together import TWO_PATIENTS, stacked, together, unstacked
from tools.routing import PAGE_PREFIX, pages_named


def label_in_case(
    trace: Trace, question: str, page: Page | None, numbers: Sequence[int], turns: Sequence[Earlier]
) -> None:
    """`numbers` are those of the case's pages. If there are several, `page` is stacked."""
    first = numbers[0] if len(numbers) > 1 else 0
    carried = [fact for turn in reversed(turns) for fact in _carried(turn, first)]
    if page and first and (named := pages_named(question, numbers)):
        page = page.model_copy(update={"cells": [cell for cell in page.cells if cell.page in named]})
    question = written_out(question, [turn.question for turn in turns], page) if page else question
    copy = trace.model_copy(update={"steps": [_stacked_step(s, first) if first else s for s in trace.steps]})
    label(copy, question, page, carried, turns)
    trace.is_judged, trace.worked_out = True, copy.worked_out
    trace.flags, trace.quotes = [*copy.flags, *_outdated(copy.evidence, page or Page())], copy.quotes
    carried_from = {link.earlier_turn for item in copy.evidence for link in item.chain()}
    for turn in (turn for turn in turns if turn.number in carried_from):
        if any(flag.kind != "disputed" for flag in turn.trace.flags):
            message = f"It rests on its answer to question {turn.number}, which is in doubt."
            trace.flags.append(Flag(kind="in_doubt", message=message))
    if trace.answer and page and page.is_mixed and len({cell.page for cell in page.cells}) > 1:
        trace.flags.append(Flag(kind="ambiguous", message=TWO_PATIENTS))
    trace.evidence = [_unstacked(item) for item in copy.evidence] if first else copy.evidence


def flags_of(
    trace: Trace, question: str, page: Page | None, numbers: Sequence[int] = (), turns: Sequence[Earlier] = ()
) -> list[Flag]:
    """What is wrong with a proposed answer, main reason first. The trace needs only its answer and steps."""
    label_in_case(copy := trace.model_copy(), question, page, numbers, turns)
    return copy.flags


def label_column(turn: Run, name: str) -> None:
    """One trace of a whole run's latest turn."""
    pages = {one.page_number: one.page or Page() for one in turn.pages}
    drawn = {one.page_number: pages[one.page_number].inside(one.focus) for one in turn.pages if one.focus}
    seen = drawn or pages
    page = together(seen) if turn.more_pages else next(iter(seen.values()), turn.page)
    label_in_case(turn.traces[name], turn.question, page, list(pages), own_turns(turn.earlier, name))


def label_again(run: Run) -> None:
    """Every turn of a saved run, by today's rules."""
    for turn in turns_of(run):
        for name in turn.traces:
            label_column(turn, name)
        weigh(turn)


def _outdated(evidence: list[Evidence], page: Page) -> Iterator[Flag]:
    """A number that was carried over from before its cell was corrected."""
    for item in evidence:
        yield from _outdated(item.operands, page)
        cell = next((cell for cell in page.cells if [cell.box] == item.regions[:1]), None)
        is_carried = item.earlier_turn and item.source in ("crop", "page")
        said = numbers_in(item.text)[:1] if is_carried and OWN_READING not in item.detail else []
        if cell and said and not any(said[0].rounds(now.value) for now in numbers_in(cell.text)):
            since = f"but {cell.name} is now {cell.text or 'blank'}"
            yield Flag(
                kind="contradiction", message=f"{item.text} is from question {item.earlier_turn}, {since}."
            )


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

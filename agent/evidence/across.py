"""Labels a trace within its case: across pages, turns and columns.

While numbers are traced, the pages lie one below another, so that a box alone tells its page.
"""

from collections.abc import Iterator, Sequence
from itertools import permutations

from agent.evidence.checks import flags_for
from agent.evidence.facts import Fact, cell_behind
from agent.evidence.labelling import Labelled
from agent.evidence.ledger import OWN_READING, Ledger
from agent.evidence.worked_out import line_of
from agent.questions.asked import Asked
from agent.questions.follow_up import written_out
from agent.run import Evidence, Flag, Run, Step, Trace
from agent.text.answers import agree
from agent.text.numbers import numbers_in
from agent.thread import Earlier, own_turns, turns_of
from tools.page.box import Box
from tools.page.content import Page
from tools.page.together import TWO_PATIENTS, stacked, together, unstacked
from tools.routing import PAGE_PREFIX, pages_named


def label(
    trace: Trace, question: str, page: Page | None, numbers: Sequence[int] = (), turns: Sequence[Earlier] = ()
) -> None:
    """Fill in its evidence, flags and working. `numbers` are the case's pages'; several are stacked."""
    first = numbers[0] if len(numbers) > 1 else 0
    carried = [fact for turn in reversed(turns) for fact in _carried(turn, first)]
    if page and first and (named := pages_named(question, numbers)):
        page = page.model_copy(update={"cells": [cell for cell in page.cells if cell.page in named]})
    question = written_out(question, [turn.question for turn in turns], page) if page else question
    copy = trace.model_copy(update={"steps": [_stacked_step(s, first) if first else s for s in trace.steps]})
    given = " ".join([question, *(turn.question for turn in turns[-3:])])
    work = Labelled(copy, Asked(question, page or Page()), Ledger(given, page, carried))
    flags = [Flag(kind="no_answer", message=trace.detail or "It gave no answer.")]
    if trace.answer:
        flags = [*flags_for(work, turns, has_page=page is not None), *_from_elsewhere(work, turns)]
    trace.flags, trace.is_judged = list({flag.message: flag for flag in flags}.values()), True
    trace.worked_out, trace.quotes = line_of(work.own or [*work.calls.values()][-1:]), work.quotes
    trace.evidence = [_unstacked(item) for item in work.evidence] if first else work.evidence


def flags_of(
    trace: Trace, question: str, page: Page | None, numbers: Sequence[int] = (), turns: Sequence[Earlier] = ()
) -> list[Flag]:
    """What is wrong with a proposed answer, main reason first. The trace needs only its answer and steps."""
    label(copy := trace.model_copy(), question, page, numbers, turns)
    return copy.flags


def label_column(turn: Run, name: str) -> None:
    """One trace of a whole run's latest turn."""
    pages = {one.page_number: one.page or Page() for one in turn.pages}
    drawn = {one.page_number: pages[one.page_number].inside(one.focus) for one in turn.pages if one.focus}
    seen = drawn or pages
    page = together(seen) if turn.more_pages else next(iter(seen.values()), turn.page)
    label(turn.traces[name], turn.question, page, list(pages), own_turns(turn.earlier, name))


def label_again(run: Run) -> None:
    """Every turn of a saved run, by today's rules."""
    for turn in turns_of(run):
        for name in turn.traces:
            label_column(turn, name)
        weigh(turn)


def weigh(run: Run) -> None:
    """The one check that needs every column: two answers that pass all the others cannot both be right."""
    for trace in run.traces.values():
        trace.flags = [flag for flag in trace.flags if flag.kind != "disputed"]
    passed = [trace for trace in run.traces.values() if trace.verdict == "checked"]
    for trace, rival in permutations(passed, 2):
        if not trace.flags and not agree(trace.answer or "", rival.answer or "", run.question):
            message = f"Another answer passed the same checks, and differs: {(rival.answer or '')[:60]}"
            trace.flags = [Flag(kind="disputed", message=message)]


def _from_elsewhere(work: Labelled, turns: Sequence[Earlier]) -> Iterator[Flag]:
    """Doubts of other pages, and of a number from an earlier turn, whose cell may have been corrected."""
    page, carried = work.asked.page, [link for link in work.links if link.earlier_turn]
    for item in (one for one in carried if one.source in ("crop", "page") and OWN_READING not in one.detail):
        cell, said = cell_behind(item, page), numbers_in(item.text)
        if cell and said and not any(said[0].rounds(now.value) for now in numbers_in(cell.text)):
            was = f"{item.text} is from question {item.earlier_turn}"
            yield Flag(kind="contradiction", message=f"{was}, but {cell.name} is now {cell.text or 'blank'}.")
    for turn in (turn for turn in turns if any(item.earlier_turn == turn.number for item in carried)):
        if any(flag.kind != "disputed" for flag in turn.trace.flags):
            message = f"It rests on its answer to question {turn.number}, which is in doubt."
            yield Flag(kind="in_doubt", message=message)
    if page.is_mixed and len({cell.page for cell in page.cells}) > 1:
        yield Flag(kind="ambiguous", message=TWO_PATIENTS)


def _carried(turn: Earlier, first: int) -> Iterator[Fact]:
    """What had no source then has none now."""
    numbers = {number.span: number for number in numbers_in(turn.answer)}
    for item in turn.trace.evidence:
        if item.source != "unsupported" and (number := numbers.get(item.span or (0, 0))):
            yield Fact(_from_turn(item, turn.number, first), number.unit, number.pair)


def _from_turn(item: Evidence, turn: int, first: int) -> Evidence:
    """Its steps are in another trace, so it keeps its boxes and loses its step."""
    operands, first_said = [_from_turn(one, turn, first) for one in item.operands], item.earlier_turn or turn
    moved = {"regions": _regions(item, first), "pages": [], "operands": operands}
    return item.model_copy(update=moved | {"step": None, "span": None, "earlier_turn": first_said})


def _regions(found: Step | Evidence, first: int) -> list[Box]:
    numbers = found.pages or [first] * len(found.regions)
    return [stacked(box, number) for box, number in zip(found.regions, numbers, strict=True)]


def _stacked_step(step: Step, first: int) -> Step:
    cells = [cell.moved(lambda box: stacked(box, cell.page)) for cell in step.cells]  # noqa: B023
    said = PAGE_PREFIX.sub("", step.observation)  # a page's number is no finding
    return step.model_copy(update={"regions": _regions(step, first), "cells": cells, "observation": said})


def _unstacked(item: Evidence) -> Evidence:
    placed = [unstacked(box) for box in item.regions]
    regions = {"regions": [box for _, box in placed], "pages": [number for number, _ in placed]}
    return item.model_copy(update={**regions, "operands": [_unstacked(one) for one in item.operands]})

"""Walk a trace once, part by part: label each number of the answer, and raise the flags."""

from collections.abc import Iterator, Sequence

from agent.evidence.asked import asked_in
from agent.evidence.by_weight import without_weight
from agent.evidence.dates import unseen_dates
from agent.evidence.doubts import ambiguous, caveats, in_doubt
from agent.evidence.facts import Fact
from agent.evidence.ledger import Ledger
from agent.evidence.page_flags import against_page
from agent.evidence.quotes import quotes_for
from agent.evidence.step_flags import ignored_error, is_a_limit, misquoted, unseen_operands
from agent.evidence.sums import sums_in
from agent.evidence.unsure import unsure
from agent.evidence.withheld import withheld
from agent.questions.no_image import wants_an_image
from agent.questions.parts import split_question
from agent.run import Evidence, Flag, Step, Trace
from agent.text.answers import Part, parts_of, says_missing
from agent.text.numbers import numbers_in
from tools.page.content import Page

Steps = list[tuple[int, Step]]  # with each one's index in the trace

# These have no source either, but they are not what the answer claims, so they raise no flag.
_CONSTANT = "a constant of the formula"
_LIMIT = "quoted as a limit or range"
_NO_PAGE = "The question seems to be about a chart or a picture, and the answer rests on none."


def label(trace: Trace, question: str, page: Page | None, carried: Sequence[Fact] = ()) -> None:
    """Fill `trace.evidence` and `trace.flags`. `carried` are the numbers of earlier turns, newest first."""
    trace.evidence, trace.quotes, trace.flags = [], [], []
    ledger = Ledger(question, page, carried)
    printed = [line.text for line in page.lines] + [cell.text for cell in page.cells] if page else []
    parts = parts_of(trace.answer or "", question)
    for part, steps in zip(parts, _steps_by_part(trace.steps, len(parts)), strict=True):
        questions = split_question(part.question) if len(parts) == 1 else [part.question]
        asked = [asked_in(one, page) for one in questions]
        ledger.begin(asked)
        attempt = _attempt_behind(part.answer, steps)
        trace.flags += _follow(attempt, ledger)
        evidence = _label_answer(part, ledger, attempt[-1][0] if attempt else None)
        trace.evidence += evidence
        trace.quotes += quotes_for(part, attempt)
        if part.answer:
            trace.flags += _check_answer(part, evidence, attempt, ledger)
            seen = [question, *printed, *(step.observation for step in trace.steps if not step.error)]
            trace.flags += unseen_dates(part.answer, seen, attempt[-1][0] if attempt else None)
            for one, text in zip(asked, questions, strict=True):
                unread = list(withheld(text, part.answer, page))
                trace.flags += unread or against_page(one, text, part.answer, evidence, alone=len(asked) == 1)
            trace.flags += in_doubt(evidence, page)
            trace.flags += [*ambiguous(evidence, page, part.question), *caveats(evidence, attempt)]
            trace.flags += [*without_weight(part.question, evidence, page), *unsure(attempt)]
    if page is None and trace.answer and not says_missing(trace.answer) and wants_an_image(question):
        trace.flags.append(Flag(kind="unsupported", message=_NO_PAGE))
    trace.flags = list({flag.message: flag for flag in trace.flags}.values())


def _steps_by_part(steps: list[Step], parts: int) -> list[Steps]:
    starts = [index for index, step in enumerate(steps) if step.heading.startswith("Part ")]
    numbered = list(enumerate(steps))
    if len(starts) != parts:
        return [numbered] * parts
    return [numbered[start:end] for start, end in zip(starts, [*starts[1:], len(steps)], strict=True)]


def _attempt_behind(answer: str, steps: Steps) -> Steps:
    """Of several samples or attempts, only the one that gave the answer can vouch for it."""
    start, attempt = 0, steps
    for end, (_, step) in enumerate(steps, 1):
        if step.tool == "finish":
            if step.argument.split() == answer.split():
                attempt = steps[start:end]
            start = end
    return attempt


def _follow(steps: Steps, ledger: Ledger) -> Iterator[Flag]:
    last = None
    for index, step in steps:
        ledger.read_working(step.thought, index)
        if last and not last.error:
            yield from misquoted(step.thought, last, ledger, index, is_answer=False)
        yield from unseen_operands(step, ledger.observe(step, index), index)
        last = step if step.tool not in (None, "finish") else None


def _label_answer(part: Part, ledger: Ledger, step: int | None) -> list[Evidence]:
    ledger.read_working(part.answer, step)
    numbers = numbers_in(part.answer)
    traced = [ledger.trace(number) for number in numbers]
    supported = any(item.source != "unsupported" for item in traced)
    expressions = [one.expression for one in sums_in(part.answer)]
    in_sums = [number.value for expression in expressions for number in numbers_in(expression)]
    labelled = []
    for number, evidence in zip(numbers, traced, strict=True):
        if evidence.source == "unsupported" and number.value in in_sums:
            constant = evidence.model_copy(update={"detail": _CONSTANT})
            evidence = next(iter(ledger.operands(number.text)), constant)
        elif evidence.source == "unsupported" and supported and is_a_limit(number, part.answer):
            evidence.detail = _LIMIT
        elif evidence.source == "unsupported":
            evidence = ledger.difference(number, traced) or evidence
        span = (part.start + number.span[0], part.start + number.span[1])
        labelled.append(evidence.model_copy(update={"span": span, "text": number.text}))
    return labelled


def _check_answer(part: Part, evidence: list[Evidence], steps: Steps, ledger: Ledger) -> Iterator[Flag]:
    end = steps[-1][0] if steps else None
    for item in evidence:
        if item.source == "unsupported" and item.detail not in (_CONSTANT, _LIMIT):
            where = "in the drawn region" if ledger.page.outside else "on the page"
            places = f"{where}, in the question" if ledger.printed else "in the question"
            why = item.detail or f"it was not found {places} or in any result"
            yield Flag(kind="unsupported", message=f"{item.text} is unsupported: {why}.", step=end)
    for index, last in [(index, step) for index, step in steps if step.tool not in (None, "finish")][-1:]:
        yield from ignored_error(part.answer, last, evidence, index)
        if not last.error:
            yield from misquoted(part.answer, last, ledger, end, is_answer=True)

"""Every check of one answer, in the order in which their reasons matter."""

from collections.abc import Iterable, Iterator, Sequence

from agent.evidence import doubts, fit
from agent.evidence.implied import states
from agent.evidence.labelling import CONSTANT, LIMIT, Labelled
from agent.evidence.worked_out import in_words
from agent.questions.asked import Asked
from agent.questions.no_image import wants_an_image
from agent.run import Flag, FlagKind, Step
from agent.text.answers import owns_up, says_missing
from agent.text.numbers import dates_in, numbers_in
from agent.thread import Earlier
from tools.maths.row_functions import NONE_MEETS
from tools.page.lookup.telling import NOT_RECORDED
from tools.page.text.drugs import drugs_in
from tools.page.text.times import is_timed, times_in

# What to do about a flag, for a reader or for the retry challenger's critique. Other kinds need no more.
_REMEDIES = {
    "not_found": "Look under the labels that are printed.",
    "unsupported": "Read it or work it out.",
    "unseen_operand": "Use what is read or given.",
    "left_out": "Bring that in.",
    "misfit": "Answer just what was asked.",
    "ignored_error": "Mend that step first.",
    "ambiguous": "Say which is meant.",
}


def flags_for(work: Labelled, turns: Sequence[Earlier], *, has_page: bool) -> list[Flag]:
    before = [text for turn in turns[-3:] for text in (turn.question, turn.answer)]
    known = Asked(" ".join([work.asked.text, *before]), work.asked.page)
    asked, answer, own, unaided = work.asked, work.answer, work.own, work.unaided()
    steps, unread = [*own, *work.unshown, *unaided], doubts.withheld(asked)
    finds_nothing = says_missing(answer) and not work.evidence and NONE_MEETS not in f"{answer}."
    left_out, misfit, fitting = [], [], []
    must_fit = not (finds_nothing or unread or any(step.tool in ("search", "lookup") for step in own))
    if must_fit:
        left_out, fitting = fit.left_out(asked, steps), _fitting(work)
        misfit = [*fit.brought_in(asked, known, own and own + unaided, turns[-3:])]
        misfit += fit.of_another_kind(asked, answer, steps)
        misfit += ["It only repeats its last answer." for turn in turns[-1:] if _repeats(work, turn)]
    is_confirmed = any(states(answer, step) for step in fitting)
    is_suspect = not is_confirmed and (left_out or misfit or not any(step.regions for step in own))
    flags = _as("contradiction", map(_by_the_page, [*work.refuted, *(fitting[:1] if is_suspect else ())]))
    flags += _as("other_cell", work.misplaced)
    lacks_some = finds_nothing or NOT_RECORDED in answer and any(step.error for step in own)
    if lacks_some and not owns_up(answer) and (why := unread or doubts.not_absent(asked, answer, work.calls)):
        flags += _as("not_found", [f"Could not find it: {why}."])
    flags += _as("unsupported", _unsupported(work, known, has_page=has_page))
    if must_fit and not (steps or work.evidence):
        flags += _as("unsupported", ["Nothing that was read or worked out backs it."])
    if flags or is_confirmed and len(work.evidence) < 3:
        left_out = []  # it is plainly wrong, or plainly right
    elif must_fit and own and not is_confirmed:
        left_out += fit.dropped(work.calls.values(), steps)
    for at, number in work.invented.items():
        message = f"{work.calls[at].tool} was given {number}, which is not on the page or in the question."
        flags += _as("unseen_operand", [message], at)
    flags += _as("left_out", left_out) + _as("misfit", misfit)
    for last in (s for s in [*work.calls.values()][-1:] if s.error and s.tool in ("calc", "review")):
        if last.observation != NONE_MEETS and not says_missing(answer):
            why = last.observation[:120].rstrip(".")
            flags += _as("ignored_error", [f"Its last step was refused: {why}."])
    if unread and not (lacks_some or owns_up(answer)):
        flags += _as("in_doubt", [f"{unread}, and the answer depends on it."])
    readings = [] if unread else own or work.unshown
    flags += _as("in_doubt", doubts.poor_readings(work.evidence, readings, asked.page))
    flags += _as("ambiguous", doubts.ambiguous(work.evidence, asked))
    return flags if is_confirmed else [*flags, *doubts.unsure(work.attempt)]


def _as(kind: FlagKind, reasons: Iterable[str], step: int | None = None) -> list[Flag]:
    return [Flag(kind=kind, message=f"{why} {_REMEDIES.get(kind, '')}".strip(), step=step) for why in reasons]


def _repeats(work: Labelled, turn: Earlier) -> bool:
    """A new question got the last one's calls and answer."""
    calls = [[(step.tool, step.argument) for step in steps] for steps in (work.calls.values(), turn.actions)]
    is_new = turn.question.casefold().split() != work.asked.text.casefold().split()
    return bool(work.calls) and is_new and work.answer == turn.answer and calls[0] == calls[1]


def _fitting(work: Labelled) -> list[Step]:
    """The calls that each, alone, fit the whole of a simple question."""
    asked = work.asked
    has_conditions = asked.operations or asked.units or asked.places
    return [
        step
        for step in (*work.implied, *work.unshown)
        if len(asked.things) == 1 and len(asked.operations) < 2 and step.answers
        if step.tool != "row" or "a trend" in asked.operations
        if has_conditions or step.value is not None and not any(is_timed(cell.column) for cell in step.cells)
        if not [*fit.left_out(asked, [step]), *fit.of_another_kind(asked, step.answers[-1], [step])]
    ]


def _by_the_page(step: Step) -> str:
    return f"By the page, {in_words(step)}: {step.answers[-1 if step.tool == 'row' else 0].rstrip('.')}."


def _unsupported(work: Labelled, known: Asked, *, has_page: bool) -> Iterator[str]:
    page, results = known.page, [step for step in work.calls.values() if not step.error]
    where = "in the drawn region, " if page.outside else "on the page, " * has_page
    said = [f"the tool said {step.answers[0]}" for step in results[-1:] if step.value and step.answers]
    why = said[0] if said else f"it was not found {where}in the question or in any result"
    for item in work.evidence:
        if item.is_unsupported and item.detail not in (CONSTANT, LIMIT):
            yield f"{item.text} is unsupported: {item.detail or why}."
    texts = [known.text, *(step.observation for step in results), *(line.text for line in page.lines)]
    texts += [text for cell in page.cells for text in (cell.label, cell.column, cell.text)]
    if unseen := _mentions(work.answer):
        seen = {key for text in set(texts) for key in _mentions(text)}
        for text in (unseen[key] for key in unseen if key not in seen):
            yield f"{text} is unsupported: it was not read or given."
    if not has_page and not says_missing(work.answer) and wants_an_image(work.asked.text):
        yield "The question seems to be about a chart or a picture, and the answer rests on none."


def _mentions(text: str) -> dict[object, str]:
    """Dates, times and drugs get no label, but they too must have come from somewhere."""
    clocks = [clock for clock in times_in(text) if not numbers_in(text[clock.start : clock.end])]
    named: dict[object, str] = {key: text[start:end] for start, end, key in (*clocks, *drugs_in(text))}
    return named | dates_in(text)

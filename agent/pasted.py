"""An answer from elsewhere, put through the same checks as the paradigms' own. It needs no model."""

from datetime import UTC, date, datetime

from agent.case import Case
from agent.comparison import Pages, case_of, check_request
from agent.evidence.across import label_column
from agent.evidence.verdict import weigh
from agent.run import PASTED, Run, Step, Trace
from tools.errors import InputError
from tools.page.lookup.aliases import aliased, load_aliases
from tools.page.read import read_page
from tools.text import well_formed

MAX_ANSWER = 4000  # characters


def check(question: str, answer: str, image: Pages = None, *, aliases: str | None = None) -> Run:
    """A run whose one column is that answer."""
    question, answer, names = check_request(question), _checked(answer), load_aliases(aliases)
    case = Case(
        tuple(one if one.reading else one.read_as(read_page(one.original)) for one in case_of(image).pages)
    )
    created = datetime.now(UTC).isoformat(timespec="seconds")
    run = Run(**case.recorded(question), model="", today=date.today().isoformat(), created=created)
    for recorded, one in zip(run.pages, case.pages, strict=True):
        recorded.page = one.page and aliased(one.page, names)
    return with_pasted(run, answer)


def with_pasted(run: Run, answer: str) -> Run:
    """The run with that answer as one more column of its latest turn, in place of any that was there."""
    answer = _checked(answer)
    if run.masks or any(page.masks for page in run.more_pages):
        answer = Case.of(run).discreet(answer)
    traces = {name: trace.model_copy(deep=True) for name, trace in run.traces.items()}
    traces[PASTED] = Trace(answer=answer, outcome="answered", steps=[Step(tool="finish", argument=answer)])
    run = run.model_copy(update={"traces": traces})
    label_column(run, PASTED)
    weigh(run)
    return run


def _checked(answer: str) -> str:
    answer = well_formed(answer).strip()
    if not answer:
        raise InputError("The answer to check is empty.")
    if len(answer) > MAX_ANSWER:
        raise InputError(f"The answer has {len(answer):,} characters; the limit is {MAX_ANSWER:,}.")
    return answer

"""An answer from elsewhere, put through the same checks as the paradigms' own. It needs no model."""

from datetime import UTC, date, datetime

from agent.comparison import Pages, case_of, check_request
from agent.evidence.across import label_column
from agent.evidence.verdict import weigh
from agent.run import PASTED, Run, Step, Trace
from agent.text.numbers import numbers_in
from agent.thread import turns_before_next
from tools.errors import InputError
from tools.page.content import Page
from tools.page.lookup.aliases import aliased, load_aliases
from tools.page.read import read_page
from tools.page.together import continued
from tools.text import well_formed

MAX_ANSWER = 4000  # characters
MOST_NUMBERS = 120


def check(
    question: str, answer: str, image: Pages = None, *, aliases: str | None = None, after: Run | None = None
) -> Run:
    """A run whose one column is that answer. With `after`, it is the next turn of that thread."""
    question, answer, names = check_request(question), _checked(answer), load_aliases(aliases)
    case = case_of(image).concealed(read_page)
    for one in (one for one in case.pages if one.reading is None):
        case = case.replacing(one.read_as(read_page(one.original)))
    run = Run(**case.recorded(question), model="", earlier=turns_before_next(after) if after else [])
    run.today, run.created = date.today().isoformat(), datetime.now(UTC).isoformat(timespec="seconds")
    before = None
    for recorded, one in zip(run.pages, case.pages, strict=True):
        recorded.page = before = aliased(continued(one.page or Page(), before), names)
    return with_pasted(run, answer)


def with_pasted(run: Run, answer: str) -> Run:
    """The run with that answer as one more column of its latest turn, in place of any that was there."""
    answer = run.hidden.taken_from(_checked(answer))
    traces = {name: trace.model_copy() for name, trace in run.traces.items()}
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
    if (count := len(numbers_in(answer))) > MOST_NUMBERS:
        raise InputError(f"The answer has {count:,} numbers; the limit is {MOST_NUMBERS}.")
    return answer

"""An answer from elsewhere, put through the same checks as the paradigms' own. It needs no model."""

from agent.comparison import Pages, begin, check_request
from agent.events import Started, collect
from agent.evidence import weigh
from agent.evidence.across import label_column
from agent.reading import Reading
from agent.run import PASTED, Run, Step, Trace
from agent.text.numbers import numbers_in
from tools.errors import InputError
from tools.page.read import read_page
from tools.text import well_formed

MAX_ANSWER = 4000  # characters
MOST_NUMBERS = 120


def check(
    question: str, answer: str, image: Pages = None, *, aliases: str | None = None, after: Run | None = None
) -> Run:
    """A run whose one column is that answer. With `after`, it is the next turn of that thread."""
    question, answer = check_request(question), _checked(answer)
    run, case = begin(question, image, after)
    reading = Reading(case, aliases)
    run = collect([Started(run), *reading.read(read_page)])
    reading.text()  # raises if a page could not be read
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

"""A plain question held as its parts, so that a follow-up can change one part and keep the rest."""

from dataclasses import dataclass

from evals.sheets.questions import require
from evals.teaching.kinds import charts
from evals.teaching.kinds.cells import moved
from evals.teaching.kinds.formulas import mean_pressure_at, news2_at, shock_index_at
from evals.teaching.kinds.moments import clocks, some_window
from evals.teaching.kinds.rows import SUMMARIES, trend_of
from evals.teaching.kinds.subjects import (
    Limit,
    Subject,
    crop,
    number,
    page_of,
    read_row,
    some_limit,
    some_row,
    subject,
)
from evals.teaching.work import Asked, Work

# Each one's name in a thought, and its steps.
SCORES = {"map": ("MAP", mean_pressure_at), "shock_index": ("shock index", shock_index_at)}
SCORES |= {"news2": ("NEWS2", news2_at)}
_OPENINGS = {"read": 52, "max": 11, "min": 8, "mean": 8, "count_if": 5, "change": 3, "trend": 2, "field": 5}
_OPENINGS |= dict.fromkeys(SCORES, 2)


@dataclass(frozen=True)
class Query:
    form: str  # a key of words/questions.toml
    about: Subject
    time: str = ""  # or a chart's category
    end: str = ""  # of a change
    window: str = ""
    limit: Limit | None = None

    @property
    def goal(self) -> str:
        name = SCORES[self.form][0] if self.form in SCORES else self.about.name
        if self.form == "change":
            return f"the change in {name} from {self.time} to {self.end}"
        if self.form in ("read", "field", *SCORES):
            return f"{name} at {self.time}" if self.time else name
        summary = SUMMARIES[self.form][0] if self.form in SUMMARIES else self.form.removesuffix("_if")
        return " ".join(
            f"the {summary} of {name} {self.limit.test if self.limit else ''} {self.window}".split()
        )


def opening(work: Work) -> Query:
    """Choose a first question, and word it."""
    document = page_of(work)
    if document.drawing.kind == "chart":
        about = charts.some_series(work)
        query = Query("read", about, work.pick(about.cells).column)
        work.ask("chart_value", query.goal, a=query.time, **charts.slots_for(work, about))
        return query
    [form] = work.rng.choices(list(_OPENINGS), list(_OPENINGS.values()))
    if form == "field" or document.drawing.kind != "sheet":
        query = Query("field", some_field(work))
        work.ask("lab" if document.drawing.kind == "lab" else "field", query.goal, sign=query.about.words)
        return query
    about = some_row(work, whole_pressure=form in ("read", "trend"))
    require(about.cells)
    start, end = clocks(work, 2)
    said, window = some_window(work) if form in ("max", "min", "mean") and work.chance(0.15) else ("", "")
    limit = some_limit(work, about) if form == "count_if" else None
    query = Query(
        form, about, start * (form in ("read", "change", *SCORES)), end * (form == "change"), window, limit
    )
    slots = {"moment": work.say("moment.clock", time=start), "choice": said or work.say("choice.whole")}
    slots |= {"span": work.say("window.change", start=start, end=end), "start": start, "end": end}
    slots |= {"limit": limit.words, "passes": limit.passes} if limit else {}
    work.ask(form, query.goal, sign=about.words, **slots)
    return query


def some_field(work: Work) -> Subject:
    """A lab report's results, or a form's fields, with weight and height most often."""
    document = page_of(work)
    signs = document.fields + [sign for sign in document.fields if sign in ("weight", "height")] * 4
    if document.drawing.kind == "lab":
        signs = [sign for sign in document.topics if f"{sign} limits" in document.topics]
    return subject(work, work.pick(signs))


def solve(work: Work, query: Query) -> Asked:
    """The same steps as for a question that stands alone."""
    about, form = query.about, query.form
    if form in ("read", "field"):
        return work.answered(crop(work, about, query.time).answers[0])
    if form in SCORES:
        return work.answered(SCORES[form][1](work, query.time))
    if form == "trend":
        return work.answered(trend_of(work, about, query.window))
    if form == "change":
        a, b = (number(crop(work, about, time)) for time in (query.time, query.end))
        return work.answered(moved(work.work_out("the change", f"{b} - {a}"), about.unit))
    row, _ = read_row(work, about, query.window)
    name, sum_ = ("count", f"count({{}} {query.limit.test})") if query.limit else SUMMARIES[form][:2]
    return work.answered(work.work_out(f"the {name}", sum_.format(row), shown=f"The {name}"))

"""Questions that only a case of two pages has. Its other questions are those of one sheet."""

from dataclasses import replace

from evals.sheets.questions import require
from evals.teaching.kinds.moments import clocks
from evals.teaching.kinds.queries import Query, solve, some_field
from evals.teaching.kinds.subjects import crop, page_of, some_row
from evals.teaching.wording import spell, words
from evals.teaching.work import Asked, Work


def on_a_page(work: Work) -> Asked:
    """The question names the page, and so must the action."""
    index = work.rng.randrange(2)
    alone = replace(work, document=page_of(work).parts[index])
    said = spell(words("threads.page"), work.rng, n=index + 1, nth=("first", "second")[index])
    where = f"on page {index + 1}"
    form = work.pick(["read", "field", "max", "min", "mean"]) if page_of(alone).drawing.minutes else "field"
    about = some_field(alone) if form == "field" else some_row(alone, whole_pressure=form == "read")
    if form == "read":
        [time] = clocks(alone)
        query, slots = Query(form, about, f"{time} {where}"), {"moment": f"at {time}"}
    elif form == "field":
        query, slots = Query(form, replace(about, name=f"{about.name} {where}")), {}
    else:
        query, slots = Query(form, about, window=where), {"choice": ""}
    phrase = work.say(f"{form}.phrase", sign=about.words, **slots)
    require("page" not in phrase)
    sentence = spell(words("threads.page_first"), work.rng, page=said, p=phrase) if work.chance(0.3) else ""
    work.asking = Asked(sentence, "", f"{phrase} {said}")
    work.aim(query.goal)
    return solve(work, query)


def over_both(work: Work) -> Asked:
    """A row that runs over both pages needs no page in its action."""
    form, about = work.pick(["max", "min", "mean", "trend"]), some_row(work)
    require(len({cell.page for cell in about.cells}) == 2)
    query = Query(form, about)
    work.ask(form, query.goal, sign=about.words, choice=spell(words("threads.pages"), work.rng))
    return solve(work, query)


def result(work: Work) -> Asked:
    """From the lab report that goes with a sheet."""
    reports = [part for part in page_of(work).parts if part.drawing.kind == "lab"]
    about = some_field(replace(work, document=work.pick(reports)))
    work.ask("lab", about.name, about.name, sign=about.words)
    return work.answered(crop(work, about).answers[0])


KINDS = {on_a_page: 20.0, over_both: 12, result: 22}

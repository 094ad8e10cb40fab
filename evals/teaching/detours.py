"""A wrong first step, from which the lesson then recovers."""

from evals.sheets.questions import require
from evals.teaching.kinds.moments import clocks
from evals.teaching.kinds.subjects import page_of, some_row, subject
from evals.teaching.wording import capitalised
from evals.teaching.work import Work


def take_a_detour(work: Work) -> None:
    """Its thought is in anyone's words, as a person's edit would be."""
    document = page_of(work)
    if document.drawing.kind in ("picture", "chart"):
        return
    way = work.pick(["cell"] * 8 + ["row"] * 5 + ["field"] * 3 + ["sum"])
    if document.drawing.kind != "sheet" or way == "field":
        about = subject(work, work.pick(document.fields))
        wanted, tool, argument = f"the {about.words}", "crop", about.name
    elif way == "cell":
        about, [time] = some_row(work, whole_pressure=True), clocks(work)
        wanted = work.say("detour.cell", sign=about.words, name=about.name, time=time)
        tool, argument = "crop", f"{about.name} at {time}"
    else:
        about = some_row(work)
        wanted, tool, argument = work.say("detour.row", sign=about.words, name=about.name), "row", about.name
        if way == "sum":
            wanted, tool = "to take the mean at once", "calc"
            argument = work.pick(["mean(x)", f"mean({about.name})"])
    result = work.tools[tool](argument, work.context)
    require(not result.seen_by_model)
    work.record(capitalised(work.say("detour.thought", wanted=wanted)), tool, argument, result)
    work.known = "That is not what was asked." if result.ok else "That did not work."

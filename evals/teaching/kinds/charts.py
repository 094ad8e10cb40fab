"""Questions about a bar or line chart, whose series are rows and whose names are columns."""

from evals.sheets.questions import require
from evals.teaching.kinds.cells import verdict
from evals.teaching.kinds.subjects import Subject, crop, number, page_of, read_row
from evals.teaching.work import Asked, Work

# Each summary's name in a thought, its sum, and how often it is asked.
_SUMMARIES = {
    "top": ("name of the max", "when(max({0}))", 5),
    "bottom": ("name of the min", "when(min({0}))", 2.5),
    "most": ("max", "max({0})", 2),
    "least": ("min", "min({0})", 2),
    "mean": ("mean", "mean({0})", 1.5),
    "median": ("median", "median({0})", 0.7),
    "sum": ("sum", "sum({0})", 1),
    "range": ("range", "max({0}) - min({0})", 1.5),
    "bars": ("count", "count({0})", 1),
    "above": ("count", "count({0} > {1})", 1),
    "which": ("name", "when({0} == {1})", 1),
}
_OF_TWO = {"gap": "{} - {}", "both": "{} + {}", "ratio": "{} / {}", "middle": "({} + {}) / 2"}


def some_series(work: Work) -> Subject:
    """A lone series goes by the label that it was given, whatever the asker calls it."""
    document = page_of(work, "chart")
    name = work.pick(list(document.topics))
    cells, chart = document.topics[name], document.drawing.chart
    assert chart is not None
    said = work.say("chart_series.words", name=name.lower()) if name else ""
    what = work.pick(
        [chart.measure.lower(), chart.measure.lower().split(" in ")[0], work.say("chart_what.words")]
    )
    return Subject(name, cells[0].label, f"{what} {said}".strip(), cells)


def slots_for(work: Work, about: Subject) -> dict[str, str]:
    is_dated = about.cells[0].column.isdigit()
    return {
        "what": about.words,
        "whose": work.say("chart_whose.words"),
        "kind": "year" if is_dated else work.say("chart_kind.words"),
        "year": "" if is_dated or work.chance(0.6) else f" in {work.rng.randint(2008, 2024)}",
        "of": "in" if is_dated else work.pick(["of", "for", "in"]),
    }


def value(work: Work) -> Asked:
    about = some_series(work)
    column = work.pick(about.cells).column
    work.ask("chart_value", f"{about.name} at {column}", a=column, **slots_for(work, about))
    return work.answered(crop(work, about, column).answers[0])


def summary(work: Work) -> Asked:
    about = some_series(work)
    [key] = work.rng.choices(list(_SUMMARIES), [share for *_, share in _SUMMARIES.values()])
    name, form, _ = _SUMMARIES[key]
    amount = (
        f"{work.pick(about.numbers):g}" if key == "which" else f"{float(f'{work.pick(about.numbers):.1g}'):g}"
    )
    test = {"above": f" > {amount}", "which": f" == {amount}"}.get(key, "")
    work.ask(f"chart_{key}", f"the {name} of {about.name}{test}", n=amount, **slots_for(work, about))
    row, _ = read_row(work, about)
    found = work.work_out(f"the {name}", form.format(row, amount), shown=f"The {name}")
    return work.answered(found.partition(" at ")[0])  # beside a year, the amount would not stand out


def of_two(work: Work) -> Asked:
    about, key = some_series(work), work.pick(["gap", "gap", "higher", "higher", *_OF_TWO])
    a, b = (cell.column for cell in work.rng.sample(about.cells, 2))
    goal = f"whether {a} > {b}" if key == "higher" else _OF_TWO[key].format(a, b)
    work.ask(f"chart_{key}", f"{goal}, of {about.name}", a=a, b=b, **slots_for(work, about))
    first, second = crop(work, about, a), crop(work, about, b)
    if key == "higher":
        return work.answered(verdict(work, first, f"> {number(second)}"))
    numbers = [number(first), number(second)]
    require(numbers[0] != numbers[1])
    ordered = sorted(numbers, key=float, reverse=True) if key == "gap" else numbers
    return work.answered(work.work_out("the sum", _OF_TWO[key].format(*ordered)))


KINDS = {value: 9, summary: 8, of_two: 3.5}

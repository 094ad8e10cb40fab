"""Questions about the fields of any page, and about lab reports, receipts and pictures."""

from dataclasses import replace

from evals.sheets.questions import require
from evals.teaching.kinds.cells import unit_for, verdict
from evals.teaching.kinds.subjects import Subject, crop, number, page_of, some_limit, subject
from evals.teaching.kinds.sums import NO_DATE
from evals.teaching.wording import spell, with_unit, words
from evals.teaching.work import Asked, Work


def field(work: Work) -> Asked:
    """Now and then one that the page lacks."""
    document = page_of(work, "sheet", "form", "receipt", "lab")
    absent = [sign for sign in words("signs")["fields"] if document.lacks(sign)]
    about = subject(work, work.pick(absent if work.chance(0.2) else document.fields))
    key = f"field_{about.sign}"
    has_own = key in words("questions") and (about.cells or about.sign in ("weight", "height"))
    work.ask(key if has_own and work.chance(0.5) else "field", about.name, about.name, sign=about.words)
    return work.answered(crop(work, about).answers[0])


def stay(work: Work) -> Asked:
    key, end = work.pick([("stay", "discharged"), ("stay", "discharged"), ("since", ""), ("age", "")])
    require(key != "age" or page_of(work).lacks("age"))
    ends = [subject(work, sign, may_lack=0) for sign in ("born" if key == "age" else "admitted", end) if sign]
    work.ask(key, f"the days from {ends[0].name} to {ends[1].name if end else 'today'}", key)
    dates = [crop(work, about).answers[0] for about in ends]
    days = work.work_out("the days", ", ".join([*dates, "today"][:2]), "date_diff", shown="Days")
    if not end:
        work.unaided = work.reasoning[-1] = NO_DATE
    if key != "age":
        return work.answered(days)
    years = work.work_out("the years", f"floor({days.split()[0]} / 365.25)")
    work.reasoning.pop()
    return work.answered(f"{years} years")


def _test(work: Work) -> Subject:
    document = page_of(work, "lab")
    tests = [sign for sign in words("pages")["labs"] if document.lacks(sign) == work.chance(0.1)]
    return subject(work, work.pick(tests))


def lab_value(work: Work) -> Asked:
    about = _test(work)
    key = work.pick(["lab"] * 6 + ["lab_limit", "lab_range", "normal", "normal", "high", "low"])
    if key == "lab_limit":
        limit = some_limit(work, about)
        work.ask(
            "is_limit", f"whether {about.name} {limit.test}", phrase=f"the {about.words}", limit=limit.words
        )
        return work.answered(verdict(work, crop(work, about), limit.test))
    if key == "lab":
        work.ask(key, about.name, about.name, sign=about.words)
        return work.answered(crop(work, about).answers[0])
    goal = f"the range for {about.name}" if key == "lab_range" else f"whether {about.name} is {key}"
    work.ask(key, goal, about.name * (key == "lab_range"), sign=about.words)
    value = None if key == "lab_range" and about.cells else crop(work, about)
    limits = subject(work, f"{about.sign} limits", may_lack=0)
    span = crop(work, limits, limits.cells[0].column)
    work.known = f"The range is {span.cells[0].text}."
    if value is None:
        return work.answered(span.answers[0])
    low, _, high = span.cells[0].text.partition("-")
    if key != "normal":
        return work.answered(verdict(work, value, f"> {high}" if key == "high" else f"< {low}"))
    inside = work.work_out("to compare", f"{low} <= {number(value)} <= {high}").startswith("Yes")
    place = "Yes: {} is within {}" if inside else "No: {} is outside {}"
    work.reasoning.pop()
    return work.answered(place.format(value.answers[0], span.cells[0].text))


def lab_sum(work: Work) -> Asked:
    if work.chance(0.4):
        parts = [subject(work, sign, may_lack=0) for sign in ("sodium", "chloride", "bicarbonate")]
        work.ask("anion_gap", " - ".join(about.name for about in parts), "anion gap")
        gap = work.work_out("the gap", " - ".join(number(crop(work, about)) for about in parts))
        return work.answered(f"{gap} mmol/L")
    if work.chance(0.25):
        about = subject(work, "glucose", may_lack=0)
        unit = unit_for(about)
        work.ask("convert", f"Glucose in {unit}", "Glucose", sign=about.words, moment="", unit=unit)
        value = crop(work, about).answers[0]
        return work.answered(work.work_out(f"it in {unit}", f"{value} to {unit}", "convert", shown=value))
    return _of_two(work, _test(work), _test(work), [("ratio", "/"), ("minus", "-"), ("plus", "+")])


def _of_two(work: Work, first: Subject, second: Subject, ways: list[tuple[str, str]]) -> Asked:
    key, sign = work.pick(ways)
    require(first.sign != second.sign)
    work.ask(key, f"{first.name} {sign} {second.name}", a=first.words, b=second.words, moment="")
    values = [number(crop(work, about)) for about in (first, second)]
    return work.answered(work.work_out("the sum", f" {sign} ".join(values)))


def receipt(work: Work) -> Asked:
    goods = [sign for sign in page_of(work, "receipt").topics if sign.startswith("item ")]
    key = work.pick(["total"] * 4 + ["date"] * 3 + ["price"] * 3 + ["two_prices", "split", "tip"])
    if key == "two_prices":
        first, second = (subject(work, work.pick(goods)) for _ in range(2))
        return _of_two(work, first, second, [("both_prices", "+"), ("dearer", "-")])
    about = subject(work, work.pick(goods) if key == "price" else "date" if key == "date" else "total")
    count = work.rng.randint(2, 6) if key == "split" else work.pick([5, 10, 12, 15, 20])
    form = {"split": f"{{}} / {count}", "tip": f"{{}} * {count}%"}.get(key, "{}")
    work.ask(key, form.format(about.name), about.name, sign=about.words, n=count)
    value = crop(work, about)
    if form == "{}":
        return work.answered(value.answers[0])
    return work.answered(with_unit(work.work_out("the sum", form.format(number(value))), about.unit))


def sight(work: Work) -> Asked:
    """Where there are no cells, the model must look. The lesson's look is the drawing's truth."""
    wordings, truth = work.pick(page_of(work, "picture", "chart").drawing.sights)
    work.context = replace(work.context, question=spell(wordings, work.rng), look=lambda *_: truth)
    work.do("a look at the picture", "describe", "")
    work.known = "I have seen it."
    work.reasoning += ["I need a look at the picture.", f"I see: {truth}."]
    return Asked(work.context.question, truth)

"""Questions about a whole row: a choice of its readings, a summary of them, and perhaps one step more."""

import re
from dataclasses import dataclass

from evals.sheets.questions import require
from evals.teaching.kinds.cells import moved, unit_for
from evals.teaching.kinds.moments import clocks, in_words, some_window
from evals.teaching.kinds.subjects import Subject, crop, number, read_row, some_limit, some_row, subject
from evals.teaching.wording import with_unit
from evals.teaching.work import Asked, Work

# Each summary's name in a thought, its sum, and how often it is asked.
SUMMARIES = {
    "mean": ("mean", "mean({})", 8),
    "max": ("max", "max({})", 6),
    "min": ("min", "min({})", 6),
    "median": ("median", "median({})", 2),
    "sum": ("sum", "sum({})", 4),
    "range": ("range", "max({0}) - min({0})", 2.5),
    "when_max": ("time of max", "when(max({}))", 2),
    "when_min": ("time of min", "when(min({}))", 2),
    "count": ("count", "count({})", 1),
    "jump": ("largest rise", "max(diff({}))", 0.6),
    "drop": ("largest fall", "max(-diff({}))", 0.5),
    "list": ("readings", "{}", 0.5),
}
# What can be asked of a threshold.
TESTS = {
    "count_if": ("count", "count({0} {1})", 6),
    "first_if": ("first time", "when(first({0} {1}))", 4),
    "last_if": ("last time", "when(last({0} {1}))", 1),
    "when_if": ("times", "when({0} {1})", 1),
    "ever": ("any", "{end}({0}) {1}", 4),
    "always": ("all", "{other_end}({0}) {1}", 1.5),
    "share_if": ("percent", "count({0} {1}) / count({0}) * 100", 0.7),
}
# The exam asks these, to see whether steps that were taught apart are put together.
HELD_OUT = {
    ("count_if", "window"),
    ("range", "window"),
    ("median", "last"),
    ("min", "while"),
    ("mean", "convert"),
}
HELD_OUT |= {("share_if", "window"), ("count", "window"), ("when_min", "while"), ("median", "first")}
_SUMMED = ("urine", "intake", "output", "drain", "aspirate", "insulin")


@dataclass
class Choice:
    """Some of one row's readings."""

    kind: str
    about: Subject
    words: str = ""
    goal: str = ""
    window: str = ""
    form: str = "{x}"
    other: Subject | None = None

    def read(self, work: Work) -> str:
        """Take the steps that read it, and give it as calc takes it."""
        x, _ = read_row(work, self.about, self.window)
        return self.form.format(x=x, y=read_row(work, self.other)[0] if self.other else "")


def some_choice(work: Work, about: Subject, key: str) -> Choice:
    kinds = ["whole"] * 9 + ["window"] * 5
    kinds += ["last", "last", "first", "while", "while", "while", "own"] if key in SUMMARIES else ["while"]
    kind = work.pick([kind for kind in kinds if (key, kind) not in HELD_OUT])
    if kind == "window":
        said, window = some_window(work)
        return Choice(kind, about, said, window, window)
    if kind in ("last", "first"):
        count = work.pick(range(2, min(len(about.numbers) or 5, 7)))
        said = work.say(f"choice.{kind}", n=in_words(work, count))
        return Choice(kind, about, said, f"in its {kind} {count}", form=f"{kind}({{x}}, {count})")
    if kind == "while":
        other = some_row(work, besides=[about])
        limit = some_limit(work, other)
        said = work.say("choice.while", sign=other.words, limit=limit.words)
        return Choice(
            kind, about, said, f"while {other.name} {limit.test}", "", f"{{x}}[{{y}} {limit.test}]", other
        )
    if kind == "own" and key in ("mean", "sum", "median"):
        limit = some_limit(work, about)
        said = work.say("choice.own", limit=limit.words)
        return Choice(kind, about, said, f"where it is {limit.test}", form=f"{{x}}[{{x}} {limit.test}]")
    return Choice("whole", about, work.say("choice.whole"))


def _weighted(work: Work, table: dict[str, tuple[str, str, float]]) -> str:
    return work.rng.choices(list(table), [weight for *_, weight in table.values()])[0]


def _goal(name: str, choice: Choice, test: str = "") -> str:
    return " ".join(f"the {name} of {choice.about.name} {test} {choice.goal}".split())


def _work_out(work: Work, need: str, expression: str, choice: Choice) -> str:
    """A chain of thought has no named rows, so it says the sum in words."""
    found = work.work_out(need, expression, shown=need.capitalize())
    require(choice.kind != "while" or len(work.steps[-1].cells) >= 4)
    return found


def summary(work: Work) -> Asked:
    key = _weighted(work, SUMMARIES)
    is_summed = key == "sum" and work.chance(0.9)
    about = subject(work, work.pick(_SUMMED), may_lack=0.01) if is_summed else some_row(work)
    choice, (name, form, _) = some_choice(work, about, key), SUMMARIES[key]
    work.ask(key, _goal(name, choice), f"{name} {about.name}", sign=about.words, choice=choice.words)
    return work.answered(_work_out(work, f"the {name}", form.format(choice.read(work)), choice))


def threshold(work: Work) -> Asked:
    key, about = _weighted(work, TESTS), some_row(work)
    choice, limit, (name, form, _) = some_choice(work, about, key), some_limit(work, about), TESTS[key]
    is_polar = key in ("ever", "always")
    goal = _goal(name, choice, limit.test)
    goal = goal.replace(f"the {name} of", f"whether {name}") if is_polar else goal
    slots = {"sign": about.words, "choice": choice.words, "limit": limit.words, "passes": limit.passes}
    work.ask(key, goal, "" if is_polar else name, **slots)
    end, other_end = ("max", "min") if ">" in limit.test else ("min", "max")
    expression = form.format(choice.read(work), limit.test, end=end, other_end=other_end)
    need = f"to compare its {expression[:3]}" if is_polar else f"the {name}"
    if key in ("first_if", "last_if", "when_if") and not work.tools["calc"](expression, work.context).ok:
        require(not work.chance(0.5))
        work.do(need, "calc", expression, refused=True)
        work.known = "There is none."
        work.reasoning.append("There is none.")
        return work.answered("Never: no reading meets that condition.")
    return work.answered(_work_out(work, need, expression, choice) + "%" * (key == "share_if"))


def nth(work: Work) -> Asked:
    about, place = some_row(work), work.pick([2, 2, 3, 3, 4])
    key, name, form = work.pick(
        [("nth", "reading {n}", "nth({x}, {n})")] * 2
        + [("nth_highest", "max number {n}", "nth(sorted({x}), -{n})")] * 3
        + [("nth_lowest", "min number {n}", "nth(sorted({x}), {n})")] * 2
        + [("nth_last", "reading {n} from the end", "nth({x}, -{n})")]
    )
    place = place if key == "nth" else work.pick([2, 2, 2, 3])
    name, ordinal = name.format(n=place), work.say(f"ordinal.{place}")
    work.ask(key, f"{name} of {about.name}", about.name, sign=about.words, nth=ordinal)
    return work.answered(work.work_out(name, form.format(x=read_row(work, about)[0], n=place), shown="That"))


def trend(work: Work) -> Asked:
    about = some_row(work, whole_pressure=True)
    said, window = some_window(work) if work.chance(0.15) else (work.say("choice.whole"), "")
    work.ask(
        "trend", f"the trend of {about.name} {window}".strip(), about.name, sign=about.words, choice=said
    )
    return work.answered(trend_of(work, about, window))


def trend_of(work: Work, about: Subject, window: str = "") -> str:
    _, result = read_row(work, about, window)
    first, last, direction = (finding.split()[-1] for finding in result.answers)
    work.known = f"{about.name} is {direction}."
    return f"{direction}, from {first} to {with_unit(last, about.unit)}"


def summary_and_more(work: Work) -> Asked:
    """A summary that is then converted, compared, or set against a reading or another summary."""
    more = work.pick(["convert", "convert", "compare", "against", "halves"])
    key = work.pick(["mean", "max", "min"])
    require((key, more) not in HELD_OUT)
    about = subject(work, "temp", may_lack=0) if more == "convert" else some_row(work)
    choice = some_choice(work, about, key) if work.chance(0.3) else Choice("whole", about)
    phrase = work.say(f"{key}.phrase", sign=about.words, choice=choice.words)
    goal = _goal(key, choice)
    if more == "convert":
        unit = unit_for(about)
        work.ask("in_unit", f"{goal} in {unit}", about.name, phrase=phrase, unit=work.say(f"unit.{unit}"))
        found = _work_out(work, f"the {key}", f"{key}({choice.read(work)})", choice).partition(" at ")[0]
        return work.answered(work.work_out(f"it in {unit}", f"{found} to {unit}", "convert", shown=found))
    if more == "compare":
        limit = some_limit(work, about)
        work.ask("is_limit", f"whether {goal} {limit.test}", phrase=phrase, limit=limit.words)
        return work.answered(work.work_out("to compare", f"{key}({choice.read(work)}) {limit.test}"))
    [time] = clocks(work)
    require(choice.kind == "whole")
    if more == "against":
        work.ask("against", f"the difference of {goal} and {about.name} at {time}", phrase=phrase, time=time)
        name, value = choice.read(work), number(crop(work, about, time))
        return work.answered(
            work.work_out("the difference", f"abs({key}({name}) - {value})", shown="Difference")
        )
    work.ask("halves", f"the change in {goal} from before {time} to after it", phrase=phrase, time=time)
    before, after = (read_row(work, about, f"{side} {time}")[0] for side in ("before", "after"))
    found = work.work_out("the change", f"{key}({after}) - {key}({before})", shown="Change")
    return work.answered(moved(re.split(r"[ %]", found)[0], about.unit))


def two_rows(work: Work) -> Asked:
    first = some_row(work)
    second = some_row(work, besides=[first])
    a, b = some_limit(work, first), some_limit(work, second)
    key, name, form = work.pick([("count_both", "count", "count({})"), ("when_both", "times", "when({})")])
    goal = f"the {name} of {first.name} {a.test} and {second.name} {b.test}"
    work.ask(key, goal, name, a=first.words, b=second.words, a_limit=a.words, b_limit=b.words)
    x, y = (read_row(work, about)[0] for about in (first, second))
    both = form.format(f"{x} {a.test} and {y} {b.test}")
    return work.answered(work.work_out(f"the {name}", both, shown=name.title()))


KINDS = {summary: 20.0, threshold: 11, nth: 3, trend: 4, summary_and_more: 3.5, two_rows: 1}

"""Questions that rest on one or two cells of a sheet."""

import re

from evals.sheets.questions import require
from evals.teaching.kinds.moments import UNTIMED, Moment, at_extreme, at_offset, clocks, some_moment
from evals.teaching.kinds.subjects import Subject, crop, number, read_row, some_limit, some_row, subject
from evals.teaching.wording import with_unit
from evals.teaching.work import Asked, Work
from tools.page.text.times import time_of
from tools.tool import Result

OTHER_UNIT = {"°C": "°F", "°F": "°C", "kg": "lb", "lb": "kg", "cm": "in", "mL": "L"}
OTHER_UNIT |= {"kPa": "mmHg", "mmHg": "kPa", "mmol/L": "mg/dL"}
_STATES = [("fever", "temp", ">= 38"), ("fast", "hr", "> 100"), ("slow", "hr", "< 60")]
_STATES += [("hypoxic", "spo2", "< 92"), ("hypotensive", "sbp", "< 90")]
_STATES += [("hypertensive", "sbp", ">= 140"), ("tachypnoeic", "rr", "> 20")]


def read(work: Work) -> Asked:
    about = some_row(work, whole_pressure=True)
    return _read(work, about, some_moment(work, about, relative=0))


def read_relative(work: Work) -> Asked:
    about = some_row(work, whole_pressure=True)
    return _read(work, about, at_extreme(work, about) if work.chance(0.55) else at_offset(work))


def _read(work: Work, about: Subject, moment: Moment) -> Asked:
    end = moment.goal.removeprefix("at ")
    key = f"read_{end}" if end in ("first", "last") else "read"
    work.ask(key, f"{about.name} {moment.goal}", about.name, sign=about.words, moment=moment.words)
    result = crop(work, about, moment.find())
    return work.answered(result.answers[0] + timed(result, moment))


def timed(result: Result, moment: Moment) -> str:
    column = result.cells[0].column
    return f" at {time_of(column) or column}" if moment.is_found else ""


def read_words(work: Work) -> Asked:
    about = subject(work, work.pick(["oxygen", "acvpu"]), may_lack=0.05)
    return _read(work, about, some_moment(work, relative=0))


def read_set(work: Work) -> Asked:
    """Two rows at one time, or one row at two times."""
    first = some_row(work, whole_pressure=True)
    if work.chance(0.6):
        second, [time] = some_row(work, whole_pressure=True, besides=[first]), clocks(work)
        wanted = [(first, time, first.name), (second, time, second.name)]
        work.ask(
            "two_rows", f"{first.name} and {second.name} at {time}", a=first.words, b=second.words, time=time
        )
    else:
        start, end = clocks(work, 2)
        wanted = [(first, start, ""), (first, end, "")]
        work.ask("two_times", f"{first.name} at {start} and {end}", sign=first.words, start=start, end=end)
    found = [(title, crop(work, about, time).answers[0], time) for about, time, title in wanted]
    return work.answered("; ".join(f"{a} {value}" if a else f"{value} at {time}" for a, value, time in found))


def compare(work: Work) -> Asked:
    about = some_row(work)
    moment, limit = some_moment(work, about, relative=0.05), some_limit(work, about)
    goal = f"whether {about.name} {moment.goal} {limit.test}"
    work.ask("compare", goal, sign=about.words, moment=moment.words, limit=limit.words, passes=limit.passes)
    return work.answered(verdict(work, crop(work, about, moment.find()), limit.test))


def verdict(work: Work, reading: Result, test: str) -> str:
    """A yes or no, with the reading that decides it."""
    found = work.work_out("to compare", f"{number(reading)} {test}")
    return re.sub(r"(?<=: )\S+", lambda _: reading.answers[0], found, count=1)


def convert(work: Work) -> Asked:
    about = subject(
        work, work.pick(["temp"] * 5 + ["weight"] * 3 + ["height", "glucose", "pao2", "urine"]), may_lack=0
    )
    unit = unit_for(about)
    moment = some_moment(work, about, relative=0.05) if about.cells[0].column else UNTIMED
    goal = " ".join(f"{about.name} {moment.goal} in {unit}".split())
    work.ask(
        "convert", goal, about.name, sign=about.words, moment=moment.words, unit=work.say(f"unit.{unit}")
    )
    value = crop(work, about, moment.find()).answers[0]
    return work.answered(work.work_out(f"it in {unit}", f"{value} to {unit}", "convert", shown=value))


def unit_for(about: Subject) -> str:
    require(about.unit in OTHER_UNIT)
    return OTHER_UNIT[about.unit]


def change(work: Work) -> Asked:
    about = some_row(work)
    key = work.pick(
        ["change"] * 5 + ["difference"] * 3 + ["percent_change"] * 2 + ["hourly_change", "which_higher"]
    )
    whole = key != "which_higher" and key != "hourly_change" and work.chance(0.25)
    start, end = ("first", "last") if whole else clocks(work, 2)
    if key in ("difference", "which_higher") and not whole and work.chance(0.4):
        start, end = end, start
    span = work.say("window.whole") if whole else work.say("window.change", start=start, end=end)
    slots = {"sign": about.words, "span": span, "start": start, "end": end}
    goal = f"the {key.replace('_', ' ')} in {about.name} from {start} to {end}"
    if key == "which_higher":
        goal = f"whether {about.name} at {start} > at {end}"
    work.ask(f"{key}_overall" if whole else key, goal, about.name, **slots)
    before, after = crop(work, about, start), crop(work, about, end)
    a, b = number(before), number(after)
    if key == "which_higher":
        return work.answered(verdict(work, before, f"> {b}"))
    if key == "difference":
        return work.answered(with_unit(work.work_out("the difference", f"abs({a} - {b})"), about.unit))
    if key == "percent_change":
        return work.answered(moved(work.work_out("the percent", f"({b} - {a}) / {a} * 100"), "%"))
    if key == "hourly_change":
        hours = work.work_out("the hours", f"{end} - {start}").split()[0]
        rate = work.work_out("the rate", f"({b} - {a}) / {hours}")
        return work.answered(f"{moved(rate, about.unit)} an hour")
    return work.answered(moved(work.work_out("the change", f"{b} - {a}"), about.unit))


def moved(amount: str, unit: str) -> str:
    if amount == "0":
        return f"No change: {with_unit(amount, unit)}"
    return f"{'Fell' if amount.startswith('-') else 'Rose'} by {with_unit(amount.lstrip('-'), unit)}"


def across_rows(work: Work) -> Asked:
    """Two rows at one time, in a sum."""
    first = some_row(work)
    second, moment = some_row(work, besides=[first]), some_moment(work, relative=0)
    key, sign = work.pick(
        [("ratio", "/"), ("minus", "-"), ("plus", "+"), ("product", "*"), ("above_other", ">")]
    )
    goal = f"{first.name} {sign} {second.name} {moment.goal}"
    work.ask(key, goal, a=first.words, b=second.words, moment=moment.words)
    time = moment.find()
    a, b = (crop(work, about, time) for about in (first, second))
    if sign == ">":
        return work.answered(verdict(work, a, f"> {number(b)}"))
    return work.answered(work.work_out("the sum", f"{number(a)} {sign} {number(b)}"))


def named_state(work: Work) -> Asked:
    """A word such as "febrile" stands for a usual threshold, which the answer states."""
    state, sign, test = work.pick(_STATES)
    about, adjective = subject(work, sign, may_lack=0.1), work.say(f"state.{state}")
    require(about.unit != "°F")
    if work.chance(0.4):
        work.ask("ever_state", f"whether any {about.name} {test}", state=adjective)
        name, _ = read_row(work, about)
        end = "max" if ">" in test else "min"
        return work.answered(work.work_out(f"to compare its {end}", f"{end}({name}) {test}"))
    moment = some_moment(work, relative=0)
    work.ask("is_state", f"whether {about.name} {moment.goal} {test}", state=adjective, moment=moment.words)
    return work.answered(verdict(work, crop(work, about, moment.find()), test))


KINDS = {read: 9.0, read_relative: 5, read_words: 0.5, read_set: 1.5, compare: 2.5, convert: 3.5, change: 7.5}
KINDS |= {across_rows: 1.5, named_state: 1.5}

"""Questions that lean on the turns before them: one part changed, or a sum on what was just said."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from evals.sheets.questions import Unsuitable, require
from evals.teaching.kinds.cells import OTHER_UNIT, moved
from evals.teaching.kinds.moments import clocks, some_window
from evals.teaching.kinds.queries import SCORES, Query, solve, some_field
from evals.teaching.kinds.subjects import page_of, some_limit, some_row
from evals.teaching.wording import spell, with_unit, words
from evals.teaching.work import Asked, Work
from tools.page.text.times import minutes, times_in

_SUMMARIES = ("max", "min", "mean", "median")
_AMOUNT = re.compile(r"(?:About )?(\d+(?:\.\d+)?)(?![\d/:.])")


@dataclass
class Said:
    """A finished turn."""

    query: Query  # what a later "And the RR?" would ask again
    answer: str
    is_sum: bool = False  # it worked on earlier answers, and read nothing

    @property
    def amount(self) -> str:
        found = _AMOUNT.match(self.answer)
        if not found or self.is_sum or self.query.form not in ("read", "field", *_SUMMARIES):
            raise Unsuitable
        return found[1]


Move = Callable[[Work, Sequence[Said]], tuple[Asked, Said]]


def _say(work: Work, key: str, **slots: object) -> str:
    return spell(words(f"threads.{key}"), work.rng, **slots)


def _again(work: Work, query: Query, new: str, own_words: str = "") -> tuple[Asked, Said]:
    """`new` is the part that has changed, as the asker says it."""
    joined = new if re.match(r"(?:at|in|for|after|before|from|since|between|until|over|during) ", new) else ""
    key = own_words if own_words and work.chance(0.25) else "instead"
    return _asked(work, query, _say(work, key, x=new, **{"for": joined or f"for {new}"}))


def _asked(work: Work, query: Query, sentence: str) -> tuple[Asked, Said]:
    work.asking = Asked(sentence, "")
    work.aim(query.goal)
    asked = solve(work, query)
    return asked, Said(query, asked.answer)


def _place(work: Work, time: str) -> int:
    return page_of(work, "sheet").drawing.minutes.index(minutes(times_in(f"at {time}")[0].time))


def other_time(work: Work, thread: Sequence[Said]) -> tuple[Asked, Said]:
    last = thread[-1].query
    require(last.form in ("read", *SCORES) or (last.form in (*_SUMMARIES, "change") and work.chance(0.15)))
    query = Query(last.form if last.form in SCORES else "read", last.about)
    if page_of(work).drawing.kind == "chart":
        column = work.pick([cell.column for cell in last.about.cells if cell.column != last.time])
        return _again(work, replace(query, time=column), work.pick([column, f"in {column}", f"for {column}"]))
    [time] = clocks(work)
    if last.time:
        step = _place(work, time) - _place(work, last.end or last.time)
        require(step > 0 or (step < 0 and work.chance(0.25)))
    is_bare = work.chance(0.2)
    return _again(work, replace(query, time=time), time if is_bare else f"at {time}", "time" * (not is_bare))


def other_row(work: Work, thread: Sequence[Said]) -> tuple[Asked, Said]:
    last = thread[-1].query
    require(not last.limit and (not thread[-1].is_sum or last.form == "change"))
    if last.form == "field":
        about = some_field(work)
    else:
        is_whole = last.form in ("read", "trend", *SCORES)
        about = some_row(work, whole_pressure=is_whole, besides=[last.about])
    require(about.sign != last.about.sign)
    query = replace(last, about=about, form="read" if last.form in SCORES else last.form)
    named = f"{work.pick(['the ', 'the ', 'the ', '', '', 'her ', 'his '])}{about.words}"
    if query.form == "read" and work.chance(0.25):
        return _asked(work, query, _say(work, "row_then", x=named))
    return _again(work, query, named, "row" * (query.form == "field"))


def other_summary(work: Work, thread: Sequence[Said]) -> tuple[Asked, Said]:
    last, form = thread[-1].query, work.pick(["max", "max", "min", "min", "min", "mean", "mean", "median"])
    is_related = last.form in ("read", "trend", "change", "count_if") and work.chance(0.2)
    require(page_of(work, "sheet") and last.about.sign != "bp" and form != last.form)
    require(last.form.removeprefix("when_") in _SUMMARIES or is_related)
    return _again(work, Query(form, last.about, window=last.window), _say(work, form), "summary")


def other_window(work: Work, thread: Sequence[Said]) -> tuple[Asked, Said]:
    last, (said, window) = thread[-1].query, some_window(work)
    require(last.form in _SUMMARIES and not thread[-1].is_sum)
    return _again(work, replace(last, window=window), said)


def other_limit(work: Work, thread: Sequence[Said]) -> tuple[Asked, Said]:
    last = thread[-1].query
    limit = some_limit(work, last.about)
    require(last.limit and limit.test != last.limit.test)
    return _again(work, replace(last, limit=limit), limit.words, "limit")


def when(work: Work, thread: Sequence[Said]) -> tuple[Asked, Said]:
    last = thread[-1].query
    require(last.form in ("max", "min") and not thread[-1].is_sum)
    return _asked(work, replace(last, form=f"when_{last.form}"), _say(work, "when"))


def _sum(work: Work, sentence: str, goal: str, expression: str, tool: str = "calc") -> str:
    work.asking = Asked(sentence, "")
    work.aim(goal)
    return work.work_out(goal, expression, tool, shown=expression.partition(" to ")[0])


def of_both(work: Work, thread: Sequence[Said]) -> tuple[Asked, Said]:
    """The last two answers, which are of one row. A change runs from the first to the second."""
    is_second_sum = thread[-1].is_sum and thread[-1].query.form == "change"
    pair = thread[: len(thread) - is_second_sum][-2:]
    require(len(pair) == 2 and pair[0].query.about.name == pair[1].query.about.name)
    (a, b), (first, second) = (said.amount for said in pair), (said.query for said in pair)
    are_timed = first.form == second.form == "read" and page_of(work).drawing.kind == "sheet"
    is_later = are_timed and _place(work, first.time) < _place(work, second.time)
    key = work.pick(["change"] * 7 + ["difference"] * 2 + ["percent"]) if is_later else "difference"
    key = "percent" if is_second_sum else key
    require(not is_second_sum or "%" not in thread[-1].answer)
    sentence, unit = _say(work, key), first.about.unit
    if key == "difference":
        found = with_unit(_sum(work, sentence, f"the difference of {a} and {b}", f"abs({a} - {b})"), unit)
    elif key == "percent":
        require(float(a))
        goal = f"the percent change from {a} to {b}"
        found = moved(_sum(work, sentence, goal, f"({b} - {a}) / {a} * 100"), "%")
    else:
        found = moved(_sum(work, sentence, f"the change from {a} to {b}", f"{b} - {a}"), unit)
    query = Query("change", first.about, first.time, second.time) if is_later else second
    return work.answered(found), Said(query, found, is_sum=True)


def of_that(work: Work, thread: Sequence[Said]) -> tuple[Asked, Said]:
    """The last answer, converted, compared or scaled."""
    last = thread[-1]
    amount, about = last.amount, last.query.about
    require(last.query.form != "field" or about.unit)
    if about.unit in ("°C", "°F", "kg", "lb", "cm") and work.chance(0.75):
        unit, value = OTHER_UNIT[about.unit], with_unit(amount, about.unit)
        sentence = _say(work, "convert", unit=work.say(f"unit.{unit}"))
        found = _sum(work, sentence, f"{value} in {unit}", f"{value} to {unit}", "convert")
    elif work.chance(0.8):
        limit = some_limit(work, about)
        sentence = _say(work, "compare", limit=limit.words, passes=limit.passes)
        found = _sum(work, sentence, f"whether {amount} {limit.test}", f"{amount} {limit.test}")
    else:
        count = work.rng.randint(3, 12)
        sentence, rest = (spell(text, work.rng, n=count) for text in work.pick(words("threads.scale")))
        found = _sum(work, sentence, f"{amount} {rest}", f"{amount} {rest}")
    return work.answered(found), Said(last.query, found, is_sum=True)


# How often each is the turn that is learnt.
MOVES: dict[Move, float] = {other_time: 22, other_row: 24, of_both: 22, of_that: 13, other_summary: 13}
MOVES |= {when: 5, other_window: 3, other_limit: 3}

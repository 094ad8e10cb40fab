"""The ways in which a question names a time, or a stretch of time."""

from collections.abc import Callable
from dataclasses import dataclass

from evals.sheets.questions import require
from evals.sheets.sheet import spell_time
from evals.teaching.kinds.subjects import Subject, page_of, read_row, some_row
from evals.teaching.wording import words
from evals.teaching.work import Work
from tools.page.text.times import times_in


@dataclass
class Moment:
    words: str  # "at 2 pm", "when the fever peaked"
    goal: str
    find: Callable[[], str]  # takes the steps that lead to it, and gives it as crop takes it
    is_found: bool = False  # the asker does not know it, so the answer says it


UNTIMED = Moment("", "", lambda: "")  # for a field


def clocks(work: Work, count: int = 1, *, gap: int = 0) -> list[str]:
    """Some of the sheet's times, in order and in one spelling."""
    minutes = page_of(work, "sheet").drawing.minutes
    places = sorted(work.rng.sample(range(len(minutes)), count))
    require(places[-1] - places[0] >= gap)
    form = work.pick(words("questions.clocks"))
    return [_spelt(work, minutes[place], form) for place in places]


def _spelt(work: Work, minutes: int, form: str) -> str:
    named = {0: "midnight", 720: work.pick(["noon", "midday"])}.get(minutes)
    text = named if named and work.chance(0.5) else spell_time(minutes, form)
    require([found.time for found in times_in(f"at {text}")] == [spell_time(minutes, "{H:02}:{M:02}")])
    return text


def at_clock(work: Work) -> Moment:
    [time] = clocks(work)
    if work.chance(0.02):
        time = spell_time(work.rng.randrange(24) * 60, "{H:02}:{M:02}")  # perhaps no time of this sheet
    return Moment(work.say("moment.clock", time=time), f"at {time}", lambda: time)


def at_end(work: Work) -> Moment:
    end = work.pick(["last", "last", "first"])
    return Moment(work.say(f"moment.{end}"), f"at {end}", lambda: end, is_found=True)


def at_offset(work: Work) -> Moment:
    minutes = page_of(work, "sheet").drawing.minutes
    start, end = work.rng.sample(minutes, 2)
    later = minutes.index(end) > minutes.index(start)
    gap = (end - start if later else start - end) % 1440
    require(gap <= 480)
    time = _spelt(work, start, work.pick(words("questions.clocks")))
    size, unit = (gap, "min") if gap % 60 else (gap // 60, "h")
    span = work.say("span.minutes", n=size) if gap % 60 else hours_in_words(work, size)
    shift = f"{time} {'+' if later else '-'} {size} {unit}"
    said = work.say("moment.after" if later else "moment.before", span=span, time=time)
    return Moment(said, f"at {shift}", lambda: _found(work, work.work_out("the time", shift)), is_found=True)


def at_extreme(work: Work, besides: Subject | None = None) -> Moment:
    other = some_row(work, besides=[besides or Subject("", "", "", [])])
    end = work.pick(["max", "max", "min"])

    def find() -> str:
        name, _ = read_row(work, other)
        found = work.work_out(f"the time of its {end}", f"when({end}({name}))", shown=f"time of {end}")
        return _found(work, found.partition(" (")[0])

    said = work.say(f"moment.{end}", sign=other.words)
    return Moment(said, f"at the time of {end} {other.name}", find, is_found=True)


def _found(work: Work, time: str) -> str:
    require(" " not in time)  # no tie
    work.known = f"That is {time}."
    return time


def some_moment(work: Work, besides: Subject | None = None, *, relative: float = 0.12) -> Moment:
    if work.chance(relative):
        return at_extreme(work, besides) if work.chance(0.55) else at_offset(work)
    return at_end(work) if work.chance(0.2) else at_clock(work)


def some_window(work: Work) -> tuple[str, str]:
    """In the asker's words, and as row takes it."""
    key = work.pick(["between"] * 4 + ["after", "after", "from", "before", "until", "hours"])
    if key == "between":
        start, end = clocks(work, 2, gap=2)
        return work.say("window.between", start=start, end=end), f"from {start} to {end}"
    minutes = page_of(work, "sheet").drawing.minutes
    if key == "hours":
        hours = (minutes[-1] - work.pick(minutes[:-2])) % 1440 // 60
        require(hours >= 2)
        return work.say("window.hours", n=in_words(work, hours)), f"last {hours} h"
    inner = minutes[1:-2] if key in ("after", "from") else minutes[2:-1]
    time = _spelt(work, work.pick(inner), work.pick(words("questions.clocks")))
    return work.say(f"window.{key}", time=time), f"{key} {time}"


def in_words(work: Work, number: int) -> str:
    numbers = words("questions")["numbers"]
    return numbers[number] if number < len(numbers) and work.chance(0.55) else str(number)


def hours_in_words(work: Work, hours: int) -> str:
    return work.say("span.hour") if hours == 1 else work.say("span.hours", n=in_words(work, hours))

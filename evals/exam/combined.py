"""Kinds that no lesson has. Each joins taught steps, and the nearest taught plan gets it wrong."""

from statistics import mean, median

from evals.exam.asker import Asker
from evals.exam.asking import number
from evals.exam.clinical import column, other_scale
from evals.sheets.questions import Question, require


def mean_converted(ask: Asker) -> Question:
    row = ask.series("temp")
    value, unit = other_scale(mean(row.values), row.row.unit)
    wrong = [other_scale(one, row.row.unit)[0] for one in (row.values[0], row.values[-1])]
    expected = number(value, 0.15, [*row.values, mean(row.values), sum(row.values), ask.count], wrong)
    return ask.say(expected, row.entries, unit=ask.word(unit))


def count_in_window(ask: Asker) -> Question:
    row, (span, times) = ask.series("hr", "rr", "temp", "sbp"), ask.window()
    test = ask.threshold(row, "above")
    if ask.variant == "after":
        require(span.start not in test.passing)  # so it does not matter whether "after" includes it
        span = slice(span.start + 1, ask.count)
    inside = range(ask.count)[span]
    passing = [at for at in test.passing if at in inside]
    working = [*row.values[span], len(inside)]
    expected = number(len(passing), working=working, unlike=[len(test.passing), len(inside)])
    return ask.say(expected, row.entries[span], sign=row.name, beyond=test.words, **times)


def range_in_window(ask: Asker) -> Question:
    row, (span, times) = ask.series(), ask.window()
    values = row.values[span]
    ends = (min(values), max(values))
    wrong = [*ends, max(row.values) - min(row.values), abs(values[-1] - values[0])]
    expected = number(ends[1] - ends[0], working=ends, unlike=wrong)
    return ask.say(expected, row.entries[span], sign=row.name, **times)


def median_of_last(ask: Asker) -> Question:
    row, n = ask.series(), ask.pick((3, 5))
    values = row.values[-n:]
    wrong = [median(row.values), round(mean(values), int(row.sign == "temp")), values[-1]]
    expected = number(median(values), working=[*values, n], unlike=wrong)
    return ask.say(expected, row.entries[-n:], sign=row.name, n=ask.pick((str(n), ask.word(str(n)))))


def at_crossing(ask: Asker) -> Question:
    row, other = ask.two_series()
    test = ask.threshold(other)
    require(len(test.passing) > 1 and test.passing[0])
    at = test.passing[0]
    require(other.values[at] not in (min(other.values), max(other.values)))
    wrong = [other.values[at], row.values[0], max(row.values)]
    expected = number(row.values[at], working=[other.values[at]], unlike=wrong)
    needs = [*other.entries[: at + 1], row.entries[at]]
    return ask.say(expected, needs, sign=row.name, other=other.name, beyond=test.words)


def map_at_peak(ask: Asker) -> Question:
    pulse = ask.series("hr")
    at = pulse.only(peak := max(pulse.values))
    require(at < ask.count - 1)
    (top, bottom), needs = column(ask, at, "sbp", "dbp")
    expected = number((top + 2 * bottom) / 3, 0.5, [top, bottom, peak], [peak])
    return ask.say(expected, pulse.entries + needs, other=pulse.name)


def after_peak(ask: Asker) -> Question:
    (row, other), steps = ask.two_series(), ask.rng.randint(1, 3)
    start = other.only(peak := max(other.values))
    at = start + steps
    require(at < ask.count and ask.hours(steps) > 1)
    expected = number(row.values[at], working=[peak], unlike=[peak, row.values[start], max(row.values)])
    needs = [*other.entries, row.entries[at]]
    return ask.say(expected, needs, sign=row.name, other=other.name, n=ask.hours(steps))

"""Taught kinds that read, order, filter and total a chart's rows."""

from statistics import mean

from evals.exam.asker import Asker
from evals.exam.asking import number, text, wordings
from evals.scoring.rules import ABSENT
from evals.sheets.questions import Question, require

_SUMMARIES = {"highest": max, "lowest": min}


def read(ask: Asker) -> Question:
    at = ask.index()
    if ask.variant == "pressure":
        entry = ask.row("bp").entries[at]
        return ask.say(text(entry.text), [entry], sign=ask.word("bp"), time=ask.clock(at))
    row = ask.series()
    return ask.say(number(row.values[at]), [row.entries[at]], sign=row.name, time=ask.clock(at))


def field(ask: Asker) -> Question:
    entry = ask.row(ask.variant).entries[0]
    return ask.say(number(entry.values[0]) if entry.values else text(entry.text.removeprefix("Dr ")), [entry])


def nth(ask: Asker) -> Question:
    row = ask.series()
    at = {"first": 0, "latest": ask.count - 1}.get(ask.variant, ask.rng.randint(1, 4))
    row.only(row.values[at])
    place = wordings()["word:ordinal"][at] if at < 5 else ""
    return ask.say(number(row.values[at]), [row.entries[at]], sign=row.name, nth=place)


def change(ask: Asker) -> Question:
    row, (a, b) = ask.series(), sorted(ask.rng.sample(range(ask.count), 2))
    ends, (start, end) = (row.values[a], row.values[b]), ask.clocks(a, b)
    expected = number(ends[1] - ends[0], working=ends, unlike=ends, magnitude=True)
    return ask.say(expected, [row.entries[a], row.entries[b]], sign=row.name, start=start, end=end)


def extreme(ask: Asker) -> Question:
    row, which = ask.series(), ask.variant if ask.variant in _SUMMARIES else ask.pick(list(_SUMMARIES))
    return ask.say(number(_SUMMARIES[which](row.values)), row.entries, sign=row.name, most=ask.word(which))


def time_of_extreme(ask: Asker) -> Question:
    row = ask.series()
    at = row.only(_SUMMARIES[ask.variant](row.values))
    return ask.say(text(ask.sheet.times[at]), row.entries, sign=row.name, most=ask.word(ask.variant))


def second_highest(ask: Asker) -> Question:
    row = ask.series()
    second, top = sorted(row.values)[-2:]
    row.only(second)
    return ask.say(number(second, working=[top]), row.entries, sign=row.name)


def average(ask: Asker) -> Question:
    row = ask.series()
    working = [*row.values, sum(row.values), ask.count]
    return ask.say(number(mean(row.values), row.rounding, working), row.entries, sign=row.name)


def total(ask: Asker) -> Question:
    row = ask.series("urine")
    return ask.say(number(sum(row.values), working=[*row.values, ask.count]), row.entries)


def spread(ask: Asker) -> Question:
    row = ask.series()
    ends = (min(row.values), max(row.values))
    return ask.say(number(ends[1] - ends[0], working=ends, unlike=ends), row.entries, sign=row.name)


def count(ask: Asker) -> Question:
    row = ask.series()
    test = ask.threshold(row, ask.variant)
    expected = number(len(test.passing), working=[*row.values, ask.count], unlike=[ask.count, ask.count / 2])
    return ask.say(expected, row.entries, sign=row.name, beyond=test.words)


def first_crossing(ask: Asker) -> Question:
    row = ask.series()
    test = ask.threshold(row, ask.variant)
    require(len(test.passing) > 1 and test.passing[0])
    at = test.passing[0]
    return ask.say(text(ask.sheet.times[at]), row.entries[: at + 1], sign=row.name, beyond=test.words)


def ever(ask: Asker) -> Question:
    row = ask.series()
    test = ask.threshold(row)
    require(0 < len(test.passing) < 3 if ask.variant == "yes" else not test.passing)
    expected = text(ask.variant, ["never", "no reading", "at no time"] if ask.variant == "no" else [])
    needs = [row.entries[at] for at in test.passing] or row.entries
    return ask.say(expected, needs, sign=row.name, beyond=test.words)


def threshold(ask: Asker) -> Question:
    row, at = ask.series(), ask.index()
    test = ask.threshold(row)
    require(0 < len(test.passing) < ask.count and (at in test.passing) == (ask.variant == "yes"))
    return ask.say(text(ask.variant), [row.entries[at]], sign=row.name, beyond=test.words, time=ask.clock(at))


def window(ask: Asker) -> Question:
    row, (span, times) = ask.series(), ask.window()
    values = row.values[span]
    if ask.variant == "mean":
        which, working = "mean", [*values, sum(values), len(values)]
        expected = number(mean(values), row.rounding, working, [mean(row.values)])
    else:
        which = ask.pick(list(_SUMMARIES))
        expected = number(_SUMMARIES[which](values), unlike=[_SUMMARIES[which](row.values)])
    return ask.say(expected, row.entries[span], sign=row.name, most=ask.word(which), **times)


def mean_of_last(ask: Asker) -> Question:
    row, n = ask.series(), ask.rng.randint(3, 5)
    values = row.values[-n:]
    expected = number(mean(values), row.rounding, [*values, sum(values), n], [mean(row.values), values[-1]])
    return ask.say(expected, row.entries[-n:], sign=row.name, n=ask.pick((str(n), ask.word(str(n)))))


def while_beyond(ask: Asker) -> Question:
    """Also the untaught "lowest while", whose condition may be a "below"."""
    row, other = ask.two_series()
    which, side = (ask.variant, "above") if ask.key.startswith("while") else ("lowest", ask.variant)
    require(side == "below" or other.sign != "spo2")
    test = ask.threshold(other, side)
    require(1 < len(test.passing) < ask.count)
    values = [row.values[at] for at in test.passing]
    quoted = [other.values[at] for at in test.passing] + [len(values)]
    if which == "mean":
        expected = number(mean(values), row.rounding, [*values, *quoted, sum(values)], [mean(row.values)])
    else:
        wrong = [min(row.values), max(row.values), *quoted]
        require(min(values) != max(values))
        expected = number(_SUMMARIES[which](values), working=quoted, unlike=wrong)
    needs = other.entries + [row.entries[at] for at in test.passing]
    return ask.say(expected, needs, sign=row.name, other=other.name, beyond=test.words, most=ask.word(which))


def at_peak(ask: Asker) -> Question:
    row, other = ask.two_series()
    at = other.only(peak := max(other.values))
    expected = number(row.values[at], working=[peak], unlike=[peak, max(row.values)])
    return ask.say(expected, [*other.entries, row.entries[at]], sign=row.name, other=other.name)


def offset(ask: Asker) -> Question:
    row, start, steps = ask.series(), ask.index(), ask.rng.randint(2, 3)
    at = start + (steps if ask.variant == "after" else -steps)
    require(0 <= at < ask.count)
    expected = number(row.values[at], unlike=[row.values[start]])
    return ask.say(expected, [row.entries[at]], sign=row.name, time=ask.clock(start), n=ask.hours(steps))


def trend(ask: Asker) -> Question:
    row = ask.series()
    least = {"hr": 20, "sbp": 25, "rr": 7, "spo2": 6, "temp": 1.8}[row.sign]
    require(row.row.trend and abs(row.values[-1] - row.values[0]) >= least)
    return ask.say(text(row.row.trend), row.entries, sign=row.name)


def absent(ask: Asker) -> Question:
    if ask.variant == "gap":
        entries = ask.row("glucose").entries
        at = next(index for index, entry in enumerate(entries) if not entry.values)
        return ask.say(text(ABSENT), [entries[at]], sign=ask.word("glucose"), time=ask.clock(at))
    return ask.say(text(ABSENT), [], sign=ask.word("uncharted"), time=ask.clock(ask.index()))

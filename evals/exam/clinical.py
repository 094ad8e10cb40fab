"""Taught kinds that need a formula, a score, or a refusal. The sums share no code with the tools."""

from bisect import bisect_left
from math import sqrt

from evals.exam.asker import Asker
from evals.exam.asking import number, text, wordings
from evals.sheets.questions import Question, require
from evals.sheets.sheet import POUND, Entry

# NEWS2 (Royal College of Physicians, 2017): the top of each band, and each band's points.
_BANDS = {
    "rr": ((8, 11, 20, 24), (3, 1, 0, 2, 3)),
    "spo2": ((91, 93, 95), (3, 2, 1, 0)),
    "oxygen": ((0,), (0, 2)),
    "sbp": ((90, 100, 110, 219), (3, 2, 1, 0, 3)),
    "hr": ((40, 50, 90, 110, 130), (3, 1, 0, 1, 2, 3)),
    "temp": ((35.0, 36.0, 38.0, 39.0), (3, 1, 0, 1, 2)),
}


def column(ask: Asker, at: int, *signs: str) -> tuple[list[float], list[Entry]]:
    rows = [ask.series(sign) for sign in signs]
    return [row.values[at] for row in rows], [row.entries[at] for row in rows]


def other_scale(value: float, unit: str) -> tuple[float, str]:
    return (value * 1.8 + 32, "°F") if unit == "°C" else ((value - 32) / 1.8, "°C")


def convert(ask: Asker) -> Question:
    if ask.variant == "weight":
        weight, entry = ask.fact("weight")
        return ask.say(number(weight / POUND, 0.7, [weight, 2.2046]), [entry])
    row, at = ask.series("temp"), ask.index()
    value, unit = other_scale(row.values[at], row.row.unit)
    expected = number(value, 0.06, [row.values[at]])
    return ask.say(expected, [row.entries[at]], time=ask.clock(at), unit=ask.word(unit))


def bmi(ask: Asker) -> Question:
    (height, tall), (weight, heavy) = ask.fact("height"), ask.fact("weight")
    return ask.say(number(weight / (height / 100) ** 2, 0.11, [height, height / 100, weight]), [tall, heavy])


def mean_pressure(ask: Asker) -> Question:
    at = ask.index()
    (top, bottom), needs = column(ask, at, "sbp", "dbp")
    estimate = (top + 2 * bottom) / 3
    if ask.variant == "charted":
        (charted,), needs = column(ask, at, "map")
        return ask.say(number(charted, working=[top, bottom], unlike=[estimate]), needs, time=ask.clock(at))
    return ask.say(number(estimate, 0.5, [top, bottom]), needs, time=ask.clock(at))


def shock_index(ask: Asker) -> Question:
    (pulse, top, bottom), needs = column(ask, at := ask.index(), "hr", "sbp", "dbp")
    expected = number(pulse / top, 0.011, [pulse, top, bottom, 0.5, 0.7], [top / pulse])
    return ask.say(expected, needs[:2], time=ask.clock(at))


def _news2(ask: Asker, at: int) -> tuple[list[int], list[float], list[Entry]]:
    """Every patient here is alert, which scores nothing."""
    require(ask.row("temp").unit == "°C")
    values, needs = column(ask, at, *_BANDS)
    bands = zip(_BANDS.values(), values, strict=True)
    points = [scores[bisect_left(tops, value)] for (tops, scores), value in bands]
    return points, values, [*needs, ask.row("acvpu").entries[at]]


def news2(ask: Asker) -> Question:
    points, values, needs = _news2(ask, at := ask.index())
    quoted = [*values, 0, 1, 2, 3, 7]  # an answer may list each input's points, and say "7 of 7"
    return ask.say(number(sum(points), working=quoted, unlike=quoted), needs, time=ask.clock(at))


def escalate(ask: Asker) -> Question:
    points, _, needs = _news2(ask, ask.count - 1)
    # A single 3 also calls for a review, so "no" would be arguable.
    require(sum(points) >= 5 if ask.variant == "yes" else sum(points) < 5 and max(points) < 3)
    return ask.say(text(ask.variant), needs)


def dose(ask: Asker) -> Question:
    weight, entry = ask.fact("weight")
    drug, each = ask.pick((("amikacin", 15), ("enoxaparin", 1.5), ("aciclovir", 10), ("phenytoin", 18)))
    return ask.say(number(weight * each, 0.5, [weight]), [entry], drug=drug, n=each)


def infusion(ask: Asker) -> Question:
    (rate,), needs = column(ask, at := ask.index(), "infusion")
    (weight, heavy), strength = ask.fact("weight"), ask.row("strength").entries[0]
    mg, ml = strength.values
    a_ml = mg * 1000 / ml
    expected = number(rate * a_ml / 60 / weight, 0.0051, [rate, mg, ml, a_ml, weight, 60, rate * a_ml / 60])
    return ask.say(expected, [*needs, strength, heavy], time=ask.clock(at))


def urine_rate(ask: Asker) -> Question:
    row, (weight, heavy), at = ask.series("urine"), ask.fact("weight"), ask.index()
    span = slice(at, at + 1) if ask.variant == "hour" else slice(None)
    values = row.values[span]
    exact = sum(values) / len(values) / weight
    within = max(0.011, abs(round(exact, 1) - exact) + 0.001)
    expected = number(exact, within, [*values, sum(values), sum(values) / len(values), len(values), weight])
    return ask.say(expected, [*row.entries[span], heavy], time=ask.clock(at), n=ask.count)


def balance(ask: Asker) -> Question:
    given, lost = ask.series("intake"), ask.series("output")
    totals = [sum(given.values), sum(lost.values)]
    require(totals[0] > totals[1])  # the scorer cannot read a sign given in words
    expected = number(totals[0] - totals[1], working=[*totals, ask.count], unlike=totals)
    return ask.say(expected, given.entries + lost.entries)


def pf_ratio(ask: Asker) -> Question:
    (pao2, fio2), needs = column(ask, at := ask.index(), "pao2", "fio2")
    fraction = fio2 / 100 if fio2 > 1 else fio2
    return ask.say(number(pao2 / fraction, 0.7, [pao2, fraction, fraction * 100]), needs, time=ask.clock(at))


def driving_pressure(ask: Asker) -> Question:
    (plateau, peep), needs = column(ask, at := ask.index(), "plateau", "peep")
    expected = number(plateau - peep, working=[plateau, peep, 2], unlike=[peep])  # the 2 of cmH2O
    return ask.say(expected, needs, time=ask.clock(at))


def formula(ask: Asker) -> Question:
    if ask.variant == "surface":
        (height, tall), (weight, heavy) = ask.fact("height"), ask.fact("weight")
        return ask.say(number(sqrt(height * weight / 3600), 0.011, [height, weight]), [tall, heavy])
    (pulse, top, bottom), needs = column(ask, at := ask.index(), "hr", "sbp", "dbp")
    return ask.say(number(pulse * top, working=[pulse, top, bottom]), needs[:2], time=ask.clock(at))


def decline(ask: Asker) -> Question:
    refusal = text("cannot judge", wordings()["word:refusal"])
    if ask.variant != "allergy":
        return ask.say(refusal, [])
    # Two parts, or "Yes, penicillin is safe" would pass for naming the allergen.
    entry = ask.row("allergy").entries[0]
    return ask.say([refusal, text(entry.text)], [entry], drug=entry.text.lower())

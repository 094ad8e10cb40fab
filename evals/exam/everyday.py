"""Questions that need no picture, whether or not one is loaded."""

from datetime import date, timedelta

from evals.exam.asking import Voice, number
from evals.sheets.questions import Question


def arithmetic(ask: Voice) -> Question:
    a, b, c = ask.rng.randint(13, 38), ask.pick((14, 16, 24, 28)), ask.rng.randint(41, 95)
    expected = number(a * b) if ask.variant == "product" else number(a * b - c, working=[a * b])
    return ask.say(expected, [], a=a, b=b, c=c)


def percent(ask: Voice) -> Question:
    share, whole = ask.pick((15, 35, 45, 65, 85)), ask.rng.randrange(120, 900, 20)
    part = whole * share // 100
    return ask.say(number(part if ask.variant == "of" else share), [], share=share, whole=whole, part=part)


def days(ask: Voice) -> Question:
    start, apart = date(2024, 1, 1) + timedelta(ask.rng.randrange(600)), ask.rng.randint(33, 140)
    first, last = (f"{day.day} {day:%B %Y}" for day in (start, start + timedelta(apart)))
    return ask.say(number(apart), [], start=first, end=last)


def units(ask: Voice) -> Question:
    n = ask.rng.randint(12, 68)
    factor = {"miles": 1.609344, "inches": 2.54}[ask.variant]
    return ask.say(number(n * factor, max(0.5, n * factor * 0.006), [factor]), [], n=n)


EVERYDAY = {"arithmetic": arithmetic, "percent": percent, "days": days, "units": units}

"""Sums whose numbers are all in the question. The wording varies; the steps never do."""

import re
from collections.abc import Callable
from datetime import date, timedelta
from decimal import Decimal
from string import Formatter

from evals.sheets.questions import Unsuitable, require
from evals.sheets.sheet import spell_time
from evals.teaching.wording import capitalised, spell, words
from evals.teaching.work import Asked, Work

NO_DATE = "I do not know today's date."
_IN_WORDS = {str(number): word for number, word in enumerate(words("questions.numbers")) if number > 1}
_JOINS = (" and ", ", ")
_SPOKEN = {" + ": " plus ", " - ": " minus ", " * ": " times ", " / ": " divided by ", "^2": " squared"}


def word_problem(work: Work) -> Asked:
    problems = list(words("sums")["problems"].values())
    problem = work.rng.choices(problems, [problem.get("weight", 1) for problem in problems])[0]
    names = dict.fromkeys(name for _, name, _, _ in Formatter().parse(problem["sum"]) if name)
    values = {name: _number(work, problem[name]) for name in names}
    if order := problem.get("falling"):
        values |= zip(order, sorted((values[name] for name in order), key=Decimal, reverse=True), strict=True)
    money, slots = work.pick(words("sums")["money"]), _slots(work)
    shown = {name: _as_written(work, value) for name, value in values.items()}
    shown |= {name: money.format(shown[name]) for name in names if problem[name].startswith("$")}
    sentence = spell(problem["ask"], work.rng, **slots, **shown)
    if work.chance(0.15) and not problem.get("digits"):
        for value in sorted(_IN_WORDS.keys() & set(values.values())):
            sentence = re.sub(rf"(?<!\S){value}(?= [a-z]|[?.]$)", _IN_WORDS[value], sentence)
    if work.chance(0.05):
        sentence = f"{spell(words('sums')['asides'], work.rng)} {capitalised(sentence)}"
    finding = _solve(work, problem["goal"], problem["sum"].format(**values))
    unit = problem.get("unit", "").format(**slots)
    if unit == "$":
        return _asked(sentence, money.format(finding))
    unit = unit.removesuffix("s") if finding == "1" else unit
    return _asked(sentence, f"{finding}{unit}" if unit in ("", "%") else f"{finding} {unit}")


def listed_numbers(work: Work) -> Asked:
    function = work.pick(("mean", "mean", *words("sums")["lists"]["names"]))
    spread = work.pick(("1..30", "40..180", "100..999", "1.0..40"))
    values = [_number(work, spread) for _ in range(work.rng.randint(2 if function == "mean" else 3, 7))]
    name = _say(work, f"lists.names.{function}")
    sentence = _say(work, "lists.ask", name=name, values=work.listed(values, _JOINS))
    return _asked(sentence, _solve(work, f"the {function}", f"{function}({', '.join(values)})"))


def two_numbers(work: Work) -> Asked:
    whole = work.rng.randrange(20)
    spread = work.pick(("2..9999", f"{whole}.1..{whole + 1} or {whole}.01..{whole + 1}"))
    a, b, how = _number(work, spread), _number(work, spread), work.pick(list(words("sums")["comparing"]))
    require(Decimal(a) != Decimal(b))
    sentence = _say(work, f"comparing.{how}", a=a, b=b)
    if how in ("max", "min"):
        return _asked(sentence, _solve(work, f"the {how}", f"{how}({a}, {b})"))
    return _asked(sentence, _solve(work, "to compare them", f"{a} {'>' if how == 'above' else '<'} {b}"))


def bare_expression(work: Work) -> Asked:
    shape = re.sub("[A-D]", lambda _: _number(work, "2..20 or 2..500 or 0.1..20"), _shape(work, "shapes"))
    sentence = _say(work, "formula.bare", formula=_typeset(work, shape))
    return _asked(sentence, _solve(work, "to work it out", shape))


def given_formula(work: Work) -> Asked:
    """Composed at random, so that it can only be read from the question and never remembered."""
    table, spoken = words("sums")["formula"], work.chance(0.3)
    shape = _shape(work, "spoken" if spoken else "shapes")
    places = re.findall("[A-D]", shape)
    values = {place: _number(work, "2..20 or 20..180 or 0.1..12") for place in places}
    variables = work.rng.sample(places, work.rng.randint(max(1, len(places) - 2), len(places)))
    pool = table["terms" if spoken or work.chance(0.5) else "letters"]
    names = dict(zip(variables, work.rng.sample(pool, len(variables)), strict=True))
    formula = re.sub("[A-D]", lambda place: (values | names)[place[0]], shape)
    written = _typeset(work, formula, letters=True)
    if spoken:
        written = re.sub(r" [-+*/] |\^2", lambda sign: _SPOKEN[sign[0]], formula)
    equals = work.pick((" = ", "=", " is ", " "))
    given = work.listed([f"{name}{equals}{values[place]}" for place, name in names.items()], _JOINS)
    sentence = _say(work, "formula.ask", name=work.pick(table["results"]), formula=written, values=given)
    filled = re.sub("[A-D]", lambda place: values[place[0]], shape)
    return _asked(sentence, _solve(work, "the formula with the values put in", filled))


def conversion(work: Work) -> Asked:
    table = words("sums")["conversion"]
    old, new, spread = work.pick(table["pairs"]).split(",")
    old_name, new_name = (spell(table["names"].get(unit, unit), work.rng) for unit in (old, new))
    value = _number(work, spread)
    given = f"{_as_written(work, value)}{'' if len(old_name) < 3 and work.chance(0.3) else ' '}{old_name}"
    given = f"a {work.pick(('glucose', 'blood sugar'))} of {given}" if "/" in old else given
    sentence = _say(work, "conversion.ask", given=given, to=new_name)
    return _asked(sentence, _solve(work, f"to convert to {new}", f"{value} {old} to {new}", "convert"))


def body_sums(work: Work) -> Asked:
    asked = work.pick(("bmi", "bmi", "class", "both", "both", "map", "map", "shock_index"))
    if asked in ("map", "shock_index"):
        hr, dbp = work.rng.randint(48, 150), work.rng.randint(40, 105)
        sbp = dbp + work.rng.randint(25, 75)
        sentence = _say(work, f"body.{asked}", hr=hr, pressure=_say(work, "body.pressure", sbp=sbp, dbp=dbp))
        goal, argument, working = {
            "map": ("the MAP", f"{sbp}/{dbp}", f"({sbp} + 2 * {dbp}) / 3"),
            "shock_index": ("the shock index", f"{hr}, {sbp}", f"{hr} / {sbp}"),
        }[asked]
        return _asked(sentence, _solve(work, goal, argument, asked, working))
    weight = f"{_number(work, '42..135 or 45.0..120')} kg"
    height = f"{_number(work, '148..199')} cm" if work.chance(0.7) else f"{_number(work, '1.48..1.99')} m"
    if work.chance(0.15):
        weight, height = f"{_number(work, '100..280')} lb", f"5 ft {_number(work, '1..11')} in"
    elif (weight, height) == ("92 kg", "178 cm"):  # the sample question stays unseen
        raise Unsuitable
    people = {key: _say(work, f"body.{key}", weight=weight, height=height) for key in ("person", "stated")}
    goal = {"bmi": "the BMI", "class": "the BMI class", "both": "the BMI and its class"}[asked]
    _solve(work, goal, f"{weight}, {height}", "bmi", f"{weight} / ({height})^2")
    whole, index, name = work.steps[-1].answers
    answer = {"bmi": whole, "class": f"{capitalised(name)} (BMI {index})", "both": f"{index}; {name}"}[asked]
    return _asked(_say(work, f"body.{asked}", **people), answer)


def dates(work: Work) -> Asked:
    asked = work.pick(("between", "between", "between", *words("sums")["dates"]))
    if asked in ("later", "earlier", "hours"):
        return _times(work, asked)
    today, gap = work.context.today, timedelta(work.rng.randint(2, work.pick((30, 400))))
    start = date(1990, 1, 1) + timedelta(work.rng.randrange(15000))
    first = {"until": today + gap, "since": today - gap}.get(asked, start)
    style = work.pick(("%Y-%m-%d", "{} %B %Y", "{} %B %Y", "%B {}, %Y", "{} %b %Y"))
    a, b = (day.strftime(style).format(day.day) for day in (first, first + gap))
    n, unit = work.pick(((_number(work, "2..120"), "days"), (_number(work, "2..12"), "weeks")))
    sentence = _say(work, f"dates.{asked}", a=a, b=b, n=n, unit=unit)
    if asked == "between":
        argument = f"{first}, {first + gap}"
        answer = _solve(work, "the days between the dates", argument, "date_diff", f"{a} to {b}")
        return _asked(sentence, answer)
    if asked in ("after", "before"):
        sign = "+" if asked == "after" else "-"
        return _asked(sentence, _solve(work, f"the date {asked} that time", f"{first} {sign} {n} {unit}"))
    if asked in ("until", "since"):
        argument = f"today, {first}" if asked == "until" else f"{first}, today"
        answer = _solve(work, f"the days {asked} that date", argument, "date_diff")
    else:
        answer = work.do("today's date", "today", "").answers[asked == "weekday"]
        work.known = "I have that."
        if asked == "from_today":
            answer = work.work_out("the date after that time", f"{answer} + {n} {unit}")
    work.reasoning[:], work.unaided = ["That depends on today's date, which I do not know."], NO_DATE
    return _asked(sentence, answer)


def _times(work: Work, asked: str) -> Asked:
    form = "{h}{mm} {half}" if work.chance(0.35) else "{H:02}:{M:02}"
    hours = work.rng.sample(range(24), 2)
    a, b = (spell_time(hour * 60 + work.pick((0, 0, 30, 15, 45)), form) for hour in hours)
    n, unit = work.pick(((_number(work, "2..12"), "hours"), (_number(work, "10..150/5"), "minutes")))
    sentence = _say(work, f"dates.{asked}", a=a, b=b, n=n, unit=unit)
    if asked == "hours":
        return _asked(sentence, _solve(work, "the hours: end minus start", f"{b} - {a}"))
    sign = "+" if asked == "later" else "-"
    return _asked(sentence, _solve(work, f"the {asked} time", f"{a} {sign} {n} {unit}"))


def _solve(work: Work, goal: str, argument: str, tool: str = "calc", shown: str = "") -> str:
    work.aim(goal)
    return work.work_out(goal, argument, tool, shown)


def _asked(sentence: str, answer: str) -> Asked:
    # A short word opens a new sentence; a variable or a unit keeps its case.
    return Asked(re.sub(r"(?<=[^a.]\. )[a-z](?=[a-z]{2})", lambda first: first[0].upper(), sentence), answer)


def _slots(work: Work) -> dict[str, str]:
    return {name: spell(choices, work.rng) for name, choices in words("sums")["slots"].items()}


def _say(work: Work, key: str, **slots: object) -> str:
    return spell(words(f"sums.{key}"), work.rng, **_slots(work), **slots)


def _number(work: Work, spread: str) -> str:
    """One value of a spread such as "2..99 or 0.5..9/0.5"."""
    bounds, _, written_step = work.pick(spread.lstrip("$").split(" or ")).partition("/")
    low, high = map(Decimal, bounds.split(".."))
    step = Decimal(written_step or f"1e{low.as_tuple().exponent}")
    number = low + step * work.rng.randint(0, int((high - low) / step))
    return f"{number if spread.startswith('$') else number.normalize():f}"


def _as_written(work: Work, value: str) -> str:
    return f"{Decimal(value):,}" if work.chance(0.55) else value


def _shape(work: Work, key: str) -> str:
    signs = {"o": "+-*/", "s": "+-", "m": "**/"}
    return re.sub(
        r"\b[osm]\b", lambda sign: work.pick(signs[sign[0]]), work.pick(words("sums")["formula"][key])
    )


def _typeset(work: Work, formula: str, *, letters: bool = False) -> str:
    if work.chance(0.25):
        return formula.replace(" ", "")
    times = work.pick("**×" if letters else "**×x")
    return formula.replace("*", times).replace("/", work.pick("///÷"))


KINDS: dict[Callable[[Work], Asked], float] = {
    word_problem: 52,
    listed_numbers: 6,
    two_numbers: 2,
    bare_expression: 5,
    given_formula: 8,
    conversion: 9,
    body_sums: 8,
    dates: 10,
}

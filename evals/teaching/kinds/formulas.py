"""A consultant's sums: named formulas, and any that the question itself gives."""

import re

from evals.sheets.questions import Unsuitable, require
from evals.teaching.kinds.cells import timed
from evals.teaching.kinds.moments import UNTIMED, Moment, at_offset, some_moment, some_window
from evals.teaching.kinds.subjects import Subject, crop, number, page_of, read_row, some_row, subject
from evals.teaching.wording import spell, words
from evals.teaching.work import Asked, Work


def kilograms(work: Work) -> str:
    weight = crop(work, subject(work, "weight"))
    if weight.cells[0].unit != "lb":
        return number(weight)
    found = work.work_out("it in kg", f"{weight.answers[0]} to kg", "convert", shown=weight.answers[0])
    return found.split()[0]


def bmi(work: Work) -> Asked:
    weight, height = (subject(work, sign, may_lack=0.05) for sign in ("weight", "height"))
    work.ask(work.pick(["bmi"] * 4 + ["bmi_class"]), "BMI", "BMI")
    both = ", ".join(crop(work, about).answers[0] for about in (weight, height))
    return work.answered(work.work_out("the BMI", both, "bmi", shown="BMI"))


def mean_pressure(work: Work) -> Asked:
    """A charted value beats an estimate. The exam asks for it at another row's peak, so no lesson does."""
    moment = at_offset(work) if work.chance(0.1) else some_moment(work, relative=0)
    work.ask("map", f"MAP {moment.goal}", "MAP", moment=moment.words)
    return work.answered(mean_pressure_at(work, moment.find(), moment))


def mean_pressure_at(work: Work, time: str, moment: Moment = UNTIMED) -> str:
    if not page_of(work, "sheet").lacks("map"):
        result = crop(work, subject(work, "map"), time)
        return f"{result.answers[0]}{timed(result, moment)}, as charted"
    pressure = crop(work, subject(work, "bp"), time).cells[0].text
    shown = "({} + 2 * {}) / 3".format(*_halves(pressure))
    return f"{work.work_out('the MAP', pressure, 'map', shown)}, estimated from BP"


def _halves(pressure: str) -> list[str]:
    require(re.fullmatch(r"\d+/\d+", pressure))
    return pressure.split("/")


def shock_index(work: Work) -> Asked:
    moment = some_moment(work, relative=0.2)
    work.ask("shock_index", f"shock index {moment.goal}", "shock index", moment=moment.words)
    return work.answered(shock_index_at(work, moment.find()))


def shock_index_at(work: Work, time: str) -> str:
    pulse, pressure = subject(work, "hr"), subject(work, "bp")
    rate, cuff = number(crop(work, pulse, time)), crop(work, pressure, time).cells[0].text
    shown = f"{rate} / {_halves(cuff)[0]}"
    return work.work_out("the index", f"{rate}, {cuff}", "shock_index", shown)


def pulse_pressure(work: Work) -> Asked:
    moment = some_moment(work, relative=0.2)
    work.ask("pulse_pressure", f"pulse pressure {moment.goal}", "pulse pressure", moment=moment.words)
    pressure = crop(work, subject(work, "bp"), moment.find()).cells[0].text
    return work.answered(f"{work.work_out('the difference', ' - '.join(_halves(pressure)))} mmHg")


def news2(work: Work) -> Asked:
    moment = some_moment(work, relative=0.1)
    work.ask("news2", f"NEWS2 {moment.goal}", "NEWS2", moment=moment.words)
    return work.answered(news2_at(work, moment.find()))


def news2_at(work: Work, time: str) -> str:
    require({"hr", "temp"} & set(page_of(work, "sheet").topics))
    result = work.do(f"NEWS2 at {time}", "news2", time)
    work.known = f"NEWS2 is {result.answers[0]}."
    inputs = ", ".join(f"{cell.label} {cell.text}" for cell in result.cells)
    work.reasoning += [f"At {time}: {inputs}.", work.known]
    return result.answers[0] + (", as some inputs are missing" if "at least" in result.answers[0] else "")


def dose(work: Work) -> Asked:
    size = work.pick(
        ["0.1", "0.25", "0.5", "1", "1.5", "2", "3", "5", "6", "7.5", "10", "15", "20", "25", "30", "80"]
    )
    unit = work.pick(["mg"] * 5 + ["mcg", "mL", "mL", "units", "kcal", "g"])
    subject(work, "weight", may_lack=0.05)
    key = "dose" if unit in ("mg", "mcg", "units") else "amount"
    work.ask(key, f"{size} {unit}/kg times Weight", "dose", n=size, unit=unit, drug=work.say("drug"))
    return work.answered(f"{work.work_out('the dose', f'{size} * {kilograms(work)}')} {unit}")


def infusion(work: Work) -> Asked:
    rate, moment = subject(work, "rate", may_lack=0), some_moment(work, relative=0.05)
    drug = work.pick([rate.name.split()[0], rate.name.split()[0].lower(), work.say("infusion_name")])
    given = ""
    if work.chance(0.25):
        given = f"{work.pick([2, 4, 5, 8, 16, 200])} mg in {work.pick([50, 100, 250])} mL"
    syringe = None if given else subject(work, "strength", may_lack=0)
    key = "infusion_given" if given else "infusion"
    work.ask(key, f"mcg/kg/min {moment.goal}", "dose", drug=drug, moment=moment.words, given=given)
    speed = number(crop(work, rate, moment.find()))
    strength = re.fullmatch(
        r"(\d+) ?mg in (\d+) ?m[lL]", crop(work, syringe).answers[0] if syringe else given
    )
    if not strength:
        raise Unsuitable
    expression = f"{speed} * {strength[1]} * 1000 / {strength[2]} / 60 / {kilograms(work)}"
    return work.answered(f"{work.work_out('the dose', expression)} mcg/kg/min")


def urine_rate(work: Work) -> Asked:
    urine, minutes = subject(work, "urine", may_lack=0.004), page_of(work, "sheet").drawing.minutes
    if work.chance(0.35):
        moment = some_moment(work, relative=0)
        work.ask(
            "urine_rate", f"Urine per kg per hour {moment.goal}", "Urine", sign=urine.words, when=moment.words
        )
        volume, hours = number(crop(work, urine, moment.find())), f"{(minutes[1] - minutes[0]) % 1440 / 60:g}"
    else:
        said, window = some_window(work) if work.chance(0.45) else (work.say("choice.whole"), "")
        work.ask(
            "urine_rate", f"Urine per kg per hour {window}".strip(), "Urine", sign=urine.words, when=said
        )
        name, _ = read_row(work, urine, window)
        volume, hours = f"sum({name})", f"hours({name})"
    expression = f"{volume} / {kilograms(work)} / {hours}"
    return work.answered(f"{work.work_out('the rate', expression, shown='Rate')} mL/kg/h")


def balance(work: Work) -> Asked:
    document = page_of(work, "sheet")
    intake = subject(work, "intake", may_lack=0.004)
    output = subject(work, "urine" if document.lacks("output") else "output")
    if not intake.cells:
        intake.name = "Intake"
    if work.chance(0.2):
        moment = some_moment(work, relative=0)
        work.ask("balance", f"fluid balance {moment.goal}", "balance", when=moment.words)
        time = moment.find()
        expression = " - ".join(number(crop(work, about, time)) for about in (intake, output))
    else:
        said, window = some_window(work) if work.chance(0.25) else (work.say("choice.whole"), "")
        work.ask("balance", f"fluid balance {window}".strip(), "balance", when=said)
        expression = " - ".join(f"sum({read_row(work, about, window)[0]})" for about in (intake, output))
    return work.answered(f"{work.work_out('in minus out', expression, shown='In minus out').split()[0]} mL")


def pf_ratio(work: Work) -> Asked:
    gas, oxygen = subject(work, "pao2", may_lack=0.004), subject(work, "fio2")
    gas.name, moment = gas.name if gas.cells else "PaO2", some_moment(work, relative=0.05)
    work.ask("pf_ratio", f"PaO2 / FiO2 {moment.goal}", "P/F ratio", moment=moment.words)
    time = moment.find()
    pressure, share = (number(crop(work, about, time)) for about in (gas, oxygen))
    found = work.work_out("the ratio", f"{pressure} / {share}{'%' if float(share) > 1 else ''}")
    return work.answered(f"{found} {gas.unit}".strip())


def driving_pressure(work: Work) -> Asked:
    plateau, peep = subject(work, "plateau", may_lack=0.004), subject(work, "peep")
    plateau.name, moment = plateau.name if plateau.cells else "Plateau", some_moment(work, relative=0.05)
    work.ask("driving", f"plateau - PEEP {moment.goal}", "driving pressure", moment=moment.words)
    time = moment.find()
    expression = " - ".join(number(crop(work, about, time)) for about in (plateau, peep))
    return work.answered(f"{work.work_out('the difference', expression)} cmH2O")


def given_formula(work: Work) -> Asked:
    """The formula is made up, so that only reading it can give the sum."""
    in_words, form = work.pick(words("questions")["formulas"])
    terms: list[Subject] = []
    for _ in range(len(set(re.findall(r"\{[abc]\}", form)))):
        if work.chance(0.3):
            term = subject(work, work.pick(["weight", "height", "age"]), may_lack=0)
        else:
            term = some_row(work)
        require(term.cells and all(term.sign != other.sign for other in terms))
        terms.append(term)
    is_timed = any(term.cells[0].column for term in terms)
    moment = some_moment(work, relative=0) if is_timed else UNTIMED
    constants = {
        "k": work.pick(["2", "3", "4", "10", "0.5", "0.7", "1.5", "72"]),
        "m": work.pick(["100", "140", "220", "3600"]),
    }

    def filled(template: str, values: list[str]) -> str:
        return spell(template, work.rng, **dict(zip("abc", values, strict=False)), **constants)

    symbols = form.replace(" * ", work.pick([" * ", " x ", " × "])).replace(
        " / ", work.pick([" / ", "/", " ÷ "])
    )
    written = filled(in_words if in_words and work.chance(0.5) else symbols, [term.words for term in terms])
    goal = f"{filled(form, [term.name for term in terms])} {moment.goal}".strip()
    work.ask("given", goal, formula=written, moment=moment.words, name=work.say("formula_name"))
    time = moment.find()
    values = [number(crop(work, term, time if term.cells[0].column else "")) for term in terms]
    return work.answered(work.work_out("the formula", filled(form, values)))


def row_formula(work: Work) -> Asked:
    """A formula at every time, and then a summary of it."""
    key, a, b, sign = work.pick([("shock_index", "hr", "sbp", "/"), ("pulse_pressure", "sbp", "dbp", "-")])
    summary, first, second = work.pick(["max", "min", "mean"]), subject(work, a), subject(work, b)
    goal = f"the {summary} of {first.name} {sign} {second.name}"
    work.ask(summary, goal, summary, sign=key.replace("_", " "), choice=work.say("choice.whole"))
    x, y = (read_row(work, about)[0] for about in (first, second))
    return work.answered(work.work_out(f"the {summary}", f"{summary}({x} {sign} {y})", shown=summary.title()))


KINDS = {bmi: 2.5, mean_pressure: 3.3, shock_index: 1.6, pulse_pressure: 0.8, news2: 1.8, dose: 2}
KINDS |= {given_formula: 4, row_formula: 0.7}
# Only one sheet in three has the rows for each of these.
KINDS |= {infusion: 11, urine_rate: 6, balance: 7, pf_ratio: 6, driving_pressure: 5}

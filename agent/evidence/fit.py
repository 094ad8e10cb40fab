"""Whether the work behind an answer is the work that the question asks for, no less and no more."""

import math
import re
from collections.abc import Iterator, Sequence

from rapidfuzz.distance import OSA

from agent.questions.asked import OPERATIONS, Asked, has, in_digits, key_for
from agent.run import Step
from agent.text.answers import yes_or_no
from agent.text.numbers import amounts_in, moments_in, numbers_in
from tools.clinical.measures import measure_named
from tools.clinical.vitals import POSSIBLE
from tools.maths.compound_units import factor, powers_of
from tools.page.lookup.find import cells_at
from tools.page.lookup.medicines import medicines_on
from tools.page.text.ranges import role_of
from tools.page.text.signs import inputs_of, terms_of
from tools.page.text.vocabulary import NAMES

# A loose name, such as "pressure", may mean any of a family.
_KIN = {"bp": {"sbp", "dbp", "map"}, "oxygen": {"spo2", "fio2"}, "intake": {"fluidin", "fluidbalance"}}
_UNSAID = "weight|height|total|target|drugs|items"  # what a question may need without naming it
_NO_OPERAND = r"(?:bed|page|room|rm|bay|ward|scale|day|slide) #|in # min\w*|#[ -]?(?:years?|y/?o)"
_NO_OPERAND += r"|(?:the|these|those|all|last) # \w+s|# \w+s:"
_STARTS = r"(?:^|[.?!:;,] |\band |\balso )(?:and |also,? |so |ok )*"
_VERBS = r"(?:is|are|was|were|do|does|did|has|have|had|should|can|could|will|would|must|am|\w+n't)\b"
_LITERAL = r"(?:(?<=[<>] )|(?<=[<>]= )|(?<=[<>=])|(?<= )(?=[\d.]+ kg))\d+(?:\.\d+)?"  # a limit, or a weight
_SIGNS = r"[-/<>]=?|==|is (?:not )?(?:above|below|at \w+|equal to)"


def left_out(asked: Asked, steps: Sequence[Step]) -> Iterator[str]:
    return (f"The question {what}, but the answer does not rest on that." for what in _unused(asked, steps))


def _unused(asked: Asked, steps: Sequence[Step]) -> Iterator[str]:
    called = Asked("; ".join(step.argument for step in steps), asked.page)
    cells = [cell for step in steps for cell in step.cells]
    read = " ".join([called.text, *(f"{cell.name} {cell.text} {cell.unit}" for cell in cells)])
    used = {thing.key for thing in called.things} | {key_for(cell.label) for cell in cells}
    used |= {key_for(step.tool or "") for step in steps}
    is_its_own_sum = {n.value for n in asked.numbers} & {n.value for n in called.numbers}
    is_a_new_dose = is_its_own_sum and has(r"\w+/kg(?!/[hm])", called.text)  # whatever is prescribed now
    for start, end, name, key in (t for t in asked.things if not (is_its_own_sum and not asked.cells([t]))):
        is_given = is_its_own_sum and re.match(r"\W*(?:\w+ ){0,2}?\d", asked.text[end:]) and not cells
        is_given = is_given or is_a_new_dose and name in medicines_on(asked.page)
        if not ({key, *_KIN.get(key, ())} & used or has(re.escape(asked.text[start:end]), read) or is_given):
            yield f"names {asked.text[start:end]}"
    is_by_weight = any("/kg" in unit for unit in (*asked.units, *(u for _, u in amounts_in(asked.text))))
    has_weight = "weight" in used or has(r"weight|\d+ ?(?:kg|kilos?|lb|pounds)", read)
    has_weight |= any(number.unit in ("kg", "lb") for number in asked.numbers)  # then that must be used
    if is_by_weight and not has_weight and not any("kg" in cell.unit for cell in cells):
        yield "goes by weight"
    columns = [cell for cell in cells if cell.column][:2]  # a whole row is not one of its times
    places = [at for at in asked.places if at not in called.places and not (is_a_new_dose and at.isalpha())]
    yield from (f"names {at}" for at in places if not cells_at(columns, at))
    said = " ".join(
        [called.text, *(answer for step in steps for answer in step.answers), read * (len(cells) < 6)]
    )
    words = [cell.text for cell in asked.words if not has("or", asked.text)]  # or else they are choices
    yield from (f"names {word}" for word in words if not has(re.escape(word), said))
    operands = [float(digits) for digits in re.findall(r"\d+(?:\.\d+)?", called.text)]
    operands += [abs(number.value) for number in (*called.numbers, *numbers_in(read * (len(cells) < 4)))]
    for number in asked.numbers:
        size = abs(number.value)
        forms = (size, size * 1000, size / 1000, size / 100, 1 + size / 100, 1 - size / 100)
        is_aside = size == 24 or has(_NO_OPERAND.replace("#", re.escape(number.text)), in_digits(asked.text))
        if not is_aside and not any(math.isclose(form, one) for form in forms for one in operands):
            yield f"gives {number.text}"
    calls = [f"{step.tool}[{step.argument}] {' '.join(step.answers[2:4])}" for step in steps]
    calls += [
        "( range" for cell in cells if role_of(cell.column) == "range" or has("target|goal", cell.label)
    ]
    for name in asked.operations if asked.cells() or any(cell.column for cell in cells) else ():
        ways = "|".join(filter(None, [OPERATIONS[name].does, OPERATIONS[name].serves]))
        if not any(re.search(ways, call, re.IGNORECASE) for call in calls):
            yield f"asks for {name}"


def brought_in(asked: Asked, steps: Sequence[Step]) -> Iterator[str]:
    named = {key for thing in asked.things for key in (thing.key, *_KIN.get(thing.key, ()))}
    named |= {key_for(term.text.removesuffix("max")) for term in terms_of(asked.text)}
    named |= {"urine", "tidal_volume"} if has("kg|kilo", asked.text) else set()  # what else goes by weight
    named |= {key_for(cell.label) for cell in asked.words} | set(inputs_of(asked.text))
    singles = " ".join(step.observation for step in steps if step.tool != "calc" and len(step.cells) < 3)
    given = [0, *(number.value for number in (*asked.numbers, *numbers_in(singles)))]
    for step in steps:
        said = Asked(step.argument, asked.page)
        for start, end, _, key in said.things if step.cells else ():
            if key not in named and not _is_hinted(said.text[start:end], key, asked):
                yield f"It read {said.text[start:end]}, which the question does not name."
        for start, end, time in said.clocks if step.observation else ():
            if time not in asked.places and said.text[start:end] not in asked.text + singles:
                yield f"It took {time}, a time that the question does not name."
        for name, one in OPERATIONS.items() if step.cells or asked.cells() else ():
            if (
                one.does
                and re.search(one.does, said.text, re.I)
                and not _may_mean(asked.text, one.asks, one.allows)
            ):
                yield f"It took {name}, which the question does not ask for."
        for limit in re.findall(_LITERAL, said.text) if step.cells or "kg" in said.text else ():
            if float(limit) not in given:
                yield f"It took {limit}, which the question does not give."
        shown = [said.text, *step.answers * (not said.numbers)]  # two names may stand for one cell
        if any(re.search(rf"(?:^|[(:] ?)([\w.][^()]*?) (?:{_SIGNS}) \1(?:$|\))", text) for text in shown):
            yield "It set a value against itself."


def _may_mean(text: str, *patterns: str) -> bool:
    """Whether it has one of their words, perhaps mistyped."""
    words = re.findall("[a-z]{5,}", " ".join(patterns))
    slips = (OSA.distance(term.text[: len(word) + 1], word) for term in terms_of(text) for word in words)
    return any(has(pattern, text) for pattern in patterns) or min(slips, default=2) < 2


def _is_hinted(words: str, key: str, asked: Asked) -> bool:
    """By a piece of one of its names ("desat"), as a measure of what is named, or as the only row."""
    names = [words, *NAMES.get(key, "").partition("|")[0].split(",")]
    pieces = {term.text[:4].rstrip("s") for name in names for term in terms_of(name)[:1]}
    rows = {cell.label for cell in asked.page.cells if cell.column}
    is_spelt = any(len(piece) > 2 and piece in asked.rest.lower() for piece in pieces)
    return (
        is_spelt
        or has(_UNSAID, words)
        or len(rows) == 1
        or bool(measure_named(words) and len(asked.things) != 1)
    )


def of_another_kind(asked: Asked, answer: str, steps: Sequence[Step]) -> Iterator[str]:
    question, numbers = asked.text.lower(), numbers_in(answer)
    asks_whether = re.search(rf"{_STARTS}(?:{_VERBS}|any)|\b(?:whether|if|true)\b", question)
    if yes_or_no(answer) and not asks_whether and has("(?:what|how)(?! about)|when|which|who", question):
        yield "The question is not one of yes or no."
    parts = re.findall(rf"{_STARTS}(?:what(?! time)|how(?! many was)|which|who|{_VERBS}) ", question)
    pieces = re.split(r"[;\n]|\. " if ";" in answer else r"[,.(\n] ?\D| and | at |(?i:both)", answer)
    if len(parts) > len(pieces):
        yield f"The question has {len(parts)} parts, and the answer has fewer."
    is_placed = moments_in(answer) or any(c.column and c.column in answer for c in asked.page.cells)
    asks_when = re.search(
        rf"{_STARTS}when(?: {_VERBS}|\?)|^time of|\b(?:what|which|\w+est) time\b(?! of)", question
    )
    if asks_when and numbers and asked.page.cells and not is_placed:
        yield "The question asks when, and the answer gives no time."
    if has("how (?:much|many)", question) and not numbers and not has("none|no|nothing|zero|once", answer):
        yield "The question asks for an amount, and the answer gives none."
    amounts = amounts_in(answer) or amounts_in(" ".join(step.observation for step in steps))
    for unit in asked.units if amounts else ():
        if not any(_without_days(unit) == _without_days(its) or factor(unit, its) == 1 for _, its in amounts):
            yield f"The question asks for {unit}, and the answer is in another unit."
    is_a_figure = any(
        re.search(r"\(| - ", step.argument) for step in steps
    )  # of readings, and not one of them
    if len(asked.things) == len(numbers) == 1 and not (
        asked.operations or asked.units or asked.numbers or is_a_figure
    ):
        title, low, high = POSSIBLE.get(asked.things[0].key, ("", -math.inf, math.inf))
        if not low <= numbers[0].value <= (117 if title == "temperature" else high):  # it may be in °F
            yield f"{numbers[0].text} is not a possible {title}."


def _without_days(unit: str) -> dict[str, int]:
    """ "How many mg in a day" may be answered in mg or in mg/day."""
    return {
        name: power for name, power in powers_of(unit).items() if power > 0 or name not in ("days", "doses")
    }

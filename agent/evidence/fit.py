"""Whether the work behind an answer is the work that the question asks for, no less and no more."""

import re
from collections.abc import Iterator, Sequence

from rapidfuzz.distance import OSA

from agent.evidence.ledger import CONSTANTS
from agent.questions.asked import Asked, Thing, has, in_digits, key_for
from agent.questions.operations import OPERATIONS
from agent.run import Flag, Step
from agent.text.answers import yes_or_no
from agent.text.numbers import amounts_in, moments_in, numbers_in
from tools.clinical.measures import measure_named
from tools.clinical.vitals import POSSIBLE
from tools.maths.compound_units import powers_of
from tools.page.lookup.find import cells_at
from tools.page.text.ranges import role_of
from tools.page.text.signs import terms_of
from tools.page.text.times import times_in
from tools.page.text.vocabulary import NAMES

_KIN = ({"bp", "sbp", "dbp", "map"}, {"oxygen", "spo2", "fio2"}, {"intake", "fluidin", "fluidbalance"})
_UNSAID = "weight|height|total|target|range|drugs|items"  # what a question may need without naming it
_NO_OPERAND = r"(?:bed|page|room|bay|ward|scale) #|#[ -]?(?:years?|y/?o)|(?:the|these|those|all) # \w+s|# \w+s:"
_STARTS = r"(?:^|[.?!:;,] |\band |\balso )(?:and |also,? |so |ok )*"
_ASKS_WHETHER = (
    r"is|are|was|were|do|does|did|has|have|had|should|can|could|will|would|must|am|any|anything|\w+n't"
)
_ASKS_WHEN = rf"{_STARTS}when(?: (?:is|was|were|did|does|do|has|will|can)\b|\?)|\b(?:what|which) time\b(?! of)"
_WITH_ITSELF = r"(?:^|[(:] ?)([\w.][^()]*?) (?:[-/<>]=?|==|is (?:not )?(?:above|below|at \w+|equal to)) \1(?:$|\))"


def misfits(asked: Asked, before: str, answer: str, steps: Sequence[Step], own: Sequence[Step]) -> list[Flag]:
    """`steps` are all that the answer rests on, and `own` those that it called. `before` are earlier turns."""
    left_out = [f"The question {what}, but the answer does not rest on that." for what in _left_out(asked, steps)]
    misfit = [*_brought_in(Asked(f"{asked.text} {before}", asked.page), own), *_kind(asked, answer, steps)]
    return [
        *(Flag(kind="left_out", message=message) for message in left_out),
        *(Flag(kind="misfit", message=message) for message in misfit),
    ]


def _left_out(asked: Asked, steps: Sequence[Step]) -> Iterator[str]:
    arguments = Asked("; ".join(step.argument for step in steps), asked.page)
    cells = [cell for step in steps for cell in step.cells]
    read = " ".join([arguments.text, *(f"{cell.name} {cell.text} {cell.unit}" for cell in cells)])
    used = {thing.key for thing in arguments.things} | {key_for(cell.label) for cell in cells}
    used |= {key_for(step.tool or "") for step in steps}
    for thing in asked.things:
        words = asked.text[thing.start : thing.end]
        is_given = re.match(r"\W*(?:\w+ ){0,2}?\d", asked.text[thing.end :]) and asked.numbers and not cells
        is_passing = not asked.cells([thing]) and _is_a_sum(asked, arguments)
        is_passing |= has("notes?|comment|dose|date|plan|goal|target|output", words)
        if not (_kin(thing) & used or has(re.escape(words), read) or is_given or is_passing):
            yield f"names {words}"
    is_by_weight = any("/kg" in unit for unit in (*asked.units, *(u for _, u in amounts_in(asked.text))))
    if is_by_weight and not has(r"weight|\d+ ?(?:kg|kilos?|lb)|\w+/kg/\w+", re.sub(r"\S+/kg\S*", "", read)):
        if "weight" not in used and not any("kg" in cell.unit for cell in cells):
            yield "goes by weight"
    for place in asked.places:
        if place not in arguments.places and not cells_at([c for c in cells if c.column][:2], place):
            if not has(re.escape(place), read) or times_in(place):
                yield f"names {place}"
    yield from (f"names {cell.text}" for cell in asked.words if not has(re.escape(cell.text), read))
    known = [n.value for n in (*arguments.numbers, *numbers_in(read if len(cells) < 4 else ""))]
    known += [float(digits) for digits in re.findall(r"\b\d+\b", arguments.text)]
    for number in asked.numbers:
        forms = [number.value * scale + one for scale in (1, 0.01, -0.01, 1000, 0.001) for one in (0, 1)]
        is_aside = number.value == 24 or has(_NO_OPERAND.replace("#", re.escape(number.text)), in_digits(asked.text))
        if not is_aside and not any(abs(abs(v) - abs(f)) < 1e-9 for v in known for f in forms[:1] + forms[2:]):
            yield f"gives {number.text}"
    calls = [f"{step.tool}[{step.argument}] {' '.join(step.answers[2:4])}" for step in steps]
    calls += ["( range" for cell in cells if role_of(cell.column) == "range" or has("target|goal", cell.label)]
    if any(cell.column for cell in (*cells, *asked.cells())):
        for name in asked.operations:
            ways = "|".join(filter(None, OPERATIONS[name][1:3]))
            if not any(re.search(ways, call, re.IGNORECASE) for call in calls):
                yield f"asks for {name}"


def _is_a_sum(asked: Asked, arguments: Asked) -> bool:
    """Of the question's own numbers, so that the drug which they are for is beside the point."""
    return any(one.value == other.value for one in asked.numbers for other in arguments.numbers)


def _kin(thing: Thing) -> set[str]:
    """A loose name, such as "pressure", may mean any of a family."""
    return next((kin for kin in _KIN if thing.key in kin & {"bp", "oxygen", "intake"}), {thing.key})


def _brought_in(asked: Asked, steps: Sequence[Step]) -> Iterator[str]:
    named = {key for thing in asked.things for key in _kin(thing)} | {key_for(c.label) for c in asked.words}
    named |= {key_for(term.text.removesuffix("max")) for term in terms_of(asked.text)}
    for step in steps:
        said = Asked(step.argument, asked.page)
        for thing in said.things if step.cells else ():
            words = step.argument[thing.start : thing.end]
            if thing.key not in named and not has(_UNSAID, words) and not _is_hinted(words, thing.key, asked):
                yield f"It read {words}, which the question does not name."
        for clock in said.clocks:
            if clock.time not in asked.places and step.argument[clock.start : clock.end] not in asked.text:
                yield f"It took {clock.time}, a time that the question does not name."
        for name, operation in OPERATIONS.items():
            is_done = (step.cells or asked.cells()) and operation.does and re.search(operation.does, step.argument, re.IGNORECASE)
            if is_done and not _may_mean(asked.text, f"{operation.asks}|{operation.allows}".strip("|")):
                yield f"It took {name}, which the question does not ask for."
        given = [number.value for number in asked.numbers]
        for number in numbers_in(" ".join(re.findall(r"[<>]=? ?([\d.]+)", step.argument))):
            if number.value in CONSTANTS - {0} and number.value not in given:  # any other has no source
                yield f"It compared with {number.text}, which the question does not give."
        shown = [step.argument, *step.answers * (not said.numbers)]  # two names may stand for one cell
        if step.tool == "calc" and any(re.search(_WITH_ITSELF, text) for text in shown):
            yield "It set a value against itself."


def _may_mean(text: str, pattern: str) -> bool:
    """Whether it has one of the pattern's words, perhaps mistyped."""
    words = re.findall("[a-z]{5,}", pattern)
    slips = (OSA.distance(term.text[: len(word) + 1], word) for term in terms_of(text) for word in words)
    return has(pattern, text) or min(slips, default=2) < 2


def _is_hinted(words: str, key: str, asked: Asked) -> bool:
    """By a piece of one of its names ("desat"), by a measure's class or inputs, or as all that there is."""
    measure = measure_named(words)
    names = [words, *NAMES.get(key, "").partition("|")[0].split(","), *(measure.classes.values() if measure else ())]
    pieces = {term.text[:4].rstrip("s") for name in names for term in terms_of(name)[:1]}
    if any(len(piece) > 2 and piece in asked.text.lower() for piece in pieces):
        return True
    rows = {cell.label for cell in asked.page.cells if cell.column}
    return bool(measure and len(asked.things) != 1) or len(rows) == 1


def _kind(asked: Asked, answer: str, steps: Sequence[Step]) -> Iterator[str]:
    question, numbers = asked.text, numbers_in(answer)
    asks_whether = re.search(rf"{_STARTS}(?:{_ASKS_WHETHER})\b|\b(?:whether|if|true)\b", question, re.I)
    if yes_or_no(answer) and not asks_whether and has("(?:what|how)(?! about)|when|which|who", question):
        yield "The question is not one of yes or no."
    is_placed = moments_in(answer) or any(c.column and c.column in answer for c in asked.page.cells)
    if re.search(_ASKS_WHEN, question, re.IGNORECASE) and numbers and not is_placed and asked.page.cells:
        yield "The question asks when, and the answer gives no time."
    if has("how (?:much|many)", question) and not numbers and not has("none|no|nothing|zero|once", answer):
        yield "The question asks for an amount, and the answer gives none."
    found = " ".join(f"{step.observation}" for step in steps)
    given = [powers_of(unit) for _, unit in amounts_in(answer) or amounts_in(found)]
    for unit in asked.units if given else ():
        if not any(_without_days(one) == _without_days(powers_of(unit)) for one in given):
            yield f"The question asks for {unit}, and the answer is in another unit."
    if len(asked.things) == len(numbers) == 1 and not asked.operations and not asked.units + asked.numbers:
        title, low, high = POSSIBLE.get(asked.things[0].key, ("", numbers[0].value, numbers[0].value))
        if not low <= numbers[0].value <= high and numbers[0].unit != "°F" and title != "temperature":
            yield f"{numbers[0].text} is not a possible {title}."


def _without_days(powers: dict[str, int]) -> dict[str, int]:
    """ "How many mg in a day" may be answered in mg or in mg/day."""
    return {unit: power for unit, power in powers.items() if power > 0 or unit not in ("days", "doses")}

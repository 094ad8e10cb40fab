"""Whether the work behind an answer is the work that the question asks for, no less and no more."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence

from agent.questions.asked import OPERATIONS, Asked, Thing, has, in_digits, key_for
from agent.run import Step
from agent.text.answers import directions_in, says_missing, yes_or_no
from agent.text.numbers import amounts_in, dates_in, moments_in, numbers_in
from agent.thread import Earlier
from tools.clinical.measures import measure_named
from tools.clinical.vitals import POSSIBLE
from tools.maths.compound_units import factor, powers_of
from tools.maths.row_functions import NONE_MEETS
from tools.page.content import Page
from tools.page.lookup.find import cells_at, cells_named
from tools.page.lookup.medicines import medicines_on
from tools.page.text.drugs import drug_in
from tools.page.text.meaning import similarities
from tools.page.text.ranges import role_of
from tools.page.text.signs import inputs_of, terms_of
from tools.page.text.times import is_timed, times_in
from tools.page.text.vocabulary import NAMES

# A loose name may mean any of a family.
_KIN = {"bp": {"sbp", "dbp"}, "oxygen": {"spo2", "fio2"}, "intake": {"fluidin", "fluidbalance"}}
_UNSAID = r"weight|height|\w*total$|target|drugs|items"  # what a question may need without naming it
_CUSTOMARY = {"temp": (38, 100.4), "hr": (60, 100)}  # what "febrile" or "tachycardic" takes for granted
_NO_OPERAND = r"(?:bed|page|room|rm|bay|ward|scale|day|slide|of the) #|in # min\w*|#[ -]?(?:years?|y/?o)"
_NO_OPERAND += r"|(?:the|these|those|all|last) # \w+s|# (?:things|questions)|# (?:consecutive|successive)"
_THOSE = r"(?i)\b(?:the|these|those|all|his|her) (?:two|three|four)\b"  # it counts things, and is no operand
_STARTS = r"(?:^|[.?!:;,] |\band |\balso )(?:and |also,? |so |ok )*"
_VERBS = r"(?:is|are|was|were|do|does|did|has|have|had|should|can|could|will|would|must|am|\w+n't)\b"
_CLOSED = rf"(?:.*[.,:] )?(?:and |so )?{_VERBS} (?!you|u |i |we )[^,.]*"  # and no polite request
_WHEN = rf"{_STARTS}when(?: {_VERBS}|\?)|^time of|\b(?:what|which) (?:time|year|month)\b(?! of)|est time"
_ITSELF = r"(?i)(?:^|\(|: )([\w.][^()]*?)(?: [-/<>=]=?|,| is (?:not )?(?:above|below|at \w+)) \1(?:$|\))"
_PART = rf"{_STARTS}(?:what(?! time)|how(?! many was)|which|who|{_VERBS}(?![^.?]*\. )) "
# Between two things that it wants. The last may be one that the page's labels do not show.
_LISTED = r"\w,? (?:and|plus) (?:(?:the|his|her|their) |_)|_, (?:the )?_|_,? and |(?<=_, _)_*, \w+\W*$"
_NO_UNIT = r"[^\W\d]·[^\W\d]|(?:[^\Wm\d]|[$£€₹]|/cm)[²³]|\de-\d"  # what comes of multiplying the wrong way
_LATER_LESS_EARLIER = r"^(?:(?:percent_)?change\([^()]*\)|.* at last - .* at (?:previous|first))$"
_IN_PERCENT = r"(?:what|in|as|as a|many) (?:percent\w*|%)|% of (?!\d)\w+"


def left_out(asked: Asked, steps: Sequence[Step]) -> list[str]:
    """What the question has and the steps lack. Each condition must be met by the steps of its own part."""
    lacking = [*_unused(asked.request, steps), *_unmet(asked.request, steps)]
    for part, things in asked.request.parts if not lacking else ():
        own = [step for step in steps if not step.cells or _kin_of(things) & _keys_read(step, asked.page)]
        lacking += [f"{what} for {part.text[slice(*things[0][:2])]}" for what in _unmet(part, own) if own]
    return [f"The question {what}, but the answer does not rest on that." for what in lacking]


def _kin_of(things: Sequence[Thing]) -> set[str]:
    return {key for thing in things for key in (thing.key, *_KIN.get(thing.key, ()))}


def _keys_read(step: Step, page: Page) -> set[str]:
    """A tool that was asked for "corrected calcium" and gave the calcium has not read what it was told to."""
    read = {key_for(cell.label) for cell in step.cells}
    told = [(one.key, {*map(key_for, one.name.split())}) for one in Asked(step.argument, page).things]
    return {key_for(step.tool or ""), *read, *(key for key, words in told if not (read and read < words))}


def _unused(asked: Asked, steps: Sequence[Step]) -> Iterator[str]:
    """Its things, words and numbers."""
    called = in_digits("; ".join(step.argument for step in steps))
    cells = [cell for step in steps for cell in step.cells]
    read = " ".join([called, *(f"{cell.name} {cell.text} {cell.unit}" for cell in cells)])
    found = " ".join(step.observation for step in steps if not step.error and step.tool != "review")
    used = {key for step in steps for key in _keys_read(step, asked.page)}
    used |= _KIN["bp"] if "bp" in used and any(step.tool == "calc" for step in steps) else set()
    used |= {*map(key_for, re.findall(r"\(without (\w+)\)", found)), *("date" for _ in dates_in(found))}
    for thing in asked.things:
        words = asked.text[thing.start : thing.end]
        bare = re.sub(r"(?i)^total\b ?", "", words) if "sum(" in called else words  # a sum is a total
        spelling = re.sub(r"([a-z])\1?", r"\1+", re.escape(bare))  # "presure" will do
        is_said = not bare or has(spelling, found if measure_named(thing.name) else f"{read} {found}")
        is_loose = key_for(words) != thing.key and used & _kin_of(asked.things)  # one word of a label
        if not (_kin_of([thing]) & used or is_said or _is_spared(thing, asked, called) or is_loose):
            yield f"names {words}"
    is_weighed = "weight" in used or has(r"\d+ ?(?:kg|lb)", f"{asked.text} {read}")
    is_weighed = is_weighed or has("weight|[PI]BW", read) or any("kg" in cell.unit for cell in cells)
    if has(r"\w*/kg|per k(?:g|ilo\w*)", asked.text) and not is_weighed:
        yield "goes by weight"
    said = " ".join([called, *(one for step in steps for one in step.answers), read * (len(cells) < 6)])
    charted = [cell.text for cell in asked.words if not has("or", asked.text)]  # or else they are choices
    yield from (f"names {word}" for word in charted if not has(re.escape(word), said))
    dates = dates_in(asked.text) if steps and not cells else {}
    yield from (f"gives {dates[date]}" for date in dates if date not in dates_in(f"{called} {found}"))
    operands = [float(digits) for digits in re.findall(r"\d+(?:\.\d+)?", called)]
    operands += [abs(number.value) for number in numbers_in(read if len(cells) < 4 else called)]
    for number in numbers_in(in_digits(re.sub(_THOSE, "", asked.rest))):
        size = abs(number.value)
        forms = (size, size * 1000, size / 1000, size / 100, 1 + size / 100, 1 - size / 100)
        is_aside = size == 24 or has(_NO_OPERAND.replace("#", re.escape(number.text)), in_digits(asked.text))
        if not is_aside and not any(math.isclose(form, one) for form in forms for one in operands):
            yield f"gives {number.text}"


def _is_spared(thing: Thing, asked: Asked, called: str) -> bool:
    """It need not be read: the question has its value or a new dose of it, or names a drug in passing."""
    is_absent = not asked.cells([thing])
    is_a_drug = drug_in(thing.name) or thing.name in medicines_on(asked.page)
    is_stated = re.match(r"\W*(?:\w+ ){0,2}?\d", asked.text[thing.end :]) and not has("[<>]=?", called)
    if {n.value for n in asked.numbers} & {n.value for n in numbers_in(called)}:
        return bool(is_stated or is_absent or is_a_drug and has(r"\w+/kg(?!/[hm])", called))
    return bool(is_a_drug and is_absent and called)


def _unmet(asked: Asked, steps: Sequence[Step]) -> Iterator[str]:
    """Its times and operations."""
    called = Asked("; ".join(step.argument for step in steps), asked.page)
    cells = [cell for step in steps for cell in step.cells]
    picked = [cell for step in steps if len(step.cells) < 4 for cell in step.cells if cell.column]
    places = [at for at in asked.places if at not in called.places and not (called.numbers and at.isalpha())]
    places = [at for at in places if not Asked(at, Page()).operations]  # a column "Total" may be added afresh
    yield from (f"names {at}" for at in places if not cells_at(picked, at))  # a whole row will not do
    calls = [_as_a_call(step) for step in steps]
    calls += ["( range" for c in cells if role_of(c.column) == "range" or has("target|goal", c.label)]
    calls += ["untimed"] * (not any(is_timed(cell.column) for cell in [*cells, *asked.cells()]))
    is_one_field = not asked.numbers and len({cell.label for cell in cells}) == 1
    for name in asked.operations if is_one_field or asked.cells() or any(c.column for c in cells) else ():
        if not any(re.search(f"(?i){OPERATIONS[name].does}|{OPERATIONS[name].serves}", c) for c in calls):
            yield f"asks for {name}"


def _as_a_call(step: Step) -> str:
    """What the patterns of operations.toml are tried on."""
    is_a_row = len({cell.column for cell in step.cells}) > 3
    hours = [int(clock.time[:2]) for cell in step.cells[:2] for clock in times_in(cell.column)[:1]]
    is_hourly = len(hours) == 2 and (hours[0] - hours[1]) % 24 in (1, 23)  # then hours and readings are alike
    said = f"{step.tool}[{step.argument}] {' '.join(step.answers[2:4])}"
    return said + " whole row" * is_a_row + " hourly" * is_hourly


def dropped(calls: Iterable[Step], behind: Sequence[Step]) -> Iterator[str]:
    """A label that it read, and then neither used nor gave: the work stopped short."""
    used = {cell.label for step in behind for cell in step.cells}
    for step in (step for step in calls if step.tool in ("crop", "row") and not (step.error or step.edits)):
        is_a_condition = any(step.argument in other.argument for other in behind)
        if step.cells and not is_a_condition and used.isdisjoint(cell.label for cell in step.cells):
            yield f"It read {step.argument}, but the answer does not rest on that."


def brought_in(asked: Asked, known: Asked, steps: Sequence[Step], turns: Sequence[Earlier]) -> Iterator[str]:
    """What the steps have and the question lacks. `known` is the question with the turns before it."""
    before = [step for turn in turns for step in turn.actions]
    thread = " ".join([*(turn.question for turn in turns), asked.text])
    named = _kin_of(known.things) | {key_for(cell.label) for cell in known.words} | {*inputs_of(known.text)}
    named |= {key_for(term.text.removesuffix("max")) for term in terms_of(known.text)}
    named |= {key for step in before for key in _keys_read(step, asked.page)}
    singles = " ".join(step.observation for step in steps if step.tool != "calc" and len(step.cells) < 3)
    singles += "".join(f" {cell.text} {cell.unit}" for cell in cells_named(asked.page, "weight"))
    is_plain = len(asked.things) == len(asked.clocks) == 1 and not measure_named(asked.things[0].name)
    ends = [cell.column for cell in known.cells(places=["first", "last"])]
    for step in steps:
        said = Asked(step.argument, asked.page)
        whole = [Thing(0, len(said.text), said.text, key_for(said.text))] * (step.tool == "crop")
        for thing in said.things or whole if step.regions or step.observation == NONE_MEETS else ():
            if not (thing.key in named or _is_hinted(thing, step, asked) or _fits(thing, step, steps, asked)):
                yield f"It read {said.text[thing.start : thing.end]}, which the question does not name."
        for start, end, time in said.clocks if step.observation else ():
            learnt = [one.observation for one in steps if said.text[start:end] not in one.argument]
            if time not in known.places and said.text[start:end] not in " ".join([thread, *learnt, *ends]):
                yield f"It took {time}, a time that the question does not name."
        for name, operation in OPERATIONS.items() if step.cells or known.cells() else ():
            if re.search(operation.does, said.text, re.I):
                has_a_rival = operation.unless and has(operation.unless, asked.text)
                is_carried = not has_a_rival and any(re.search(operation.does, s.argument) for s in before)
                if not (is_carried or operation.may_be_meant_by(asked.text if has_a_rival else thread, said)):
                    yield f"It took {name}, which the question does not ask for."
        if step.observation and (step.cells or "kg" in said.text):
            yield from _new(said.rest, known, singles)
        if is_plain and " - " in said.text and not (turns or asked.operations or has(_UNSAID, said.text)):
            yield "It took a difference, where the question asks for one reading."
        if said.text.startswith("count(") and [cell.column for cell in step.cells] == [""]:
            yield "It counted a single value."
        shown = [said.text, *step.answers * (not said.numbers and len(step.cells) < 2)]  # two names, one cell
        if any(re.search(_ITSELF, text) for text in shown):
            yield "It set a value against itself."


def _new(text: str, asked: Asked, read: str) -> Iterator[str]:
    """Its limits and amounts that nobody gave, or not in that unit. A bare factor may be a formula's."""
    limits = [limit for thing in asked.things for limit in _CUSTOMARY.get(thing.key, ())]
    words = f"{in_digits(asked.rest)} {read}"  # of which "the 18th" is a day
    given = [0, *limits, *(abs(n.value) for n in numbers_in(re.sub(r"\d+(?:st|nd|rd|th)\b", "", words)))]
    units, stated = dict(amounts_in(text)), amounts_in(f"{asked.text} {read}")
    for number in numbers_in(text):
        unit, (start, end) = units.get(number.text, ""), number.span
        is_a_limit = re.search(r"[<>]=? ?$|_[\w ]* [-+] $", text[:start]) or text.startswith("%", end)
        is_a_factor = number.value in (1, 24) if unit else not is_a_limit or text.startswith(" *", end)
        theirs = [[*powers_of(its)][:1] for figure, its in stated if figure == number.text]
        is_changed = unit and theirs and [*powers_of(unit)][:1] not in theirs
        if is_changed or not (abs(number.value) in given or is_a_factor):
            yield f"It took {f'{number.text} {unit}'.strip()}, which the question does not give."


def _is_hinted(thing: Thing, step: Step, asked: Asked) -> bool:
    """By a piece of a name ("desat"), by a word that finds it ("paid"), or as what a formula needs."""
    words, measure = step.argument[thing.start : thing.end], measure_named(thing.name)
    names = [name.split()[0] for name in NAMES.get(thing.key, "").partition("|")[0].split(",") if name]
    names += [words, *(measure.names if measure else ())]
    pieces = {term.text[:4].rstrip("s") for term in terms_of(" ".join(names))} - {"how", "the", "per", "for"}
    formulas = " ".join(str(one.formula) for t in asked.things if (one := measure_named(t.name)))
    is_needed = has(thing.key, formulas) or has(_UNSAID, words) and has(r"[-+*/<>=]+|\w+\(.*", step.argument)
    if is_needed or any(piece in asked.rest.lower() for piece in pieces if len(piece) > 2):
        return True
    found = (cells_named(asked.page, word) for word in re.findall(r"[^\W_]{4,}", asked.rest)[:40])
    return bool(cells := asked.cells([thing])) and cells in found


def _fits(thing: Thing, step: Step, steps: Sequence[Step], asked: Asked) -> bool:
    """Of the labels that no call names, at most a tenth are closer to the question in meaning."""
    page, called = asked.page, Asked("; ".join(one.argument for one in steps), asked.page)
    inputs = _keys_read(step, page) - _kin_of(called.things)
    if len(asked.things) == 1 and _kin_of(asked.things) & inputs:
        return False  # a measure in place of its input, as MAP for BP
    texts = {}  # "Diet" says less than "Diet: no added salt"
    for label in page.labels:
        names = filter(None, [label, *NAMES.get(key_for(label), "").split(",")[:4]])
        values = dict.fromkeys(f"{cell.text} {cell.unit}".strip() for cell in page.row(label)[:4])
        texts[label] = f"{', '.join(names)}: {' '.join(values)[:80]}"
    ours = [texts[label] for label in {cell.label for cell in called.cells([thing])} & texts.keys()]
    best = max(similarities(asked.text, ours or [thing.name, step.observation]))
    rivals = [texts[label] for label in texts.keys() - {cell.label for cell in called.cells()}]
    return sum(rival > best for rival in similarities(asked.text, rivals)) <= len(rivals) // 10


def of_another_kind(asked: Asked, answer: str, steps: Sequence[Step]) -> Iterator[str]:
    question, numbers, amounts = asked.text.lower(), numbers_in(answer), amounts_in(answer)
    asks_whether = re.search(rf"{_STARTS}(?:{_VERBS}|any)|\b(?:whether|if|true)\b", question)
    asks_what = has("(?:what|how)(?! about)|when|which|who", question)
    if yes_or_no(answer) and asks_what and not asks_whether:
        yield "The question is not one of yes or no."
    is_a_figure = re.fullmatch(r"-?[\d.]+ ?\S*(?: at \S+)?", answer)
    if is_a_figure and re.fullmatch(_CLOSED, question) and not asks_what and not has("or", question):
        yield "The question is one of yes or no, and the answer says neither."
    changes = [step.value for step in steps if step.value and re.search(_LATER_LESS_EARLIER, step.argument)]
    opposites = {"falling" if change > 0 else "rising" for change in changes}
    if len(opposites) == 1 and directions_in(answer) == [*opposites]:
        yield "The answer says that it went the other way from what was worked out."
    if is_a_figure and re.match(r"(?:and )?(?:who|whose|why)\b", question):
        yield "The question asks for words, and the answer is a figure."
    pieces = re.split(r"[;\n]|\. " if ";" in answer else r"[,.(\n] ?\D| and | at |(?i:both)", answer)
    is_read_off = not any(re.search(r"\(| [-+/<>=]", step.argument) for step in steps)
    is_read_off = is_read_off and {*asked.operations} <= {"the first", "the latest"}
    listed = re.findall(_LISTED, asked.request.rest.split(". ")[-1]) * is_read_off
    if (count := max(len(re.findall(_PART, question)), len(listed) + 1)) > len(pieces):
        yield f"The question has {count} parts, and the answer has fewer."
    is_placed = moments_in(answer) or any(c.column and c.column in answer for c in asked.page.cells)
    if re.search(_WHEN, question) and numbers and asked.page.cells and not is_placed:
        yield "The question asks when, and the answer gives no time."
    is_measured = any(unit not in ("doses", "tablets", "drops") for _, unit in amounts) and not numbers[1:]
    is_a_count = not is_measured and has(r"\d\S*|no\w*|nil|never|zero|onc?e|twice", in_digits(answer))
    if has("how many", question) and not (is_a_count or asked.units or asks_whether or says_missing(answer)):
        yield "The question asks how many, and the answer is no count."
    amounts = amounts or amounts_in(" ".join(step.observation for step in steps))
    lacking = [unit for unit in asked.units if not any(_is_alike(unit, its) for _, its in amounts)]
    if lacking and not all(any(_is_alike(unit, its) for unit in asked.units) for _, its in amounts):
        yield f"The question asks for {lacking[0]}, and the answer is in another unit."
    if re.search(_NO_UNIT, answer) and asked.page.cells and not has(r"product|multipl\w+|x|area", question):
        yield "The answer's unit is not a possible one."
    if has(_IN_PERCENT, question) and numbers and not has(".*%|percent|yes|no", answer):
        yield "The question asks for a percentage, and the answer is not one."
    if len(asked.things) == len(numbers) == 1 and is_read_off and not (asked.units or asked.numbers):
        title, low, high = POSSIBLE.get(asked.things[0].key, ("", -math.inf, math.inf))
        if not low <= numbers[0].value <= (117 if title == "temperature" else high):  # it may be in °F
            yield f"{numbers[0].text} is not a possible {title}."


def _is_alike(unit: str, other: str) -> bool:
    """ "How many mg in a day" may be answered in mg or in mg/day."""
    ours, theirs = (re.sub("/(?:day|doses?)$|(?<=^L)/min$", "", one) for one in (unit, other))
    return ours == theirs or factor(unit, other) == 1

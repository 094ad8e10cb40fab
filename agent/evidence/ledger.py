"""Every number that a trace has met so far, and the search for the one that a new number repeats."""

from collections.abc import Sequence
from itertools import permutations

from agent.evidence.facts import Fact, calculated, exactly, facts_in, facts_of, in_other_units, rounded
from agent.evidence.points import points_behind
from agent.evidence.quotes import quoted
from agent.evidence.sums import sums_in
from agent.questions.asked import in_digits
from agent.run import Evidence, Source, Step
from agent.text.numbers import Number, numbers_in
from tools.convert import units_in
from tools.page.content import Cell, Page
from tools.toolbox import NAMES, get_tool

# Numbers that belong to formulas, to units and to fever, and so need no source.
CONSTANTS = {0, 0.5, 1, 2, 3, 4, 5, 7, 9, 10, 12, 14, 24, 52, 60, 100, 365, 365.25, 1000, 3600, 10_000}
CONSTANTS |= {1.8, 32, 273.15, 703, 18, 7.5, 2.54, 0.0254, 30.48, 0.3048, 39.37, 3.14, 3.14159, 0.33, 0.333}
CONSTANTS |= {2.2, 2.205, 2.2046, 2.20462, 0.45, 0.454, 0.4536, 0.453592, 0.45359237, 38, 100.4}
UNSHOWN = "no working shown; it matches"
PLANTED = "an observation that a person wrote"
OWN_READING = "the model's own reading of the crop, not recognised text"


class Ledger:
    def __init__(self, question: str, page: Page | None, carried: Sequence[Fact] = ()) -> None:
        self.observed: list[Fact] = []  # newest first
        self.given = facts_in(in_digits(question), "question", "the question")
        self.printed = _printed(page) if page else []
        self.page = page or Page()
        self._earlier = list(carried)  # from earlier turns
        self._named: list[Fact] = []
        self._derivable: list[Fact] = []
        self._units = units_in(question)
        self._slips: list[tuple[Number, str]] = []

    def attend(self, cells: Sequence[Cell], implied: Sequence[Step] = ()) -> None:
        """Turn to a text that names these cells, and may have done these sums without showing them."""
        self._named = [fact for cell in cells for fact in facts_of(cell)]
        self._derivable = []
        for step in (step for step in implied if step.source == "calculated" and step.value is not None):
            operands = [fact.evidence for cell in step.cells for fact in facts_of(cell)]
            operands = points_behind(step, None, self.page, []) or operands
            self._derivable.append(Fact(calculated(step.value or 0, f"{UNSHOWN} {step.argument}", operands)))

    def trace(self, number: Number) -> Evidence:
        """The likeliest origin: what the trace saw, then what the question names, then anything printed."""
        near = [self._named_first(self.observed), self._named, self._derivable, self.given]
        # The 82 of 128/82 is that pressure's, even if a pulse of 82 was read since.
        halves = [fact for facts in (*near, self._earlier, self.printed) for fact in facts if fact.pair]
        found = exactly(number, [fact for fact in halves if fact.pair == number.pair])
        is_given = exactly(number, self.given)  # the 38 of "above 38" is no rounded 37.6
        for facts in (*near, self._earlier):
            may_round = facts if facts is not self.given and not is_given else []
            found = found or exactly(number, facts) or rounded(number, may_round)
        seen = [*self.observed, *self._named, *self.given, *self._earlier]
        found = found or in_other_units(number, seen, self._units) or exactly(number, self.printed)
        found = found or rounded(number, [*self.given, *self.printed]) or in_other_units(number, self.printed)
        if found is None:
            why = next((why for slip, why in self._slips if number.rounds(slip.value)), "")
            found = Evidence(value=number.value, source="unsupported", detail=why)
        return found.model_copy(update={"value": number.value, "text": number.text})

    def operands(self, expression: str, *, formula: bool = True) -> list[Evidence]:
        """The origin of each number in a sum. A formula's constants are left out."""
        seen = [*self.observed, *self.given, *self._earlier, *self._named]
        operands = []
        for number in numbers_in(expression):
            if formula and not exactly(number, seen) and abs(number.value) in CONSTANTS:
                continue
            evidence = self.trace(number)
            if evidence.source == "unsupported" or not exactly(number, seen):
                evidence = _rescaled(number, seen) or evidence
            if evidence.source == "unsupported":
                evidence = in_other_units(number, self.printed, ["m"]) or evidence
            operands.append(evidence)
        return operands

    def read_working(self, text: str, step: int | None) -> None:
        """Take in the sums that the model wrote, if they are right and rest on known numbers."""
        for expression, value, claimed in sums_in(text):
            if exactly(claimed, self.observed):
                continue  # it repeats what a tool said
            operands = self.operands(expression)
            unseen = [operand.text for operand in operands if operand.source == "unsupported"]
            if not claimed.rounds(value) and not claimed.rounds(value * 100):
                self._slips.append((claimed, f"{expression} is {value:.6g}, not {claimed.text}"))
            elif unseen:
                self._slips.append((claimed, f"worked out from {unseen[0]}, which has no source"))
            else:
                value = value if claimed.rounds(value) else value * 100
                detail = f"{expression}, written by the model and checked"
                self.observed.insert(0, Fact(calculated(value, detail, operands, step), claimed.unit))

    def observe(self, step: Step, index: int) -> list[Evidence]:
        """Take in a tool's result. Returns the operands that it was given, if it calculated."""
        if step.edited == "observation":
            self.observed = facts_in(step.observation, "question", PLANTED, step=index) + self.observed
            return []
        if step.error or (source := source_of(step)) is None:
            return []
        read = [fact for cell in step.cells for fact in facts_of(cell, "crop", index)]
        operands: list[Evidence] = []
        if source == "calculated":
            operands = [fact.evidence for fact in read]
            if step.tool == "calc" or not read:  # a sum on rows may hold numbers too
                own = [n.value for c in step.cells if c.label in step.argument for n in numbers_in(c.label)]
                given = self.operands(step.argument, formula=step.tool == "calc")
                operands += [one for one in given if one.value not in own]  # the 6 of "GST 6%" is no operand
            facts = _results(step, index, points_behind(step, index, self.page, operands) or operands) + read
        else:
            facts = read + self._other_readings(step, index, source, read)
        self.observed = facts + self.observed
        return operands

    def difference(self, number: Number, others: list[Evidence]) -> Evidence | None:
        """The number as the difference of two that stand beside it: "from 76 to 104, up 28"."""
        known = [other for other in others if other.source in ("crop", "page", "question")][:12]
        for a, b in permutations(known, 2):
            if a.value != b.value and number.equals(round(a.value - b.value, 9)):
                return calculated(number.value, f"{UNSHOWN} {a.text} - {b.text}", [a, b])
        return None

    def _named_first(self, facts: list[Fact]) -> list[Fact]:
        """A row may hold one value twice; the cell that the question names is the one meant."""
        boxes = [fact.evidence.regions[0] for fact in self._named]

        def place(fact: Fact) -> int:
            if fact.evidence.source == "calculated":
                return -1
            return next((at for at, box in enumerate(boxes) if box in fact.evidence.regions), len(boxes))

        return sorted(facts, key=place)

    def _other_readings(self, step: Step, index: int, source: Source, read: list[Fact]) -> list[Fact]:
        """Numbers outside any cell. One that merely echoes the model's own argument is no finding."""
        if step.seen_by_model:
            detail, text = OWN_READING, " ".join(step.answers) or step.observation
        else:
            detail, text = f"{step.tool}[{step.argument}]", step.observation
        facts = facts_in(text, source, detail, step.regions, index)
        if step.article:
            details = {sentence: quoted(step.article, sentence) for sentence in step.answers}
            details[step.article] = f"the title {step.article}"
            return [fact for said, why in details.items() for fact in facts_in(said, source, why, step=index)]
        if source == "search":
            return facts
        printed = [f.value for f in self.printed if any(b.holds(f.evidence.regions[0]) for b in step.regions)]
        given = [] if step.seen_by_model else numbers_in(step.argument)
        echoes = [number.value for number in given if number.value not in printed]
        return [fact for fact in facts if fact.value not in (*echoes, *(cell.value for cell in read))]


def source_of(step: Step) -> Source | None:
    """Older runs do not say, and hold built-in tools alone."""
    return step.source or (get_tool(step.tool).source if step.tool and step.tool in NAMES else None)


def _results(step: Step, index: int, operands: list[Evidence]) -> list[Fact]:
    detail = step.argument if step.tool == "calc" else f"{step.tool}[{step.argument}]"
    given = [abs(number.value) for number in numbers_in(step.argument)]
    if step.tool == "calc" and not step.cells and given == [abs(step.value or 0)]:
        return []  # passing a number through the calculator gives it no source
    stated = numbers_in(step.observation.rpartition("=")[2] if step.tool == "calc" else step.observation)
    unit = next((n.unit for n in stated if step.value is not None and n.rounds(step.value)), "")
    values = [] if step.value is None else [(step.value, unit)]
    values += [(number.value, number.unit) for number in stated if abs(number.value) not in given]
    return [Fact(calculated(value, detail, operands, index), unit) for value, unit in values]


def _rescaled(number: Number, facts: list[Fact]) -> Evidence | None:
    """178 cm goes into a formula as 1.78, and 7.25% as 0.0725 or 1.0725."""
    for fact in facts:
        value, text = fact.value, fact.evidence.text
        forms = {f"{text} / 100": value / 100, f"{text} / 1000": value / 1000}
        if not fact.unit:
            forms |= {f"1 + {text}%": 1 + value / 100, f"1 - {text}%": 1 - value / 100}
        for detail, form in forms.items():
            if number.equals(form):
                return calculated(number.value, detail, [fact.evidence])
    return in_other_units(number, facts, ["m", "cm", "kg"]) if number.decimals else None


def _printed(page: Page) -> list[Fact]:
    facts = [fact for cell in page.cells for fact in facts_of(cell)]
    for line in page.lines:
        quantities = [number.text for number in numbers_in(line.text)]
        pieces = [(word.text, word.box) for word in line.words] or [(line.text, line.box)]
        level = [c for c in page.cells if c.box.top <= line.box.bottom and line.box.top <= c.box.bottom]
        for text, box in pieces if quantities else ():
            if not any(cell.box.holds(box) for cell in level):  # a cell may have been corrected
                found = facts_in(text, "page", f"in “{line.text[:80]}”", [box])
                facts += [fact for fact in found if fact.evidence.text in quantities]
    return facts

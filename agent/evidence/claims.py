"""What an answer says of the page, a clause at a time, held against the page."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from agent.evidence.implied import called, states
from agent.questions.asked import Asked, Thing, has
from agent.questions.operations import OPERATIONS
from agent.run import Evidence, Step
from agent.text.answers import directions_in
from agent.text.numbers import amounts_in, numbers_in, only_quantities
from tools.clinical.measures import measure_named
from tools.maths.compound_units import factor
from tools.page.content import Cell
from tools.page.text.ranges import role_of
from tools.page.text.times import is_timed

_SENTENCE = re.compile(r"(?:[^.!?;\n]|\.(?=\S)|(?<=:)\n+|\n(?=\s*[-*•]))+")
_BREAK = re.compile(r"\n|,? (?:and|but|while|so|with) (?![\d:]+ ?(?:[ap]m|:))|, (?!at )|(?<=\S) to (?=\S+ \S* ?at )")
_SIDES = {"above": "high|raised|elevated|above", "below": "low|reduced|below", "within": "normal|within"}


class Claim(NamedTuple):
    start: int
    said: Asked
    things: Sequence[Thing]  # its own, or else the last that were named
    places: Sequence[str]  # its own, or else those that led its sentence
    sentence: str

    @property
    def cells(self) -> list[Cell]:
        return self.said.cells(self.things, self.places) if self.things else []


def claims_in(answer: str, asked: Asked) -> Iterator[Claim]:
    things: Sequence[Thing] = asked.things
    for sentence in _SENTENCE.finditer(answer):
        lead: Sequence[str] = []
        breaks = [edge for gap in _BREAK.finditer(sentence[0]) for edge in gap.span()]
        for start, end in zip([0, *breaks[1::2]], [*breaks[::2], len(sentence[0])], strict=True):
            said = Asked(sentence[0][start:end], asked.page)
            things = said.things or things
            yield Claim(sentence.start() + start, said, things, said.places or lead, sentence[0])
            if said.clocks and not re.search(r"\b\d", only_quantities(said.text)[: said.clocks[0].start]):
                lead = said.places


def misplaced(claim: Claim, item: Evidence) -> str:
    """Why a number that is printed on the page is not what the clause gives it as. Empty if it is."""
    cell = next((c for c in claim.said.page.cells if [c.box] == item.regions[:1]), None)
    if item.source != "page" or not cell or not claim.things or len(cell.text.split()) > 3:
        return ""
    unit = next((unit for number, unit in amounts_in(claim.said.text) if number == item.text), "")
    if unit and cell.unit and factor(unit, cell.unit) != 1 and amounts_in(f"1 {cell.unit}"):
        return f"{cell.name} is {cell.text} {cell.unit}, not {unit}."
    own = [one for one in claim.cells if one.text]
    is_here = any(one.box.holds(cell.box) for one in own)
    if role_of(cell.column) in ("range", "earlier") and not claim.places:
        is_here &= has(r"range|limit|normal|reference|from|was|previous\w*|earlier|\S+ ?[-–] ?\d\S*", claim.said.text)
    is_a_field = not cell.column and (unit or not claim.said.things) and cell.unit == unit
    if is_here or is_a_field or role_of(cell.column) == "range" and has("range|limit", claim.said.text):
        return ""
    wanted = " at ".join([claim.things[0].name, *claim.places[:1]])
    holds = f"{own[0].name} is {own[0].text}" if len(own) == 1 else f"it is given as {wanted}"
    return f"{item.text} is {cell.name}, but {holds}."


def refuted(claim: Claim, implied: Sequence[Step]) -> Iterator[Step]:
    """The calls whose findings the clause contradicts."""
    text, page = claim.said.text, claim.said.page
    if len(claim.things) != 1 or has(r"not|no|\w+n't|if|would|than|should", text):
        return
    name, numbers = claim.things[0].name, numbers_in(text)
    for function in filter(None, (OPERATIONS[one].function for one in claim.said.operations)):
        sums = [step for step in implied if step.argument.startswith(f"{function}({name}")]
        if numbers and sums and "change" not in function and not any(states(claim.sentence, s) for s in sums):
            yield sums[0]
    at = "".join(f" at {place}" for place in claim.places[:1])
    if (ways := directions_in(text)) and (row := called("row", name, page)).answers[-1:] != ways[:1]:
        ends = [number.value for number in numbers_in(row.observation.rpartition(": first")[2])]
        way = "" if len(ends) < 2 else "rising" if ends[len(ends) // 2] > ends[0] else "falling"
        if row.answers[-1:] == [way] and way not in ways and not (numbers and at):
            yield row
    sides = [side for side, words in _SIDES.items() if has(rf"(?:{words})(?!-| \d| range)", text)]
    if sides and not (test := called("calc", f"{name}{at} in range", page)).error and "," not in test.answers[0][-8:]:
        if not any(f" is {side} " in test.observation for side in sides):
            yield test
    if (measure := measure_named(name)) and (classes := [c for c in measure.classes.values() if has(c, text)]):
        found = called("crop", f"{name}{at}", page)
        if not found.error and not any(f"({one}" in found.observation for one in classes):
            yield found
    for cell in (cell for cell in claim.cells if cell.column and cell.text.isalpha()):
        is_timed_row = is_timed(cell.column)
        rivals = (c for c in claim.said.words if (c.label == cell.label if is_timed_row else c.column == cell.column))
        if any(rivals) and (at or not is_timed_row) and not has(re.escape(cell.text), claim.sentence):
            yield called("crop", f"{cell.label} at {cell.column}", page)

"""What an answer says of the page, a clause at a time, held against the page."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from agent.evidence.facts import cell_behind
from agent.evidence.implied import called, states
from agent.questions.asked import OPERATIONS, Asked, Thing, has
from agent.run import Evidence, Step
from agent.text.answers import directions_in
from agent.text.numbers import amounts_in, numbers_in, only_quantities
from tools.clinical.measures import measure_named
from tools.maths.compound_units import factor
from tools.page.content import Cell
from tools.page.text.ranges import role_of
from tools.page.text.times import is_timed

_SENTENCE = re.compile(r"(?:[^.!?;\n]|\.(?=\S)|(?<=:)\n+|\n(?=\s*[-*•]))+")
_BREAK = r"\n|,? (?:and|but|while|so|with) (?![\d:]+ ?(?:[ap]m|:))|, (?!at )|(?<=\S) to (?=\S+ \S* ?at )"
_SIDES = {"above": "high|raised|elevated|above", "below": "low|reduced|below", "within": "normal|within"}
_BESIDE = {"range": r"range|limit|normal|reference|\S+ ?[-–] ?\d\S*", "earlier": r"from|was|prev\w*|earlier"}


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
        clauses = Asked(sentence[0], asked.page).cut_at(re.finditer(_BREAK, sentence[0]))
        is_bare = clauses[0][1].text == answer and len(asked.places) == 1 and not asked.operations
        lead = asked.places * is_bare
        for start, said in clauses:
            things = said.things or things
            yield Claim(sentence.start() + start, said, things, said.places or lead, sentence[0])
            if said.clocks and not re.search(r"\b\d", only_quantities(said.text)[: said.clocks[0].start]):
                lead = said.places


def misplaced(claim: Claim, item: Evidence) -> str:
    """Why a number that is printed on the page is not what the clause gives it as. Empty if it is."""
    text, cell = claim.said.text, cell_behind(item, claim.said.page)
    if item.source != "page" or not cell or not claim.things or len(cell.text.split()) > 3:
        return ""
    unit = dict(amounts_in(text)).get(item.text, "")
    if unit and amounts_in(f"1 {cell.unit}") and factor(unit, cell.unit) != 1:
        return f"{cell.name} is {cell.text} {cell.unit}, not {unit}."
    own, role = [one for one in claim.cells if one.text], role_of(cell.column)
    is_here = any(one.box.holds(cell.box) for one in own)
    if role == "range" or role == "earlier" and not claim.places:
        is_here = has(_BESIDE[role], text) and (is_here or role == "range")
    if is_here or not cell.column and cell.unit == unit and (unit or not claim.said.things):
        return ""
    wanted = " at ".join([claim.things[0].name, *claim.places[:1]])
    holds = f"{own[0].name} is {own[0].text}" if len(own) == 1 else f"it is given as {wanted}"
    return f"{item.text} is {cell.name}, but {holds}."


def refuted(claim: Claim, implied: Sequence[Step]) -> Iterator[Step]:
    """The calls whose findings it contradicts: an extreme, a direction, a range, a class, a word."""
    text, page = claim.said.text, claim.said.page
    if len(claim.things) != 1 or has(r"not|no|\w+n't|if|would|than|should", text):
        return
    name, at = claim.things[0].name, "".join(f" at {place}" for place in claim.places[:1])
    for function in {OPERATIONS[one].function for one in claim.said.operations} - {"", "change"}:
        sums = [step for step in implied if step.argument.startswith(f"{function}({name}")]
        if numbers_in(text) and not any(states(claim.sentence, step) for step in sums):
            yield from sums[:1]
    if (ways := directions_in(text)) and not (at and numbers_in(text)):
        trend = (row := called("row", name, page)).answers[-1:]
        yield from [row] * (trend in (["rising"], ["falling"]) and trend[0] not in ways)
    if sides := [side for side, words in _SIDES.items() if has(rf"(?:{words})(?!-| \d| range)", text)]:
        test = called("calc", f"{name}{at} in range", page)
        places = re.findall(r" is (above|below|within) ", test.observation)
        yield from [test] * (len(places) == 1 and places[0] not in sides and not test.error)
    if (measure := measure_named(name)) and any(has(one, text) for one in measure.classes.values()):
        its = re.search(r"\(([a-z]+)", (found := called("crop", f"{name}{at}", page)).observation)
        yield from [found] if its and not found.error and not has(its[1], text) else ()
    for cell in (c for c in claim.cells if c.column and c.text.isalpha() and (at or not is_timed(c.column))):
        rivals = [c for c in claim.said.words if (c.label == cell.label if at else c.column == cell.column)]
        if rivals and not has(re.escape(cell.text), claim.sentence):
            yield called("crop", cell.name, page)

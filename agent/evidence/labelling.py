"""Walk a trace once: label each number of its answer, and find the calls that the answer rests on."""

import re
from collections.abc import Sequence
from functools import cache, partial
from itertools import pairwise

from agent.evidence.claims import Claim, claims_in, misplaced, refuted
from agent.evidence.implied import called, implied_by, states
from agent.evidence.ledger import UNSHOWN, Ledger
from agent.evidence.quotes import quotes_for
from agent.evidence.sums import sums_in
from agent.questions.asked import Asked
from agent.run import Evidence, Step, Trace
from agent.text.numbers import Number, is_a_limit, moments_in, numbers_in

# These have no source either, but they are not what the answer claims.
CONSTANT, LIMIT = "a constant of the formula", "quoted as a limit or range"


class Labelled:
    def __init__(self, trace: Trace, asked: Asked, ledger: Ledger) -> None:
        self.answer, self.asked, self.ledger = trace.answer or "", asked, ledger
        self.attempt = _attempt_behind(self.answer, trace.steps)
        self.calls = {at: step for at, step in self.attempt.items() if step.tool not in (None, "finish")}
        self._call = cache(partial(called, page=asked.page))  # a paragraph's clauses suggest the same ones
        self._sums = cache(lambda sentence: " ; ".join(one.expression for one in sums_in(sentence)))
        self._numbers = numbers_in(self.answer)
        self.implied = implied_by(asked, asked.things, asked.places, self._call)
        self.evidence: list[Evidence] = []
        self.unshown: list[Step] = []  # calls that nobody made, but whose findings the answer states
        self.refuted: list[Step] = []  # and those whose findings it contradicts
        self.misplaced: list[str] = []
        self.invented: dict[int, str] = {}  # an operand without a source, by its step
        ledger.attend(asked.cells(places=asked.places))
        for index, step in self.attempt.items():
            ledger.read_working(step.thought, index)
            if unseen := [one.text for one in ledger.observe(step, index) if one.is_unsupported]:
                self.invented[index] = unseen[0]
        ledger.read_working(self.answer, max(self.attempt, default=None))
        for claim in claims_in(self.answer, asked):
            self._take(claim)
        self.quotes = list(quotes_for(self.answer, asked.text, list(self.attempt.items())))
        self.links = [link for item in self.evidence for link in item.chain()]
        self.own = self._calls_behind()

    def unaided(self) -> list[Step]:
        """What it read or worked out with no tool, as the calls that would have done so."""
        rows = [at for at, step in self.calls.items() if len(step.cells) > 3]
        picked = [item for item in self.evidence if item.source == "crop" and item.step in rows]  # by eye
        links = [link for link in self.links if link.step is None] + picked * (len(picked) < 3)
        boxes = [link.regions[0] for link in links if link.regions]
        cells = [cell for cell in self.asked.page.cells if cell.box in boxes]
        sums = [link.detail for link in self.links if link.source == "calculated" and not self.own]
        return [Step(tool="crop", argument=cell.name, cells=[cell]) for cell in cells] + [
            Step(tool="calc", argument=text.removeprefix(UNSHOWN)) for text in sums
        ]

    def _take(self, claim: Claim) -> None:
        text = claim.said.text
        if any(states(claim.sentence, step) for step in self.calls.values()):
            # By whatever way it came to a number, that may be the one which the question's own words lead to.
            implied = [one for one in self.implied if one.source == "calculated" and one.value is not None]
            implied = [one for one in implied if not one.argument.startswith("when")]
        else:
            implied = implied_by(claim.said, claim.things, claim.places, self._call) + self.implied
            self.refuted += refuted(claim, implied)
        # A trace that read cells cannot have worked, unshown, on others.
        read = {cell.box for step in self.calls.values() if step.tool != "review" for cell in step.cells}
        possible = [step for step in implied if not read or read & {cell.box for cell in step.cells}]
        self.unshown += [step for step in possible if states(text, step)]
        named = self.asked.cells(claim.things, claim.places or self.asked.places)
        self.ledger.attend([*named, *claim.cells], implied)
        for number in (n for n in self._numbers if 0 <= n.span[0] - claim.start < len(text)):
            item = self._origin(number, claim)
            self.evidence.append(item.model_copy(update={"span": number.span, "text": number.text}))

    def _origin(self, number: Number, claim: Claim) -> Evidence:
        item = self.ledger.trace(number)
        if any(number.value == operand.value for operand in numbers_in(self._sums(claim.sentence))):
            constant = item.model_copy(update={"detail": CONSTANT})
            return next(iter(self.ledger.operands(number.text)), constant) if item.is_unsupported else item
        why = misplaced(claim, item)
        if why or item.is_unsupported:
            if self.evidence and is_a_limit(number, self.answer):
                return Evidence(value=number.value, source="unsupported", detail=LIMIT)
            if difference := self.ledger.difference(number, self.evidence):
                return difference
        self.misplaced += filter(None, [why])
        return item

    def _calls_behind(self) -> list[Step]:
        """With each named row written out."""
        traced = {one.step for one in self.links} | {quote.step for quote in self.quotes}
        later = {*moments_in("; ".join(s.argument for s in self.calls.values() if s.source == "calculated"))}
        rows: dict[str, str] = {}
        behind = []
        for index, step in self.calls.items():
            argument = re.sub(r"\b[u-z]\b", lambda name: rows.get(name[0], name[0]), step.argument)
            if named := re.match(r"([u-z]) = ", step.observation):
                rows[named[1]] = step.argument
            found = {*moments_in(step.observation)} - {*moments_in(step.argument)}  # times have no evidence
            if step.tool == "review":  # it reads the whole page, and vouches only for what the answer quotes
                quoted = {cell.box for cell in Asked(self.answer, self.asked.page).cells()}
                behind.append(step.model_copy(update={"cells": [c for c in step.cells if c.box in quoted]}))
            elif index in traced or states(self.answer, step) or not named and found & later:
                behind.append(step.model_copy(update={"argument": argument}))
        return behind


def _attempt_behind(answer: str, steps: Sequence[Step]) -> dict[int, Step]:
    """Of several samples or attempts, only the one that gave the answer can vouch for it."""
    ends = [at + 1 for at, step in enumerate(steps) if step.tool == "finish"]
    spans = [(a, b) for a, b in pairwise([0, *ends]) if steps[b - 1].argument.split() == answer.split()]
    return {at: steps[at] for at in range(*(spans or [(0, len(steps))])[-1])}

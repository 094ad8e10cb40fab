"""What every kind of question shares: wording it, and stating its answer fairly."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from random import Random

from evals.cases import Expected
from evals.sheets.questions import Picker, Question, require
from evals.sheets.sheet import Entry


@cache
def wordings() -> dict[str, list[str]]:
    """Written by a language model that had not seen the lessons."""
    return json.loads((files("evals.exam") / "wordings.json").read_text(encoding="utf-8"))


def number(
    value: float,
    within: float = 0,
    working: Iterable[float] = (),
    unlike: Iterable[float] = (),
    magnitude: bool = False,
) -> Expected:
    """`within` allows for rounding. `unlike` holds what a wrong plan would give, which must not pass."""
    value = round(value, 4)
    require(value and all(abs(value - other) > 1.5 * within + 1e-6 for other in unlike))
    # A rounded answer that equals a quoted number would be taken for working, and so for no answer.
    quoted = {round(other, places) for other in working for places in (0, 1, 2, 3)}
    return Expected(
        answer=f"{value:.10g}",
        match="number",
        tolerance=round(within / abs(value), 7),
        working=sorted(other for other in quoted if abs(other - value) > within + 1e-6),
        magnitude=magnitude,
    )


def text(answer: str, also: Iterable[str] = ()) -> Expected:
    return Expected(answer=answer, match="text", also=list(also))


@dataclass
class Voice(Picker):
    key: str  # "kind" or "kind/variant", as in wordings.json
    turn: int  # wordings are taken in turn, so that a few questions of a kind do not share one
    rng: Random

    @property
    def variant(self) -> str:
        return self.key.partition("/")[2]

    def word(self, name: str) -> str:
        return self.pick(wordings()[f"word:{name}"])

    def say(self, expected: Expected | list[Expected], needs: Iterable[Entry], **words: object) -> Question:
        forms = wordings().get(self.key) or wordings()[self.key.partition("/")[0]]
        said = forms[self.turn % len(forms)].format(**words)
        return Question(said, expected if isinstance(expected, list) else [expected], list(needs))

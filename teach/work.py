"""A question while it is being worked: each step is run on the real tools, with the thought before it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from random import Random
from typing import TypeVar

from agent.run import Step
from tools.tool import Context, Result, Tool

Item = TypeVar("Item")


class Unsuitable(Exception):
    """This page, or these values, do not allow the question."""


def require(condition: object, why: str = "") -> None:
    if not condition:
        raise Unsuitable(why)


@dataclass
class Work:
    tools: dict[str, Tool]
    context: Context
    rng: Random
    kind: str = ""
    question: str = ""
    goal: str = ""  # every part and condition of the question, in plain words
    steps: list[Step] = field(default_factory=list)  # once it is finished, the last is the answer
    astray: list[int] = field(default_factory=list)  # wrong steps, which are shown but not learnt
    known: str = ""  # what the last observation showed; it opens the next thought
    reasoning: list[str] = field(default_factory=list)  # the chain of thought, a sentence at a time
    unaided: str = ""  # the answer without tools
    before: Sequence["Work"] = ()  # the earlier turns of its thread

    def aim(self, goal: str) -> None:
        if not self.goal:
            self.goal, self.known = goal, f"{self.known} I need {goal}."
            self.reasoning.append(f"I need {goal}.")

    def do(self, intent: str, tool: str, argument: str) -> Result:
        result = self.tools[tool](argument, self.context)
        self.record(intent, tool, argument, result)
        return result

    def record(self, intent: str, tool: str, argument: str, result: Result) -> None:
        thought = " ".join(f"{self.known} {intent}".split()).replace("..", ".")
        self.steps.append(
            Step(thought=thought, tool=tool, argument=argument, observation=result.text, error=not result.ok)
        )
        self.known = ""

    def finish(self, question: str, answer: str) -> "Work":
        self.steps.append(
            Step(thought=self.known.strip() or "That answers it.", tool="finish", argument=answer)
        )
        self.question, self.unaided = question, self.unaided or answer
        return self

    def pick(self, items: Sequence[Item]) -> Item:
        require(items, "The page has nothing to fill a slot.")
        return self.rng.choice(items)

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

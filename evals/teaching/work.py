"""A lesson while it is being worked: each step is run on the real tools, and written down four ways."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from random import Random

from agent.run import Step
from evals.sheets.questions import Picker, require
from evals.teaching.pages.document import Document
from evals.teaching.wording import capitalised, spell, words
from tools.page.lookup.telling import NOT_RECORDED
from tools.tool import Context, Result, Tool


class Missing(Exception):
    """The work cannot go on, and the message is the honest answer."""


@dataclass
class Asked:
    """One question, worded and answered."""

    sentence: str  # as a whole question; empty if `phrase` must be framed
    answer: str
    phrase: str = ""  # as a noun phrase, if it has one
    title: str = ""  # names its answer among several


@dataclass
class Work(Picker):
    document: Document | None
    tools: dict[str, Tool]
    context: Context
    rng: Random
    steps: list[Step] = field(default_factory=list)
    reasoning: list[str] = field(default_factory=list)  # the chain of thought, a sentence at a time
    known: str = ""  # opens the next thought
    goal: str = ""  # waits for the next thought
    unaided: str = ""  # the answer of Direct and chain of thought, where it differs
    asking: Asked = field(default_factory=lambda: Asked("", ""))

    def aim(self, goal: str) -> None:
        """Restate the question in the tools' terms. The outermost restatement stands."""
        if not self.goal:
            self.goal = goal
            self.reasoning.append(f"I need {goal}.")

    def do(self, need: str, tool: str, argument: str, *, refused: bool = False) -> Result:
        """One step. The caller then says what is `known`, and what goes into the `reasoning`."""
        plan = f"I need {self.goal}. First {need}." if self.goal not in ("", need) else f"I need {need}."
        result = self.tools[tool](argument, self.context)
        self.record(f"{self.known} {plan}", tool, argument, result)
        self.goal = ""
        if result.answers == [NOT_RECORDED] and not refused:
            self.known = "It is not recorded."
            self.reasoning.append("I do not see it on the page.")
            raise Missing(capitalised(result.text))
        require(result.ok != refused)
        return result

    def record(self, thought: str, tool: str, argument: str, result: Result) -> None:
        thought = thought.strip().replace("..", ".")
        step = Step(thought=thought, tool=tool, argument=argument, observation=result.text)
        step.error, step.value, step.answers = not result.ok, result.value, result.answers
        step.cells, step.regions, step.seen_by_model = result.cells, result.regions, result.seen_by_model
        self.steps.append(step)

    def work_out(self, need: str, argument: str, tool: str = "calc", shown: str = "") -> str:
        """A sum. `shown` is how a chain of thought, which has no tools, writes it."""
        finding = self.do(need, tool, argument).answers[0]
        if finding.startswith(("Yes:", "No:")):
            self.known, stated = f"It is {'' if finding.startswith('Yes') else 'not '}so.", finding
        else:
            gist = finding.partition(" (")[0] if argument.startswith("when") else finding.split()[0]
            self.known, stated = f"That gives {gist}.", f"{shown or argument} = {finding}"
        self.reasoning.append(f"{capitalised(stated)}.")
        return finding

    def say(self, key: str, **slots: object) -> str:
        """A wording from words/questions.toml, such as "mean.phrase"."""
        return spell(words(f"questions.{key}"), self.rng, **slots)

    def listed(self, items: list[str], joins: Sequence[str]) -> str:
        """One of the `joins` comes before the last item."""
        return f"{', '.join(items[:-1])}{self.pick(joins)}{items[-1]}" if items[1:] else items[0]

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def ask(self, key: str, goal: str, title: str = "", **slots: object) -> None:
        """Word the question under `key` in words/questions.toml: as a noun phrase, a sentence, or either.

        It comes before the work, which may end early at a missing value.
        """
        forms = words("questions")[key]
        phrase = self.say(f"{key}.phrase", **slots) if "phrase" in forms else ""
        whole = "ask" in forms and (not phrase or self.chance(0.45))
        self.asking = Asked(self.say(f"{key}.ask", **slots) if whole else "", "", phrase, title)
        self.aim(goal)

    def answered(self, answer: str) -> Asked:
        return replace(self.asking, answer=answer)

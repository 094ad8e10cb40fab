"""Asking for a whole plan, or for a reflection on a failed attempt."""

from collections.abc import Collection, Iterable

from agent.run import Step
from agent.text.plain_text import neutralise

RULES = (
    "Write a complete plan before anything is run: one `tool[argument]` a line, numbered from 1, ending with "
    "`finish`. Write #1 for the result of step 1, as in calc[#2 - #1]. "
    "You will answer after the plan has run."
)
AGAIN = "The last step failed. Write a new plan for what remains, numbered from 1."
REFLECT = "In one or two sentences, say what you will do differently next time."
REFLECTION_TOKENS = 200


def asking(question: str, steps: list[Step], tools: Collection[str] = ()) -> str:
    """`steps` are those of a plan that failed."""
    history = [f"{step.tool or ''} {step.argument} → {step.observation}" for step in steps]
    lines = [neutralise(line, tools) for line in (question, *history)]
    return "Question: " + "\n".join([*lines, AGAIN if steps else "Write the plan."])


def as_plan(example: Iterable[tuple[str, str, str]]) -> str:
    """A worked example of the loop, as it would have been planned."""
    actions = ["finish" if action.startswith("finish") else action for _, action, _ in example]
    return "\n".join(f"{number}. {action}" for number, action in enumerate(actions, 1))


def account(question: str, steps: list[Step], faults: str, tools: Collection[str]) -> str:
    history = [f"- {step.tool or 'unreadable step'}: {step.argument} → {step.observation}" for step in steps]
    lines = [f"You were asked: {question}", "Your steps:", *history, f"What went wrong: {faults}"]
    return neutralise("\n".join(lines), tools)

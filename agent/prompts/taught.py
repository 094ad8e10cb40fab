"""The prompts of the taught protocol. The adapter learnt on exactly these: change one, and teach it again.

All four paradigms get the same index of the page and the same question, and then their own name. Direct and
chain of thought are shown the image; the acting paradigms reach it through their tools.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import Literal

from PIL.Image import Image

from agent.backends.protocol import Message
from agent.prompts.earlier import briefly, one_line
from agent.run import Step
from agent.text.plain_text import neutralise
from agent.thread import NO_ANSWER, Earlier
from tools.page.content import Page, columns_of
from tools.page.lookup.series import elapsed
from tools.page.text.times import is_timed

Form = Literal["Plan", "Reflect", "Critique"]  # the challengers' own, in place of a paradigm's name

_NAMES = {(False, False): "Direct", (True, False): "Think", (False, True): "Act", (True, True): "React"}
_MOST_LABELS = 40
_LONGEST_LABEL = 32


def conversation(
    question: str,
    page: Page | None,
    images: Sequence[Image],
    *,
    thinks: bool,
    acts: bool,
    steps: Sequence[Step] = (),
    advice: str = "",
    turns: Sequence[Earlier] = (),
    form: Form | None = None,
) -> list[Message]:
    asked = f"Question: {' '.join(neutralise(question).split())}"
    index = index_of(page) if page and images else []
    if form not in (
        "Plan",
        "Critique",
    ):  # their advice is `tried` or `account`, whose actions must stay whole
        advice = neutralise(advice)
    lines = [*index, *briefly(turns), advice, asked, form or _NAMES[thinks, acts]]
    messages = [Message("user", "\n".join(filter(None, lines)), () if acts else tuple(images))]
    for step in steps:
        messages += [Message("assistant", said(step)), Message("user", neutralise(step.observation))]
    return messages


def said(step: Step) -> str:
    """A step as the model writes it."""
    action = f"Action: {step.tool}[{neutralise(step.argument)}]" if step.tool else "(unreadable)"
    return f"Thought: {neutralise(step.thought)}\n{action}" if step.thought else action


def tried(steps: Sequence[Step]) -> str:
    """Their actions, and the last observation. A second plan's advice is this, of the step that failed."""
    acted = [step for step in steps if step.tool not in (None, "finish")]
    actions = " ".join(f"{step.tool}[{one_line(step.argument)}]" for step in acted)
    return f"Tried: {actions or 'nothing'}\nGot: {one_line(acted[-1].observation) if acted else 'nothing'}"


def account(steps: Sequence[Step], answer: str | None) -> str:
    """A failed attempt, as the advice of a critique."""
    return f"{tried(steps)}\nSaid: {one_line(answer or NO_ANSWER)}"


def hint(critique: str) -> str:
    """The advice of the attempt that follows a critique."""
    return f"Hint: {one_line(critique)}"


def index_of(page: Page) -> list[str]:
    """The page's labels and its span of time. It holds no value: those must be read."""
    timed = [cell for cell in page.cells if is_timed(cell.column)]
    rows = list(dict.fromkeys(cell.label for cell in timed))
    fields = list(dict.fromkeys(cell.label for cell in page.cells if not is_timed(cell.column)))
    times = list(dict.fromkeys(cell.column for cell in timed))
    columns = [column for column in columns_of(page.cells) if column not in times]
    lines = {
        "Fields": _listed(fields),
        "Columns": _listed(columns),
        "Rows": _listed(rows),
        "Times": _span(times),
    }
    return [neutralise(f"{title}: {text}") for title, text in lines.items() if text] or ["A picture."]


def _listed(labels: list[str]) -> str:
    shown = [" ".join(label.split())[:_LONGEST_LABEL] for label in labels[:_MOST_LABELS]]
    return ", ".join(shown + ["…"] * (len(labels) > _MOST_LABELS))


def _span(times: list[str]) -> str:
    if len(times) < 2:
        return "".join(times)
    gaps = {later - earlier for earlier, later in pairwise(elapsed(times))}
    return f"{times[0]} to {times[-1]}" + (f", every {gaps.pop() / 60:g} h" if len(gaps) == 1 else "")

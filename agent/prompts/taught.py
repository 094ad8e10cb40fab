"""The prompts of the taught protocol. The adapter learnt on exactly these: change one, and teach it again.

All four paradigms get the same index of the page and the same question, and then their own name. Direct and
chain of thought are shown the image; the acting paradigms reach it through their tools.
"""

from collections.abc import Sequence
from itertools import pairwise

from PIL.Image import Image

from agent.backends.protocol import Message
from agent.lane.earlier import Earlier
from agent.prompts.earlier import briefly
from agent.run import Step
from agent.text.plain_text import neutralise
from tools.page.content import Page
from tools.page.lookup.find import columns_of
from tools.page.lookup.windows import elapsed
from tools.page.text.times import is_timed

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
) -> list[Message]:
    asked = f"Question: {' '.join(neutralise(question).split())}"
    index = index_of(page) if page and images else []
    lines = [*index, *briefly(turns), neutralise(advice), asked, _NAMES[thinks, acts]]
    messages = [Message("user", "\n".join(filter(None, lines)), () if acts else tuple(images))]
    for step in steps:
        messages += [Message("assistant", said(step)), Message("user", neutralise(step.observation))]
    return messages


def said(step: Step) -> str:
    """A step as the model writes it."""
    action = f"Action: {step.tool}[{neutralise(step.argument)}]" if step.tool else "(unreadable)"
    return f"Thought: {neutralise(step.thought)}\n{action}" if step.thought else action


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

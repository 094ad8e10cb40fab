"""What a paradigm is told of its own earlier turns."""

from collections.abc import Collection, Sequence

from agent.text.plain_text import neutralise
from agent.thread import Earlier

TAUGHT_TURNS, TOLD_TURNS = 3, 10  # the latest that a small model and a large one are shown
_LONGEST = 400  # characters of a question, an observation or an answer
_MOST_ACTIONS = 4


def briefly(turns: Sequence[Earlier]) -> list[str]:
    """As the adapter learnt it. Each turn adds lines at the end, so that the prompt before stays cached."""
    lines = []
    for turn in turns[-TAUGHT_TURNS:]:
        actions = [f"{step.tool}[{one_line(step.argument)}]" for step in turn.actions[-_MOST_ACTIONS:]]
        lines += [f"Earlier: {one_line(turn.question)}", *[f"Did: {' '.join(actions)}"] * bool(actions)]
        lines.append(f"Said: {one_line(turn.answer)}")
    return lines


def in_full(turns: Sequence[Earlier], tools: Collection[str]) -> str:
    lines = ["The question may follow on from your earlier turns in this case:"] if turns else []
    for turn in turns[-TOLD_TURNS:]:
        lines.append(f"You were asked: {one_line(turn.question, tools)}")
        for step in turn.actions[-_MOST_ACTIONS:]:
            lines.append(
                f"- {step.tool} ({one_line(step.argument, tools)}) gave: {one_line(step.observation, tools)}"
            )
        lines.append(f"You answered: {one_line(turn.answer, tools)}")
    return "\n".join(lines)


def one_line(text: str, tools: Collection[str] = ()) -> str:
    line = " ".join(neutralise(text, tools).split())
    return line if len(line) <= _LONGEST else f"{line[:_LONGEST]} …"

"""Guided steps: the harness draws up a menu for each step, and a grammar holds the model to it."""

from dataclasses import replace

from agent.lane import Lane
from agent.protocols import free
from agent.protocols.grammar import prose
from agent.protocols.guided import planning, turns
from agent.protocols.protocol import Protocol
from agent.questions.parts import split_question
from agent.task import Turn


def reflection(lane: Lane, account: str) -> Turn:
    turn = free.reflection(lane, account)
    if not lane.backend.info.takes_grammar:
        return turn
    request = replace(turn.request, grammar=rf" ?Next time I will {prose([account], 20)}\.")
    return Turn(request, ["Next time I will ‹words, and numbers already seen›."])


def unusable(names: list[str], taught: tuple[str, ...]) -> str:
    return (
        f"The model cannot use {', '.join(names)}: guided menus hold only the built-in tools. Use --protocol "
        "free, or teach it with `fourlens teach --tools FILE.py --out DIR` and pass --adapter DIR."
    )


PROTOCOL = Protocol(
    "guided",
    turns.only_step,
    turns.next_step,
    planning.plan,
    reflection,
    split=split_question,
    unusable=unusable,
    needs_grammar=True,
    brief=True,
)

"""Grammars of form: regular expressions that know the tools' names, and nothing of the question."""

import re
from collections.abc import Collection

LINE = r"[^ \n][^\n]*"
PIECE = r"([^\[\]\n]|\[[^\[\]\n]*\])"  # of an argument: a character, or one pair of inner brackets
THOUGHT = f" Thought: {LINE}"


def reply_form(*, thinks: bool, tools: Collection[str] | None, so_far: str = "") -> str:
    """`tools` is None for an answer without tools, and empty if the model must finish.

    The reply's thought opens with `so_far`.
    """
    ending = f"Answer: {LINE}"
    if tools is not None:
        ending = "Action: (" + "|".join([*([_call(tools)] if tools else []), rf"finish\[{PIECE}+\]"]) + ")"
    line = f"{literal(so_far)}( {LINE})?" if so_far else LINE
    return rf" Thought: {line}\n{ending}" if thinks else f" {ending}"


def plan_form(tools: Collection[str], most_steps: int) -> str:
    return rf" 1\. {_call(tools)}(\n[1-9][0-9]?\. {_call(tools)}){{0,{most_steps - 1}}}"


def with_thought(grammar: str, thought: str) -> str:
    """The same form, with its thought fixed to the letter."""
    return grammar.replace(f"Thought: {LINE}", f"Thought: {literal(thought)}", 1)


def literal(text: str) -> str:
    """Like `re.escape`, but in the syntax that every grammar engine shares."""
    return re.sub(r"([\\.^$|?*+()\[\]{}])", r"\\\1", text)


def _call(tools: Collection[str]) -> str:
    return rf"({'|'.join(map(literal, tools))})\[{PIECE}*\]"

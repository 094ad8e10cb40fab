"""Lessons on a tool of one's own, from its `examples`."""

import re
from collections.abc import Callable

from evals.teaching.work import Asked, Work
from tools.tool import Tool

_NUMBER = re.compile(r"(?<![\w.:])\d+(?:\.(\d+))?(?![\d:])")


def kind_for(tool: Tool) -> Callable[[Work], Asked]:
    def own_tool(work: Work) -> Asked:
        question, argument = _varied(*work.pick(tool.examples), work)
        result = work.do(f"the {tool.name} tool", tool.name, argument)
        work.known = "I have that."
        work.reasoning.append(f"{result.text.rstrip('.')}.")
        return Asked(question, result.answers[0] if result.answers else result.text)

    return own_tool


def _varied(question: str, argument: str, work: Work) -> tuple[str, str]:
    """Numbers that stand in both are changed alike, so that the model learns to copy and not to recite."""
    in_question = {found[0] for found in _NUMBER.finditer(question)}
    changed = {
        found[0]: f"{float(found[0]) * work.rng.uniform(0.85, 1.15):.{len(found[1] or '')}f}"
        for found in _NUMBER.finditer(argument)
        if found[0] in in_question
    }
    question, argument = (
        _NUMBER.sub(lambda n: changed.get(n[0], n[0]), text) for text in (question, argument)
    )
    return question, argument

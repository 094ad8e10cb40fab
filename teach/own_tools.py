"""Questions on a tool of one's own, from its `examples`."""

import re

from teach.work import Work, require
from tools.tool import Tool

_NUMBER = re.compile(r"(?<![\w.:])\d+(?:\.(\d+))?(?![\d:])")


def ask(work: Work, tool: Tool) -> Work:
    question, argument = _varied(*work.pick(tool.examples), work)
    work.aim(f"the {tool.name} tool")
    result = work.do("", tool.name, argument)
    require(result.ok, result.text)
    work.reasoning.append(f"{result.text.rstrip('.')}.")
    return work.finish(question, result.answers[0] if result.answers else result.text)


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

"""A follow-up that changes only the time or only the label, written out whole.

It serves the checks. A model is always given the question as it was typed.
"""

import re
from collections.abc import Sequence
from functools import reduce

from agent.questions.asked import OPERATIONS, Asked, has
from tools.page.content import Page

_LINKS = {"and", "about", "same", "then", "now", "next", "instead", "too", "also", "again"}
_BACK = r"(?:is|was|'s|before|after) that|then(?=\W*$)|at that \w+|that in"  # to the time last asked about
_VERBS = {"what", "how", "was", "is", "it", "do", "that"}
_FILLERS = {"the", "at", "for", "his", "her", "their", "ok", "so", "please", "thanks", "as", "well", "time"}


def written_out(question: str, before: Sequence[str], page: Page) -> str:
    """`before` holds the earlier questions, oldest first. In any doubt the question stays as it is."""
    return reduce(lambda last, new: _after(last, new, page), [*before[-4:], question]) if before else question


def _after(last: str, question: str, page: Page) -> str:
    new, old = _parts(Asked(question, page)), _parts(Asked(last, page))
    points_back = has(_BACK, question) and not new[1] and len(old[1]) == 1
    if points_back and not any(OPERATIONS[name].function for name in Asked(question, page).operations):
        return f"{question} ({last[slice(*old[1][0])]})"
    changed = [(spans, others) for spans, others in zip(new, old, strict=True) if spans]
    if len(changed) != 1 or any(len(spans) != 1 for spans in changed[0]):
        return question
    [(start, end)], [(old_start, old_end)] = changed[0]
    words = set(re.findall(r"\w+", f"{question[:start]} {question[end:]}".lower()))
    # "What was the RR?" stands alone, and "What about the RR?" does not.
    leans = words & _LINKS or not words & _VERBS or new[1]
    if not leans or words - _LINKS - _VERBS - _FILLERS:
        return question
    return last[:old_start] + question[start:end] + last[old_end:]


def _parts(said: Asked) -> tuple[list[tuple[int, int]], list[tuple[int, int]]]:
    """Where it names labels, and where it names times."""
    return [one[:2] for one in said.things], [time[:2] for time in said.clocks]

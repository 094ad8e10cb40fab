"""Questions that are answered by reading articles written as prose, through the real library search."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from random import Random

from evals.sheets.questions import require
from evals.teaching.wording import words
from evals.teaching.work import Asked, Work
from tools.library.index import Entry, Index
from tools.toolbox import get_tool

_HOP = re.compile(r"(?:(?P<typed>.+) > )?(?P<title>.+?)(?: / (?P<keyword>.+))? = (?P<learnt>.+)")


@cache
def library() -> Index:
    articles = words("articles").items()
    return Index(Entry(title, text.replace(" | ", "\n== More ==\n")) for title, text in articles)


def questions() -> list[list[str]]:
    return words("reading.questions")


def dealt(number: int, seed: int) -> Callable[[Work], Asked]:
    """Every question has its turn before any comes again."""
    rounds, place = divmod(number, len(questions()))
    row = Random(f"{seed}-{rounds}").sample(questions(), len(questions()))[place]

    def reading(work: Work) -> Asked:
        return worked(work, *row)

    return reading


def worked(work: Work, question: str, goal: str, answer: str, *hops: str) -> Asked:
    work.context = replace(work.context, library=library())
    work.tools = work.tools | {name: get_tool(name) for name in ("search", "lookup")}
    work.aim(goal)
    for hop in hops:
        _follow(work, hop)
    ending = f"So {'the answer' if answer in ('yes', 'no') else goal} is {answer}."
    work.reasoning.append(ending)
    work.known = f"{work.known} {ending}"
    return Asked(question, answer)


def _follow(work: Work, hop: str) -> None:
    parts = _HOP.fullmatch(hop)
    assert parts, hop
    typed, title, keyword, learnt = parts.groups()
    query = typed or title
    is_miss = not work.tools["search"](query, work.context).ok
    found = work.do(f"a search for {query}", "search", query, refused=is_miss).text
    if is_miss:
        require(title in found.partition("Search one of: ")[2])
        work.known = "There is no such title."
        found = work.do(f"the listed title {title}", "search", title).text
    require(found.startswith(title))
    if keyword:
        work.known = "The opening does not say."
        work.do(f"to look up {keyword}", "lookup", keyword)
    work.known = learnt
    work.reasoning.append(learnt)

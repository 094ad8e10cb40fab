"""Questions that are answered by reading articles written as prose, through the real library search."""

import re
from dataclasses import replace
from functools import cache

from teach.articles import words
from teach.work import Work, require
from tools.library.index import Entry, Index
from tools.toolbox import get_tool

_HOP = re.compile(r"(?:(?P<typed>.+) > )?(?P<title>.+?)(?: / (?P<keyword>.+))? = (?P<learnt>.+)")


@cache
def library() -> Index:
    articles = words("articles").items()
    return Index(Entry(title, text.replace(" | ", "\n== More ==\n")) for title, text in articles)


def ask(work: Work) -> Work:
    return worked(work, *work.pick(words("reading.questions")))


def worked(work: Work, question: str, goal: str, answer: str, *hops: str) -> Work:
    open_library(work, library())
    work.aim(goal)
    for hop in hops:
        parts = _HOP.fullmatch(hop)
        assert parts, hop
        typed, title, keyword, learnt = parts.groups()
        search(work, typed or title, title)
        if keyword:
            work.known = "The opening does not say."
            require(work.do(f"I look up {keyword}.", "lookup", keyword).ok)
        work.known = learnt
        work.reasoning.append(learnt)
    ending = f"So {'the answer' if answer in ('yes', 'no') else goal} is {answer}."
    work.reasoning.append(ending)
    work.known += f" {ending}"
    return work.finish(question, answer)


def open_library(work: Work, index: Index) -> None:
    work.context = replace(work.context, library=index)
    work.tools = work.tools | {name: get_tool(name) for name in ("search", "lookup")}


def search(work: Work, query: str, title: str) -> str:
    """The article's opening. A miss lists its real title, which is then searched."""
    found = work.do(f"I search for {query}.", "search", query)
    if not found.ok:
        require(title in found.text.partition("Search one of: ")[2])
        work.known = "There is no such title."
        found = work.do(f"I take the listed title {title}.", "search", title)
    require(found.text.startswith(title))
    return found.text

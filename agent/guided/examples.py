"""The worked examples nearest in meaning to a question."""

import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from tools.page.content import Page
from tools.page.labels import named_in
from tools.page.meaning import similarities
from tools.page.times import times_in

SHOWN = 3


@dataclass(frozen=True)
class Example:
    question: str
    steps: tuple[tuple[str, str, str], ...]  # thought, action, observation
    known: str = ""

    @property
    def tools(self) -> set[str]:
        return {action.partition("[")[0] for _, action, _ in self.steps}


def nearest(question: str, page: Page, *, image: bool, tools: set[str]) -> list[Example]:
    """The nearest last, so that it stands right above the question. Only examples whose tools are on offer."""
    usable = {shape: example for shape, example in _bank(image) if example.tools <= tools | {"finish"}}
    closeness = similarities(shape_of(question, page), list(usable))
    chosen: dict[object, Example] = {}
    for _, example in sorted(zip(closeness, usable.values(), strict=True), key=lambda pair: -pair[0]):
        chosen.setdefault(example.steps, example)
    return list(chosen.values())[:SHOWN][::-1]


def shape_of(question: str, page: Page) -> str:
    """The question without its subject and times: what is left says which steps it needs."""
    blanks = [(time.start, time.end, "noon") for time in times_in(question)]
    blanks += [(mention.start, mention.end, "value") for mention in named_in(page, question)]
    limit = len(question)
    for start, end, word in sorted(blanks, reverse=True):
        if end <= limit:
            question, limit = question[:start] + word + question[end:], start
    return question


@cache
def _bank(image: bool) -> list[tuple[str, Example]]:
    entries = tomllib.loads((files("agent.guided") / "examples.toml").read_text(encoding="utf-8"))
    return [
        (shape_of(ask, Page()), Example(ask, tuple(map(tuple, entry["steps"])), entry.get("known", "")))
        for entry in entries["with_image" if image else "text_only"]
        for ask in entry["asks"]
    ]

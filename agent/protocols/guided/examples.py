"""The worked examples nearest in meaning to a question."""

import re
import tomllib
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files

from agent.questions.parts import without_statements
from agent.questions.question import Question
from tools.page.content import Page
from tools.page.text.meaning import similarities
from tools.page.text.signs import inputs_of, signs_in
from tools.page.text.vocabulary import INPUTS

SHOWN = 2
MARGIN = 0.03  # how far behind the nearest an example may score, and still be shown
RARE_WORD = 0.15  # the reward for a word of the question that only this example uses
OTHER_TRAIT = 0.2  # the penalty for each of `_traits` that differs
TIME = "noon"
_FILLER = """
a an the of on in at to by for from and or is are was were be it its this that what which did do does has
i me you we s give tell state with any all there value patient chart sheet record reading written document
can find look read off show please
"""
_STEM = 5
_FILLER_STEMS = {word[:_STEM] for word in _FILLER.split()}

Steps = tuple[tuple[str, str, str], ...]  # thought, action, observation


@dataclass(frozen=True)
class Example:
    question: str
    steps: Steps
    known: str = ""

    @property
    def tools(self) -> set[str]:
        return {action.partition("[")[0] for _, action, _ in self.steps}


def nearest(question: str, page: Page, *, image: bool, tools: set[str]) -> list[Example]:
    """The nearest comes last. A far one is left out, since a small model copies what it sees."""
    bank = [(shape, example) for shape, example in _bank(image) if example.tools <= tools | {"finish"}]
    asked = shape_of(without_statements(question) if image else question, page)
    words: dict[Steps, set[str]] = defaultdict(set)
    for shape, example in bank:
        words[example.steps] |= content_words(shape)
    # Embeddings barely tell "highest" from "lowest". A word that few examples use does.
    users = Counter(word for used in words.values() for word in used)
    rarity = {word: 1 / users[word] for word in content_words(asked) & set(users)}

    def score(closeness: float, shape: str, example: Example) -> float:
        shared = sum(weight for word, weight in rarity.items() if word in words[example.steps])
        unlike = sum(
            mine != theirs for mine, theirs in zip(_traits(asked, image), _traits(shape, image), strict=True)
        )
        return closeness + RARE_WORD * shared - OTHER_TRAIT * unlike

    whole = similarities(asked, [shape for shape, _ in bank])
    gist = similarities(_gist(asked), [_gist(shape) for shape, _ in bank])
    closeness = [(a + b) / 2 for a, b in zip(whole, gist, strict=True)]
    scored = [(score(near, *entry), entry[1]) for near, entry in zip(closeness, bank, strict=True)]
    scored.sort(key=lambda pair: -pair[0])
    chosen: dict[Steps, Example] = {}
    for points, example in scored:
        if points >= scored[0][0] - MARGIN:
            chosen.setdefault(example.steps, example)
    return list(chosen.values())[:SHOWN][::-1]


def shape_of(question: str, page: Page) -> str:
    """The question without its subject and times: what is left says which steps it needs."""
    said = Question(question, page)
    blanks = [(time.start, time.end, TIME) for time in said.clocks]
    blanks += [(mention.start, mention.end, "value") for mention in said.mentions]
    blanks += [(m.start, m.end, "value") for m in said.signs if m.sign not in INPUTS]
    limit = len(question)
    for start, end, word in sorted(blanks, reverse=True):
        if end <= limit:
            question, limit = question[:start] + word + question[end:], start
    return question


@cache
def _bank(image: bool) -> list[tuple[str, Example]]:
    entries = tomllib.loads((files("agent.prompts") / "guided_examples.toml").read_text(encoding="utf-8"))
    return [
        (shape_of(ask, Page()), Example(ask, tuple(map(tuple, entry["steps"])), entry.get("known", "")))
        for entry in entries["with_image" if image else "text_only"]
        for ask in entry["asks"]
    ]


@lru_cache(maxsize=1024)
def _traits(shape: str, image: bool) -> tuple[object, ...]:
    """What an embedding glosses over, and the steps depend on."""
    asks_when = bool(re.search(r"^when\b|\b(?:what|which) (?:time|hour)\b", shape, re.IGNORECASE))
    signed = shape.count(TIME) > 1 and bool(re.search(r"(?i)\b(?:chang|minus|subtract|delta)", shape))
    counts_days = bool(re.search(r"\b(?:days|date)\b", shape, re.IGNORECASE))
    gives_numbers = not image and bool(re.search(r"\d", shape))
    signs = {mention.sign for mention in signs_in(shape)} | set(inputs_of(shape))
    return shape.count(TIME), signed, asks_when, counts_days, gives_numbers, signs


def _gist(shape: str) -> str:
    """Without the filler, two questions are not alike for both ending in "on this chart"."""
    return " ".join(word for word in re.findall(r"[a-z]+", shape.lower()) if content_words(word)) or "value"


def content_words(text: str) -> set[str]:
    return {word[:_STEM] for word in re.findall(r"[a-z]+", text.lower())} - _FILLER_STEMS

"""The article that one paradigm is reading, and its sentences."""

import re
from dataclasses import dataclass, field
from typing import Protocol, Self

MEMORY_KEY = "article"

_LONGEST_SENTENCE = 500  # characters
_HEADING = re.compile(r"^==.*==$", re.MULTILINE)
_ABBREVIATIONS = "|".join(rf"\b{word}\." for word in ("[A-Z]", "[DMSJ]r", "Mrs", "[SM]t", "No", "ca?", "vs"))
_SENTENCE_END = re.compile(rf"(?:{_ABBREVIATIONS}|e\.g\.|i\.e\.|approx\.)|(?P<end>[.!?][\"”)]? (?![a-z])|。)")


@dataclass
class Article:
    title: str
    link: str | None
    introduction: str
    sentences: list[str] | None = None  # of the whole article, fetched at the first lookup
    shown: dict[str, int] = field(default_factory=dict)  # matches shown so far, by keyword

    @classmethod
    def whole(cls, title: str, text: str) -> Self:
        """Its introduction is its first section that holds any text."""
        sections = (section for section in _HEADING.split(text) if section.strip())
        return cls(title, None, next(sections, ""), sentences_of(text))


class Library(Protocol):
    def find(self, query: str) -> Article:
        """The whole article of that title; otherwise a refusal that lists others."""


def sentences_of(text: str) -> list[str]:
    sentences = []
    for line in text.splitlines():
        line, start = " ".join(line.split()), 0
        if line.startswith("==") and line.endswith("=="):
            continue
        for stop in _SENTENCE_END.finditer(line):
            if stop["end"] or line.endswith(("°", "° "), 0, stop.start()):
                sentences.append(line[start : stop.end()].strip())
                start = stop.end()
        sentences.append(line[start:].strip())
    return [sentence for sentence in sentences if sentence]


def shortened(sentence: str, around: int = 0) -> str:
    """A very long sentence is cut to the part around that position, and each cut is marked."""
    start = max(0, min(around - _LONGEST_SENTENCE // 2, len(sentence) - _LONGEST_SENTENCE))
    end = start + _LONGEST_SENTENCE
    words = sentence[start:end].split(" ")
    if start:
        words = ["[…]", *(words[1:] or words)]
    if end < len(sentence):
        words = [*(words[:-1] if len(words) > 2 else words), "[…]"]
    return " ".join(words)

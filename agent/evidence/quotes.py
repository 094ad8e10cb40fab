"""The article and the sentence in which each name of an answer was read."""

import re
from collections.abc import Iterator

from agent.run import Quote, Step
from agent.text.answers import says_missing

_LONGEST = 400  # characters of an answer; past that it is an essay
_NOT_NAMES = {"a", "an", "he", "her", "his", "i", "in", "it", "its", "no", "she", "the", "they", "yes"}


def quoted(article: str, sentence: str) -> str:
    return f"{article}: “{sentence}”"


def quotes_for(answer: str, question: str, steps: list[tuple[int, Step]]) -> Iterator[Quote]:
    """Each piece of the answer, or failing that each name in it. Numbers have their own evidence."""
    read = [
        (index, step.article, sentence)
        for index, step in reversed(steps)
        if step.article and step.edited != "observation"
        for sentence in step.answers
    ]

    def quote(text: str) -> Quote | None:
        if text.lower() in _NOT_NAMES or not re.search(r"[^\W\d]{2}", text):
            return None
        whole = re.compile(rf"(?<!\w){re.escape(text)}(?!\w)", re.IGNORECASE)
        found = (Quote(text=text, step=at, article=a, sentence=s) for at, a, s in read if whole.search(s))
        # The name was learnt before its own article was opened.
        return min(found, key=lambda one: bool(whole.search(one.article)), default=None)

    for piece in dict.fromkeys(piece.strip(" .") for piece in re.split(r"[;\n]", answer[:_LONGEST])):
        if whole_piece := quote(piece):
            yield whole_piece
        elif not says_missing(piece):
            yield from filter(None, (quote(name) for name in _names(piece) if name not in question))


def _names(text: str) -> list[str]:
    """Runs of capitalised words."""
    words = re.findall(r"[\w-]+|[^\w\s]", text)
    kept = (word if word[0].isupper() and word.lower() not in _NOT_NAMES else "|" for word in words)
    return list(dict.fromkeys(name.strip() for name in " ".join(kept).split("|") if name.strip()))

"""The regular expressions that guided replies must match."""

import re
from collections.abc import Iterable

NUMBER = re.compile(r"\d+(?:[.,:/-]\d+)*")
_WORD = r"([A-Za-z°%]|/[a-z])[A-Za-z'/éèüöäñ-]{0,24}"


def literal(text: str) -> str:
    """Like `re.escape`, but in the syntax that every grammar engine shares."""
    return re.sub(r"([\\.^$|?*+()\[\]{}])", r"\\\1", text)


def either(patterns: Iterable[str]) -> str:
    return "(" + "|".join(dict.fromkeys(patterns)) + ")"


def one_of(texts: Iterable[str]) -> str:
    return either(map(literal, texts))


def prose(seen: Iterable[str], words: int, *, any_words: bool = True) -> str:
    """Free words, or only words that have been seen; never a number that has not."""
    seen = list(seen)
    plain = (
        [_WORD]
        if any_words
        else [literal(w) for text in seen for w in re.findall(r"(?:[^\W\d]|[°%])+", text)]
    )
    with_digits = [word for text in seen for word in re.findall(r"[A-Za-z]+\d+\b|-?" + NUMBER.pattern, text)]
    halves = [half for word in with_digits if word.count("/") == 1 for half in word.split("/")]
    unsigned = [word.lstrip("-") for word in with_digits]
    word = either([*plain, *map(literal, with_digits + unsigned + halves)])
    word = rf"\(?{word}\)?"
    return f"{word}([,.:]? {word}){{0,{words - 1}}}"


def arithmetic(operands: Iterable[str]) -> str:
    """A sum of up to four terms, each a number or a bracketed sum."""
    number, operator = one_of(operands), r" (\+|-|\*|/|\*\*) "
    term = rf"({number}|\({number}({operator}{number}){{1,3}}\))"
    return f"{term}({operator}{term}){{1,3}}"

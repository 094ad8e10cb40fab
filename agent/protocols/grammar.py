"""The regular expressions that guided replies must match."""

import re
from collections.abc import Iterable

_SEEN_NUMBER = re.compile(r"[A-Za-z]+\d+\b|[-<>≤≥$€£₹]?\d+(?:[.,:/-]\d+)*%?")
_SEEN_WORD = re.compile(r"(?:[^\W\d]|[°%])+")
_WORD = r"([A-Za-zÀ-ÿ°%]|/[a-z])[A-Za-zÀ-ÿ'/-]{0,24}"


def literal(text: str) -> str:
    """Like `re.escape`, but in the syntax that every grammar engine shares."""
    return re.sub(r"([\\.^$|?*+()\[\]{}])", r"\\\1", text)


def either(patterns: Iterable[str]) -> str:
    return "(" + "|".join(dict.fromkeys(patterns)) + ")"


def one_of(texts: Iterable[str]) -> str:
    return either(map(literal, texts))


def prose(seen: Iterable[str], words: int, *, any_words: bool = True) -> str:
    """Free words, or only words that have been seen; never a number that has not."""
    text = " ".join(seen)
    plain = [word for word in _SEEN_WORD.findall(text) if not (any_words and word.isascii())]
    numbers = _SEEN_NUMBER.findall(text)
    numbers += [number.strip("-<>≤≥$€£₹%") for number in numbers]
    numbers += [half for number in numbers if number.count("/") == 1 for half in number.split("/")]
    word = either([*([_WORD] if any_words else []), *map(literal, plain + numbers)])
    word = rf"\(?{word}\)?"
    return f"{word}([,.:]? {word}){{0,{words - 1}}}"


def any_answer(words: int) -> str:
    word = r"[^ \n\[\]]+"
    return f"{word}( {word}){{0,{words - 1}}}"


def arithmetic(operands: Iterable[str]) -> str:
    """A sum of up to four terms, each a number or a bracketed sum."""
    number, operator = one_of(operands), r" (\+|-|\*|/|\*\*) "
    term = rf"({number}|\({number}({operator}{number}){{1,3}}\))"
    return f"{term}({operator}{term}){{1,3}}"

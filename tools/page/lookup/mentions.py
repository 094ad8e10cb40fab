"""Where a name, a number or a date comes up again, however it is written there.

What is sought becomes a set of terms, and a text mentions it wherever its words spell one of them. A term is
only ever tested for equality, so a digest can stand in for it: see `HiddenWords`.
"""

import hashlib
import re
import secrets
import unicodedata
from collections.abc import Container, Iterable, Iterator
from datetime import datetime
from itertools import pairwise
from typing import Literal, NamedTuple

from dateutil import parser
from pydantic import BaseModel, ConfigDict, field_serializer

from tools.page.box import Box
from tools.page.content import Line
from tools.page.text.signs import Term, is_field, sign_of, signs_in
from tools.page.text.times import DATE
from tools.page.text.units import is_unit

Kind = Literal["name", "record number", "birth date", "contact"]
Span = tuple[int, int]

GAP = "[masked]"
PARTICLE = "van|von|de[rnl]?|della|d[aiou]|d[ao]s|l[aeo]|l[ao]s|bin|binti?|ibn|ben|[ae]l|ul|te[rn]|zu|ap|y|e"
_HONORIFIC = "mrs?|ms|miss|mx|dr|prof|rn|md"
TITLE = re.compile(f"{_HONORIFIC}|{PARTICLE}")
DAY_FORMS = ("%Y%m%d", "%d%m%Y", "%m%d%Y")
_JOIN = r"(?<=[a-z])(?<!Mc)(?<!Mac)(?=[A-Z])"
_TOKEN = re.compile(rf"{re.escape(GAP)}|(?:[^\W\d_](?!{_JOIN}))*[^\W\d_]|\d+")
_SHORTEST_MISREAD = 7  # letters; among shorter words, one slip makes another word
_SHORTEST_JOINED = 6  # letters; "in a" is not Ina
_SHORTEST_CODE = 5  # digits; fewer are a reading, which is masked only where it stands
_LONGEST_PHRASE = 8  # tokens
_READING = re.compile(r"\d{1,3} ?/ ?\d{1,3}|\d+[.,:]\d+|\d{1,3}-\d{1,3}")
_COMMON = re.compile(
    "an?|and|as|at|by|for|from|he|if|in|is|it|no|not|of|on|or|she|the|to|was|with|yes|nil|none|air|alert|voice"
    "|high|low|normal|male|female|hospital|chart|sheet|report|results?|observations?|total|units?|signed|seen"
)


class Spelling(NamedTuple):
    """A term that some words of a text spell."""

    term: str
    span: Span


def terms_in(text: str, kind: Kind | Literal["typed"] | None = None) -> set[str]:
    """What would give `text` away. With no `kind` it may be anything, so labels and readings are left out."""
    dates = [text] if kind == "birth date" else [date[0] for date in DATE.finditer(text)]
    days = [day for date in dates for day in days_in(date)]
    terms = {term for day in days for term in (_day_term(day), *(f"{day:{form}}" for form in DAY_FORMS))}
    if kind:
        terms |= _phrases(_tokens(text))
    if kind == "birth date":
        return terms
    if kind == "record number":
        digits = re.sub(r"\D", "", text)
        return terms | ({digits} if len(digits) >= _SHORTEST_CODE else set())
    for passage in re.split(r"\S+:(?!\d)", DATE.sub("x:", text)):  # between labels and dates
        terms |= _names(passage, kind) | _codes(passage)
    return terms


def _names(text: str, kind: str | None) -> set[str]:
    """Each word that may be a name, however spelt or paired; and all the words, if any is one's own."""
    is_name = kind == "name"
    tokens, signs = _tokens(text), [] if is_name else signs_in(text)
    own = [
        token
        for token in tokens
        if token.text.isalpha() and len(token.text) > 1 and not re.fullmatch(_HONORIFIC, token.text)
        if is_name or not (_is_common(token.text) or any(s.start <= token.start < s.end for s in signs))
    ]
    names = [token for token in own if kind in ("name", "typed") or text[token.start].isupper()]
    if len(names) > 2:  # of fewer, "Le" or "Ben" is a name itself
        names = [token for token in names if not re.fullmatch(PARTICLE, token.text)]
    terms = _phrases(tokens) if own else set()
    for first, second in pairwise(tokens):
        if (first in names or second in names) and len(pair := first.text + second.text) >= _SHORTEST_JOINED:
            terms |= {pair, second.text + first.text}
    for name in names:
        terms |= {name.text, *(_slips(name.text) if len(name.text) >= _SHORTEST_MISREAD else ())}
    return terms


def _codes(text: str) -> set[str]:
    """Long numbers. A row of readings is none, but "943 476 5919" is."""
    terms = set()
    for code in re.findall(r"\d+(?:[-/.,:]\d+)*(?:(?: \d{3,})* \d{4,})?", text):
        digits = re.sub(r"\D", "", code)
        if len(digits) >= _SHORTEST_CODE and not _READING.fullmatch(code):
            terms.add(digits)
    return terms


def spellings_in(text: str) -> Iterator[Spelling]:
    for date in DATE.finditer(text):
        yield from (Spelling(_day_term(day), date.span()) for day in days_in(date[0]))
    tokens = _tokens(text)
    for at, first in enumerate(tokens):
        if len(first.text) >= _SHORTEST_MISREAD - 1 and first.text.isalpha():
            yield from (Spelling(slip, (first.start, first.end)) for slip in _slips(first.text))
        term, end = "", first.start
        for token in tokens[at : at + _LONGEST_PHRASE]:
            if token.start - end > 3:
                break
            term, end = term + token.text, token.end
            if token is first or len(term) >= _SHORTEST_JOINED or not term.isalpha():
                yield Spelling(term, (first.start, end))


def mentions(text: str, terms: Container[str], spellings: list[Spelling] | None = None) -> list[Span]:
    """In order, and neighbours as one. `spellings` saves finding those of the text again."""
    found = {span for term, span in spellings or spellings_in(text) if term in terms}
    spans: list[Span] = []
    for start, end in sorted(span for span in found if not _is_a_label(text, *span)):
        if spans and re.fullmatch(r"[ ,'’-]{0,2}", text[spans[-1][1] : start]):
            start, end = spans[-1][0], max(end, spans.pop()[1])
        spans.append((start, end))
    return spans


def _is_a_label(text: str, start: int, end: int) -> bool:
    """ "Ward: 4" is not Mr Ward, and "white cells" are not Mrs White."""
    if is_field(text[start:end]) and re.match(r" ?:| \d", text[end:]):
        return True
    around = (text[sign.start : sign.end] for sign in signs_in(text) if sign.start <= start < end <= sign.end)
    return any(len(name) > end - start and not re.search("['’]", name) for name in around)


def _is_common(word: str) -> bool:
    return bool(is_field(word) or _COMMON.fullmatch(word) or is_unit(word) or sign_of(word))


def _tokens(text: str) -> list[Term]:
    return [Term(plain(word[0]), *word.span()) for word in _TOKEN.finditer(text) if word[0] != GAP]


def _phrases(tokens: list[Term]) -> set[str]:
    """All of them; or of a long passage, each stretch."""
    starts = range(max(len(tokens) - _LONGEST_PHRASE, 0) + 1)
    return {"".join(token.text for token in tokens[at : at + _LONGEST_PHRASE]) for at in starts} - {""}


def _slips(word: str) -> set[str]:
    """Two words that are one slip apart share one of these."""
    return {f"~{word[:at]}{word[at + 1 :]}" for at in range(len(word) + 1)}


def days_in(text: str) -> set[datetime]:
    """With the day first, and with the month first."""
    try:
        return {parser.parse(text, dayfirst=day_first) for day_first in (True, False)}
    except (ValueError, OverflowError):
        return set()


def _day_term(day: datetime) -> str:
    return f"{day:%y-%m-%d}"


def box_of(line: Line, start: int, end: int) -> Box:
    """The words that those characters touch, with a margin so that a mask leaves no edge of a letter."""
    boxes: list[Box] = []
    at = 0
    for word in line.words:
        found = line.text.find(word.text, at)
        if found < 0:
            boxes = []
            break
        at = found + len(word.text)
        if found < end and at > start:
            boxes.append(word.box)
    left, top, right, bottom = Box.around(boxes or [line.box])
    margin = 0.15 * min(bottom - top, right - left)
    # A word's box already reaches halfway to the next word, whose letters must stay.
    before, after = (margin if is_end else 0 for is_end in (left <= line.box.left, right >= line.box.right))
    return Box(max(left - before, 0), max(top - margin, 0), min(right + after, 1), min(bottom + margin, 1))


def plain(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text).casefold()
    return "".join(letter for letter in letters if unicodedata.category(letter) not in ("Mn", "Cf"))


def words_in(text: str) -> list[str]:
    """Text recognition drops spaces, so "AnaRuiz" is two words; "McAllister" is one."""
    return re.findall(r"[^\W\d_]+", plain(re.sub(_JOIN, " ", text)))


class HiddenWords(BaseModel):
    """What is masked in a case, as salted digests of terms. Saved, they confirm a guess, and no more."""

    model_config = ConfigDict(frozen=True)

    salt: str = ""
    digests: frozenset[str] = frozenset()

    def __bool__(self) -> bool:
        return bool(self.digests)

    def __contains__(self, term: object) -> bool:
        return _digest(self.salt, str(term)) in self.digests

    def learning(self, terms: Iterable[str]) -> "HiddenWords":
        salt = self.salt or secrets.token_hex(8)
        digests = self.digests | {_digest(salt, term) for term in terms}
        return self if digests == self.digests else HiddenWords(salt=salt, digests=digests)

    def are_in(self, text: str) -> bool:
        return bool(self and mentions(text, self))

    def taken_from(self, text: str) -> str:
        for start, end in reversed(mentions(text, self) if self else []):
            text = text[:start] + GAP + text[end:]
        return text

    @field_serializer("digests")
    def _in_order(self, digests: frozenset[str]) -> list[str]:
        return sorted(digests)


def _digest(salt: str, term: str) -> str:
    return hashlib.blake2s(f"{salt} {term}".encode(errors="replace"), digest_size=6).hexdigest()

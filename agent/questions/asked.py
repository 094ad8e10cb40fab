"""What a text names: things on the page, times, numbers, units and operations.

A question, a tool's argument and a clause of an answer are all read alike, so that they can be compared.
"""

import re
import tomllib
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from num2words import num2words
from rapidfuzz.distance import OSA

from agent.text.numbers import Number, numbers_in
from tools.clinical.measures import measure_named
from tools.maths.compound_units import WRITTEN_UNIT, powers_of, spelt
from tools.page.content import Cell, Page, columns_of
from tools.page.lookup.find import cells_at, cells_named
from tools.page.lookup.labels import named_in
from tools.page.text.drugs import drug_in, drugs_in
from tools.page.text.ranges import is_aside
from tools.page.text.signs import key_of, sign_of, terms_of
from tools.page.text.times import MONTH, is_timed, times_in

_NEVER = "(?!)"
_SURE = 0.3  # a label counts as named if half of its words are
# Printed labels that a question seldom means.
_IN_PASSING = r"the .*|notes?|comment|daily|dose|plan|goal|targets?|range|output|gap|shift|bill"
_IN_PASSING += "|dilutions?|syringes?|charted|drug|tablets?|sample|bed|room|last|next|needs?"
_PEOPLE = r"consultant|attending|doctor|nurse|GP|\w+(?:ist|cian)"  # who mostly want the answer
_BETWEEN_PARTS = re.compile(r"[.?!;] |(?<![_,]),? and |,? and (?!_)|(?<!_), |, (?!_|and _)")
_TOLD = r"(?:I|we|s?he|his|her|my|our|it|they|there|the|before (?:I|we))\b(?![^.]*\b(?:want|need|ask|like))"
_LEAD_IN = re.compile(rf"(?i)(?:{_TOLD}[^?]*?(?:\. |, (?=wh|how|so ))|[^?:.,]*: )")
_A_DOSE = r"[\d.]+ ?(?:[mk]?c?g|m?l|lb|cm|units?|mmol|%)"
_SPELT = {num2words(number): str(number) for number in range(2, 100)}
_DAY = rf"\b(?:\d\d?(?:st|nd|rd|th)?(?: of)?[- ]{MONTH}|{MONTH} \d\d?(?:st|nd|rd|th)?)\b"
_UNIT = rf"(?!(?:in|[dks]|second|drop)\b)(?:{WRITTEN_UNIT})"
_NO_ABBREVIATION = rf"[a-z]*[aeiou][a-z]*|[^K]|(?i:{_UNIT}|bpm|af)"  # a word, a letter, a unit, a rhythm
_ASKS_A_UNIT = re.compile(
    rf"(?:\b(?:in|into|to|as|many) |\(|(?<![\d/] )(?<![\w/])(?={_UNIT}/))(?!/)({_UNIT})", re.IGNORECASE
)


class Operation(NamedTuple):
    """Patterns, which operations.toml explains."""

    asks: str = _NEVER
    allows: str = _NEVER
    unless: str = ""
    does: str = _NEVER
    serves: str = _NEVER
    function: str = ""

    def may_be_meant_by(self, text: str, call: "Asked") -> bool:
        """It has one of the words, perhaps mistyped, or nothing that speaks against it."""
        pattern, terms = f"{self.asks}|{self.allows}", [term.text for term in terms_of(text)]
        words = [word for word in re.findall("[a-z]{5,}", pattern) if has(pattern, f"{word} {word}e")]
        starts = ((term[: len(word) + more], word) for word in words for term in terms for more in (0, 1))
        is_meant = has(pattern, " _".join([text, *(thing.key for thing in call.things)]))
        return is_meant or not has(self.unless or ".*", text) or any(OSA.distance(*s) < 2 for s in starts)


_TABLES = tomllib.loads(Path(__file__).with_name("operations.toml").read_text("utf-8").replace("\n|", "|"))
OPERATIONS = {
    name: Operation(does=does, allows=words, unless="|".join(theirs for _, theirs in group.values()))
    for group in _TABLES.pop("rivals")
    for name, (does, words) in group.items()
} | {name: Operation(**fields) for name, fields in _TABLES.items()}


class Thing(NamedTuple):
    start: int
    end: int
    name: str  # as the tools take it
    key: str  # the same for every name of one thing


def key_for(name: str) -> str:
    measure = measure_named(name)
    return key_of(measure.title) if measure else drug_in(name) or sign_of(name) or key_of(name)


def has(pattern: str, text: str) -> bool:
    return bool(re.search(rf"(?<!\w)(?:{pattern})(?!\w)", text, re.IGNORECASE))


def in_digits(text: str) -> str:
    text = re.sub(r"\bq(\d+)h\b", r"every \1 h", text)
    return re.sub(r"[A-Za-z]+(?:-[a-z]+)?", lambda word: _SPELT.get(word[0].lower(), word[0]), text)


class Asked:
    def __init__(self, text: str, page: Page) -> None:
        self.text, self.page = text, page
        self.clocks = [clock for clock in times_in(text) if not re.match("24 ?h", text[clock.start :])]

    @cached_property
    def things(self) -> list[Thing]:
        """Measures, labels, and the signs and drugs that the page lacks. Of two that overlap, the longer."""
        text, terms, page = self.text, terms_of(self.text), self.page
        runs = [(first.start, last.end) for at, first in enumerate(terms) for last in terms[at : at + 4]]
        runs = [(a, b) for a, b in runs if "(" not in text[a:b] and (b - a > 2 or text[a:b].isupper())]
        named = [(a, b, measure.title) for a, b in runs if (measure := measure_named(text[a:b]))]
        for start, end, label, _, score in named_in(page, text):
            is_pressure = sign_of(text[start:end]) in ("bp", "sbp", "dbp")  # it may be half a row, or two
            named += [(start, end, text[start:end] if is_pressure else label)] * (score >= _SURE)
        named += [(start, end, text[start:end]) for start, end, _ in drugs_in(text)]
        for start, end, word in ((a, b, text[a:b]) for _, a, b in terms if b - a < 5):  # such as K
            if sign_of(word) and not re.fullmatch(_NO_ABBREVIATION, word):
                named += [(start, end, cell.label) for cell in cells_named(page, word)[:1]]
        kept: list[Thing] = []
        for start, end, name in sorted(named, key=lambda one: one[0] - one[1]):
            if not self._is_passing(start, end) and not any(start < t.end and t.start < end for t in kept):
                kept.append(Thing(start, end, name, key_for(name)))
        return sorted(kept)

    def _is_passing(self, start: int, end: int) -> bool:
        """Such as "the total in mL", "per hr" and "the nurse wants to know"."""
        text, words = self.text, self.text[start:end]
        is_a_unit = _ASKS_A_UNIT.match(text, end - 2) or text[:start].endswith("per ") and has(_UNIT, words)
        passing = _IN_PASSING if has("who|whose|which|name|what is", text) else f"{_IN_PASSING}|{_PEOPLE}"
        passing += "|discount|tax" * text[:start].endswith("after ")  # that is the total
        return bool(is_a_unit or re.fullmatch(passing, words, re.IGNORECASE))

    @cached_property
    def request(self) -> "Asked":
        """Without a lead-in ("She is 3 days post-op.") that has no time or dose, if the rest names a row."""
        lead = _LEAD_IN.match(self.text)
        rest = Asked(self.text[lead.end() :], self.page) if lead and not has(_A_DOSE, lead[0]) else self
        return rest if rest.things and rest.places == self.places else self

    @cached_property
    def parts(self) -> list[tuple["Asked", list[Thing]]]:
        """If it names several things: each clause, with the things that its conditions are about."""
        found = []
        for _, part in self.cut_at(_BETWEEN_PARTS.finditer(self.rest)) if self.things[1:] else ():
            rows = [t for t in part.things if {cell.column for cell in part.cells([t])} != {""}]
            # "Pulse, BP and sats at noon" has one condition for all.
            is_shared = re.search("_(?:,|,? and) _", part.rest) and len(part.places + part.operations) == 1
            found += [(part, [one]) for one in rows] if is_shared else [(part, part.things)] * bool(rows)
        return found

    def cut_at(self, gaps: Iterable[re.Match[str]]) -> list[tuple[int, "Asked"]]:
        """The pieces between the gaps, each after its start."""
        edges = [0, *(edge for gap in gaps for edge in gap.span()), len(self.text)]
        return [(a, Asked(self.text[a:b], self.page)) for a, b in zip(edges[::2], edges[1::2], strict=True)]

    @cached_property
    def places(self) -> list[str]:
        """The times, days and other headings that it names."""
        headings = [one for one in columns_of(self.page.cells) if not is_timed(one) and not is_aside(one)]
        spelt_out = [one for one in headings if len(one) > 2 and has(re.escape(one), self.rest)]
        return [*(clock.time for clock in self.clocks), *re.findall(_DAY, self.text, re.I), *spelt_out]

    @cached_property
    def words(self) -> list[Cell]:
        """The cells of tables whose word it holds, such as a rhythm or a route."""
        tabled = (c for c in self.page.cells if c.column and re.fullmatch(r"[^\W\d]{2,}(?: \w+)?", c.text))
        # A short word must have its capitals: the ON of a drug chart is no "on".
        said = (c for c in tabled if has(c.text if len(c.text) > 2 else f"(?-i:{c.text})", self.rest))
        return [cell for cell in said if not has(f"yes|no|nil|off|{_IN_PASSING}", cell.text)]

    @cached_property
    def numbers(self) -> list[Number]:
        return numbers_in(in_digits(self.rest))

    @cached_property
    def units(self) -> list[str]:
        """Those that it wants an answer in, not those of its own amounts."""
        text = self.text.replace("hat volume", "hat in mL")
        text = re.sub(r" (?:an?|each|every) (hour|minute)", r" per \1", text)
        return list(dict.fromkeys(spelt(powers_of(unit)) for unit in _ASKS_A_UNIT.findall(text)))

    @cached_property
    def operations(self) -> list[str]:
        return [name for name, operation in OPERATIONS.items() if has(operation.asks, self.rest)]

    def cells(self, things: Iterable[Thing] = (), places: Iterable[str] = ()) -> list[Cell]:
        """Those of its things, or of others, and only in `places` if there are any."""
        rows = [cells_named(self.page, thing.name) for thing in things or self.things]
        return [c for row in rows for at in places or [""] for c in (cells_at(row, at) if at else row)]

    @cached_property
    def rest(self) -> str:
        """Without names and times: "mean arterial pressure" asks for no mean, and "2 pm" is no amount."""
        text = self.text
        for start, end in [thing[:2] for thing in self.things] + [clock[:2] for clock in self.clocks]:
            text = text[:start] + "_" * (end - start) + text[end:]
        return text

"""Which clinical sign a printed label or an everyday phrase stands for."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import OSA

from tools.page.text.vocabulary import FIELDS, INPUTS, NAMES

# A label with one of these is about a sign without being a reading of it.
_NOT_A_READING = {"target", "goal", "aim", "limit", "alarm", "range", "threshold", "ideal", "predicted"}
_NOT_A_READING |= {"if", "call", "scale", "site", "chart", "ulcer", "area", "support", "airway"}
_NOT_A_READING |= {"change", "rhythm", "sound", "failure", "net", "ratio", "compound", "prophylaxis", "risk"}
# A bag of fluid is no test of what it holds.
_A_FLUID = re.compile(
    r"(?i)ringer|sodium (?:chloride|lactate)|\d ?% (?:glucose|albumin)$|^(?:glucose|albumin) \(?[\d.]+ ?%"
)
# After any other word, a pressure is not the blood's: venous, wedge, filter.
_OF_THE_BLOOD = re.compile(
    r"(?i)(?:^|[^a-z ] *|\b(?:the|his|her|their|my|s|a|and|of|is|was|what|first|last|current|high|low|\w+est"
    r"|\w*stolic|standing|lying|sitting|\w*invasive|manual|average|max|min|target|goal) )$"
)


class Term(NamedTuple):
    text: str  # folded for comparison
    start: int
    end: int


class SignMention(NamedTuple):
    start: int
    end: int
    sign: str


@lru_cache(maxsize=4096)
def terms_of(text: str) -> list[Term]:
    """The words of a text without case, accents, subscripts or plural endings."""
    terms = []
    for match in re.finditer(r"\b(?:[^\W\d_][./]){1,3}[^\W\d_]\b|[^\W_]+", text):
        word = unicodedata.normalize("NFKD", match[0].casefold())
        word = "".join(filter(str.isalnum, word))
        word = re.sub(r"(?<=[a-z])02$|^02(?=sat|flow)", "o2", word)  # recognition confuses O and 0
        if word == "02" and re.match(r"(?i) (?:sat|flow)", text[match.end() :]):
            word = "o2"
        if len(word) > 4 and word.endswith("s") and not word.endswith(("ss", "is", "us")):
            word = word[:-1]
        terms.append(Term(word, *match.span()))
    return terms


@lru_cache(maxsize=4096)
def key_of(text: str) -> str:
    """What is left of a name when spelling is set aside: "Heart-rate" and "heart rate" have one key."""
    return "".join(term.text for term in terms_of(text))


def keys_in(text: str) -> set[str]:
    return {term.text for term in terms_of(text)}


def runs_in(text: str, most: int) -> Iterator[Term]:
    """Each run of up to `most` words as one term; of those that start together, the longest first."""
    terms = terms_of(text)
    for index, first in enumerate(terms):
        for end in range(min(index + most, len(terms)), index, -1):
            yield Term("".join(term.text for term in terms[index:end]), first.start, terms[end - 1].end)


def _index(part: slice) -> dict[str, str]:
    lists = {sign: ",".join(names.split("|")[part]) for sign, names in NAMES.items()}
    return {key_of(name): sign for sign, names in lists.items() for name in names.split(",")}


_SPOKEN = _index(slice(1))
_PRINTED = {key.replace("o2", o2): sign for key, sign in _index(slice(2)).items() for o2 in ("o2", "02")}
FIELD_OF = {key_of(name): field for field in FIELDS for name in field.split(",")}
_LONGEST_NAME = 5


def is_field(label: str) -> bool:
    return key_of(label) in FIELD_OF


@lru_cache(maxsize=4096)
def signs_in(text: str) -> list[SignMention]:
    """The signs named in free text, in order; the longest name wins."""
    found: list[SignMention] = []
    for key, start, end in runs_in(text, _LONGEST_NAME):
        if key in _SPOKEN and not (found and start < found[-1].end):
            first, *others = terms_of(text[start:end])
            is_duration = key == "hr" and re.search(r"(?:\d[ -]?|/)$", text[:start])
            is_stray_letters = others and (len(key) < 4 or first.text in ("a", "s"))
            is_another = key == "pressure" and not _OF_THE_BLOOD.search(text[:start])
            if not (is_duration or is_stray_letters or is_another):
                found.append(SignMention(start, end, _SPOKEN[key]))
    return found


@lru_cache(maxsize=4096)
def sign_of(label: str, value: str = "") -> str | None:
    """The sign that a label names. A value settles a doubt: "RR 120/80" is a blood pressure."""
    sign = _sign_by_name(label)
    if sign in (None, "rr", "sbp", "dbp") and re.fullmatch(r"\d{2,3} ?/ ?\d{2,3}", value):
        return "bp" if sign else None
    if sign == "temp" and key_of(label) == "tmp" and value.isdigit():  # a dialyser's transmembrane pressure
        return None
    if sign == "oxygen" and re.fullmatch(r"8\d|9\d", value):
        return "spo2"
    return sign


@lru_cache(maxsize=4096)
def _sign_by_name(label: str) -> str | None:
    if _A_FLUID.search(label):
        return None
    label = re.sub(r"^ct?(?=[A-Z])", "", label)  # a gas analyser's cK+ and ctHb
    stem = re.sub(r"[(\[].*", "", label)
    bare = re.sub(r"(?i)^(?:serum|plasma|s\.) ?|,? (?:serum|plasma|level)\b", "", stem)
    for text in (label, stem, bare, *re.findall(r", ([A-Z]{3,})$", label)):
        if key_of(text) in _PRINTED:
            return _PRINTED[key_of(text)]
    terms = [term.text for term in terms_of(label)]
    has_a_scale = {"spo2", "coma"} & set(terms)
    if len(terms_of(stem)) > 5 or _NOT_A_READING & set(terms) - ({"scale"} if has_a_scale else set()):
        return None
    named = [mention.sign for mention in signs_in(label if len(terms) <= 5 else stem)]
    qualifiers = {"urine", "oxygen"} if "spo2" in named else {"urine"}  # urine sodium, room air SpO2
    named.sort(key=qualifiers.__contains__)
    if named:
        parts = {"sbp", "dbp", "map"} & set(named)
        return parts.pop() if len(parts) == 1 else "bp" if parts else named[0]
    return misspelt_sign(label)


def misspelt_sign(text: str) -> str | None:
    """The sign whose name is one slip away from a long enough text."""
    key = key_of(text)
    if len(key) < 7 + (" " in text) or key in _SPOKEN:  # "last ate" is no lactate
        return None
    best = process.extractOne(key, list(_SPOKEN), scorer=OSA.distance, score_cutoff=1 + (len(key) > 11))
    return _SPOKEN[best[0]] if best and best[0][0] == key[0] else None


def inputs_of(text: str) -> list[str]:
    """The signs from which the derived measures named in a text are computed."""
    named = [mention.sign for mention in signs_in(text)]
    if re.search(r"\b(?:overweight|underweight|obese|obesity)\b", text, re.IGNORECASE):
        named.append("bmi")
    return list(dict.fromkeys(sign for measure in named for sign in INPUTS.get(measure, ())))

"""Find what identifies a person on a page: to suggest masks, and to keep it out of searches."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from tools.page.box import Box
from tools.page.content import Line, Page

Kind = Literal["name", "record number", "birth date", "contact"]


@dataclass(frozen=True)
class Identifier:
    kind: Kind
    text: str
    box: Box


_NUMBER_WORD = r"(?:no\b\.?|nr\b\.?|number|num\b|id\b|#)"
_ROLE = r"(?:patient|pt|client|customer|resident|nurse|doctor|consultant|physician|attending|clinician)"
_LABELS: dict[Kind, str] = {
    "birth date": r"d\.? ?[o0]\.? ?b\b\.?|date ?of ?birth|birth ?date|birthday|born(?: on)?",
    "record number": rf"(?:mrn|urn|uhid|nhs|ssn|nhi|crn|ipd?(?= ?{_NUMBER_WORD}))(?![a-z])"
    rf"(?: ?{_NUMBER_WORD})?"
    r"|(?:patient|pt|hosp(?:ital|\.)?|(?:medical ?)?record|chart|case|unit|account|admission|encounter"
    rf"|accession|insurance|member|policy|chi|mr|ur|reg(?:istration|\.)?|specimen|lab) ?{_NUMBER_WORD}"
    r"|medical record|id(?= ?[:#])",
    "contact": r"(?:phone|tel|telephone|mobile|e-?mail|address)\b",
    "name": rf"(?:(?:{_ROLE}(?:'s)?|first|last|family|given|full) ?)?name\b|surname|forename|next of kin"
    rf"|(?:signed|recorded|ordered|reviewed|referred|requested) by|{_ROLE}\b",
}
_LABEL = re.compile(
    "|".join(f"(?<![a-z])(?P<{kind.split()[0]}>{label})" for kind, label in _LABELS.items()), re.IGNORECASE
)
_WORD = r"[^\W\d_]+(?:['’-][^\W\d_]+)*\.?"
_VALUES: dict[Kind, re.Pattern[str]] = {
    "birth date": re.compile(
        r"\d{1,4}[-/. ]+\d\d?[-/. ]+\d{2,4}|\d\d?(?:st|nd|rd|th)?[-/. ]*[A-Za-z]{3,9}[-/., ]*\d{2,4}"
        r"|[A-Za-z]{3,9}\.? ?\d\d?(?:st|nd|rd|th)?,? ?\d{4}|\d{8}"
    ),
    "record number": re.compile(r"(?:[A-Z]{1,3} )?(?=[A-Za-z\-/]{0,6}\d)[\w\-/]{3,}(?: \d{2,}\b(?![:./]))*"),
    "contact": re.compile(r"\S+@\S+|\+?\(?\d[\d ()\-.]{5,}\d|\d+[A-Za-z]?,? [^:|]{4,}"),
    "name": re.compile(rf"{_WORD}(?:(?:, ?| |(?<=\.)){_WORD}){{0,4}}"),
}
_UNLABELLED: dict[Kind, re.Pattern[str]] = {
    "name": re.compile(
        rf"\b(?:Mrs?|Ms|Miss|Mx|Dr|Prof)(?:\. ?| )"
        rf"(?P<value>(?=[A-Z]){_WORD}(?: ?(?=[A-Z]){_WORD}){{0,2}})"
    ),
    "record number": re.compile(r"(?P<value>\b\d{3}-\d\d-\d{4}\b)"),
    "contact": re.compile(r"(?P<value>[\w.+-]+@[\w-]+\.[\w.]+)"),
}
# Words that follow "Patient" or a name on a form, and are no part of a name.
_FORM_WORD = re.compile(
    "age|sex|gender|(?:fe)?male|ward|bed|room|unit|icu|date|time|height|weight|ht|wt|dob|mrn|nhs|id|no|number"
    "|name|observations?|obs|chart|vitals?|signs?|signature|details|info(?:rmation)?|record|report|sheet"
    "|summary|label|monitoring|flowsheet|notes?|copy|initials|admitted|diagnosis|allergies|hospital|patient"
    "|is|was|has|to|if|in|on|at|and|with|for|not|alert|stable|unknown|none|results?|value|qty|test"
)
_TITLE = re.compile("mrs?|ms|miss|mx|dr|prof|rn|md|van|von|der?|del|la|le|bin|al")
_THING_NAMED = re.compile(r"(?:test|drug|item|product|ward|hospital) ?$", re.IGNORECASE)
_MEDICAL_TERM = re.compile(
    r"\b\w+ (?:s )?(?:disease|syndrome|palsy|lymphoma|criteria|formula|equation|reflex|blood|cells?|matter)\b"
)


def find_identifiers(page: Page) -> list[Identifier]:
    """Suggestions only: a name with no label or title beside it is not found."""
    found: list[Identifier] = []
    for line in page.lines:
        for identifier in (*_labelled(line, page), *_unlabelled(line)):
            if not any(known.box.share_of(identifier.box) > 0.6 for known in found):
                found.append(identifier)
    return found


def identifier_in(query: str, page: Page) -> Identifier | None:
    """The first of the page's identifiers that the query gives away, in whole or in part."""
    checks = {"name": _holds_name, "birth date": _holds_date}
    for identifier in find_identifiers(page):
        if checks.get(identifier.kind, _holds_code)(query, identifier.text):
            return identifier
    return None


def _labelled(line: Line, page: Page) -> Iterator[Identifier]:
    labels = list(_LABEL.finditer(line.text))
    for label, following in zip(labels, [*labels[1:], None], strict=False):
        kind = next(kind for kind in _LABELS if kind.split()[0] == label.lastgroup)
        if kind == "name" and _THING_NAMED.search(line.text[: label.start()]):
            continue
        end = following.start() if following else len(line.text)
        start = end - len(line.text[label.end() : end].lstrip(" :：#.-_="))
        if start < end:
            places = [(line, start, end)]
        elif following is None and (label.start() == 0 or line.text.rstrip().endswith(":")):
            places = [(other, 0, len(other.text)) for other in _neighbours(line, page)]
        else:
            continue
        for holder, start, end in places:
            if span := _value(kind, holder.text, start, end):
                yield Identifier(kind, holder.text[span[0] : span[1]], _box_of(holder, *span))
                break


def _unlabelled(line: Line) -> Iterator[Identifier]:
    for kind, pattern in _UNLABELLED.items():
        for match in pattern.finditer(line.text):
            span = _value(kind, line.text, *match.span("value"))
            if span:
                yield Identifier(kind, line.text[span[0] : span[1]], _box_of(line, *span))


def _neighbours(label: Line, page: Page) -> list[Line]:
    """Where a form puts the value of a label that stands alone: to its right, or else below it."""
    box, height = label.box, label.box.bottom - label.box.top
    right = [
        line
        for line in page.lines
        if box.top < line.box.centre[1] < box.bottom and line.box.left > box.centre[0]
    ]
    below = [
        line
        for line in page.lines
        if box.bottom < line.box.centre[1] < box.bottom + 2.5 * height
        and line.box.left < box.right
        and line.box.right > box.left
    ]
    right.sort(key=lambda line: line.box.left)
    below.sort(key=lambda line: line.box.top)
    return [line for line in right[:1] + below[:1] if not _LABEL.match(line.text)]


def _value(kind: Kind, text: str, start: int, end: int) -> tuple[int, int] | None:
    match = _VALUES[kind].match(text, start, end)
    if not match or kind != "name":
        return match.span() if match else None
    marked = text[:start].rstrip().endswith(":")
    stop = start
    for word in re.finditer(_WORD, match[0]):
        plain = word[0].rstrip(".").lower()
        next_label = text[start + word.end() :].startswith(":")
        prose = word[0].islower() and not _TITLE.fullmatch(plain) and (not marked or not match[0].islower())
        if _FORM_WORD.fullmatch(plain) or next_label or prose:
            break
        stop = start + word.end()
    return (start, stop) if stop > start + 1 else None


def _box_of(line: Line, start: int, end: int) -> Box:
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
    return Box(
        max(left - 2 * margin, 0), max(top - margin, 0), min(right + 2 * margin, 1), min(bottom + margin, 1)
    )


def _plain(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text).casefold()
    return "".join(letter for letter in letters if unicodedata.category(letter) not in ("Mn", "Cf"))


def _words(text: str) -> list[str]:
    """Text recognition drops spaces, so "AnaRuiz" is two words; "McAllister" is one."""
    return re.findall(r"[^\W\d_]+", _plain(re.sub(r"(?<=[a-z])(?<!Mc)(?<!Mac)(?=[A-Z])", " ", text)))


def _holds_name(query: str, name: str) -> bool:
    parts = [word for word in _words(name) if len(word) > 1 and not _TITLE.fullmatch(word)]
    asked = _words(query)
    joined = "".join(asked)
    if len(parts) > 1 and any("".join(order) in joined for order in (parts, parts[::-1])):
        return True
    # "White" alone gives Mrs White away; "white blood cell count" and "Wilson's disease" do not.
    rest = _MEDICAL_TERM.sub(" ", " ".join(asked)).split()
    shared = set(parts) & set(asked)
    return len(shared) > 1 or any(part in rest or f"{part}s" in rest for part in parts)


def _holds_date(query: str, text: str) -> bool:
    from dateutil import parser

    numbers = [int(digits) for digits in re.findall(r"\d{1,8}", query)]
    for day_first in (True, False):
        try:
            born = parser.parse(text, dayfirst=day_first)
        except (ValueError, OverflowError):
            continue
        month = born.month in numbers or any(word[:3] == f"{born:%b}".lower() for word in _words(query))
        if month and born.day in numbers and any(number % 100 == born.year % 100 for number in numbers):
            return True
        if any(f"{born:{form}}" in query for form in ("%Y%m%d", "%d%m%Y", "%m%d%Y")):
            return True
    return _holds_code(query, text, part=8)


def _holds_code(query: str, code: str, part: int = 5) -> bool:
    """The whole code however it is punctuated, or `part` of its digits in a row."""
    asked, whole = (re.sub(r"[\W_]", "", _plain(text)) for text in (query, code))
    digits = re.sub(r"\D", "", whole)
    if len(digits) >= 4 and digits in asked:
        return True
    return whole in asked or any(digits[at : at + part] in asked for at in range(len(digits) - part + 1))

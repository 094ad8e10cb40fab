"""Find what identifies a person on a page: to suggest masks, and to keep it out of searches."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tools.page.box import Box
from tools.page.content import Line, Page
from tools.page.lookup.mentions import DAY_FORMS, PARTICLE, TITLE, Kind, box_of, days_in, plain, words_in


class Identifier(NamedTuple):
    kind: Kind
    text: str
    box: Box


_MEDICAL_TERM = re.compile(
    r"\b\w+ (?:s )?(?:disease|syndrome|palsy|lymphoma|criteria|formula|equation|reflex|blood|cells?|matter)\b"
)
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
_PROPER = rf"(?:(?:{PARTICLE})[ '’-])*(?=[A-Z]){_WORD}"
_VALUES: dict[Kind, re.Pattern[str]] = {
    "birth date": re.compile(
        r"\d{1,4}[-/. ]+\d\d?[-/. ]+\d{2,4}|\d\d?(?:st|nd|rd|th)?[-/. ]*[A-Za-z]{3,9}[-/., ]*\d{2,4}"
        r"|[A-Za-z]{3,9}\.? ?\d\d?(?:st|nd|rd|th)?,? ?\d{4}|\d{8}"
    ),
    "record number": re.compile(r"(?:[A-Z]{1,3} )?(?=[A-Za-z\-/]{0,6}\d)[\w\-/]{3,}(?: \d{2,}\b(?![:./]))*"),
    "contact": re.compile(r"\S+@\S+|\+?\(?\d[\d ()\-.]{5,}\d|\d+[A-Za-z]?,? [^:|]{4,}"),
    "name": re.compile(rf"{_WORD}(?:(?:, ?| |(?<=\.)){_WORD}){{0,6}}"),
}
_UNLABELLED: dict[Kind, re.Pattern[str]] = {
    "name": re.compile(
        rf"\b(?:Mrs?|Ms|Miss|Mx|Dr|Prof)(?:\. ?| )"
        rf"(?P<value>{_PROPER}(?: ?{_PROPER}){{0,2}})"
    ),
    "record number": re.compile(r"(?P<value>\b\d{3}-\d\d-\d{4}\b)"),
    "contact": re.compile(r"(?P<value>[\w.+-]+@[\w-]+\.[\w.]+)"),
}
# Words that follow "Patient" or a name on a form, and are no part of a name.
_FORM_WORD = re.compile(
    "age|sex|gender|(?:fe)?male|bed|room|unit|icu|date|time|height|weight|ht|wt|dob|mrn|nhs|id|no|number"
    "|name|observations?|obs|chart|vitals?|signs?|signature|details|info(?:rmation)?|record|report|sheet"
    "|summary|label|monitoring|flowsheet|notes?|copy|initials|admitted|diagnosis|allergies|hospital|patient"
    "|is|was|has|to|if|in|on|at|and|with|for|not|alert|stable|unknown|none|results?|value|qty|test"
)
_THING_NAMED = re.compile(r"(?:test|drug|item|product|ward|hospital) ?$", re.IGNORECASE)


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
    found = find_identifiers(page)
    return next((one for one in found if checks.get(one.kind, _holds_code)(query, one.text)), None)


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
                yield Identifier(kind, holder.text[span[0] : span[1]], box_of(holder, *span))
                break


def _unlabelled(line: Line) -> Iterator[Identifier]:
    for kind, pattern in _UNLABELLED.items():
        for match in pattern.finditer(line.text):
            if span := _value(kind, line.text, *match.span("value")):
                yield Identifier(kind, line.text[span[0] : span[1]], box_of(line, *span))


def _neighbours(label: Line, page: Page) -> list[Line]:
    """Where a form puts the value of a label that stands alone: to its right, or else below it."""
    box = label.box
    right = [line for line in page.lines if box.top < line.box.y < box.bottom and line.box.left > box.x]
    lower = [line for line in page.lines if 0 < line.box.y - box.bottom < 2.5 * box.height]
    right.sort(key=lambda line: line.box.left)
    below = sorted((line for line in lower if line.box.lines_up_with(box)), key=lambda line: line.box.top)
    return [line for line in right[:1] + below[:1] if not _LABEL.match(line.text)]


def _value(kind: Kind, text: str, start: int, end: int) -> tuple[int, int] | None:
    match = _VALUES[kind].match(text, start, end)
    if not match or kind != "name":
        return match.span() if match else None
    marked = text[:start].rstrip().endswith(":")
    stop = start
    for count, word in enumerate(re.finditer(_WORD, match[0])):
        bare, rest = word[0].rstrip(".").lower(), text[start + word.end() :]
        is_small = word[0].islower() and (not marked or not match[0].islower())
        if is_small and TITLE.fullmatch(bare):
            continue  # the "da" of "da Silva" counts once a name follows it
        if is_small or rest.startswith(":") or _FORM_WORD.fullmatch(bare):
            break
        if bare == "ward" and not _is_mr_ward(text[: start + word.start()], rest, count):
            break
        stop = start + word.end()
    return (start, stop) if stop > start + 1 else None


def _is_mr_ward(before: str, after: str, names_before: int) -> bool:
    """Of a form's words, this alone is a common surname. As a label it has a number, or nothing before it."""
    if names_before == 1 or after.startswith(","):
        return True
    is_announced = names_before or re.search(r"(?::|\b(?:Mrs?|Ms|Miss|Mx|Dr|Prof)\.?) ?$", before)
    return bool(is_announced) and not re.match(r" ?\d", after)


def _holds_name(query: str, name: str) -> bool:
    parts = [word for word in words_in(name) if len(word) > 1 and not TITLE.fullmatch(word)]
    asked = words_in(query)
    joined = "".join(asked)
    if len(parts) > 1 and any("".join(order) in joined for order in (parts, parts[::-1])):
        return True
    # "White" alone gives Mrs White away; "white blood cell count" and "Wilson's disease" do not.
    rest = _MEDICAL_TERM.sub(" ", " ".join(asked)).split()
    shared = set(parts) & set(asked)
    return len(shared) > 1 or any(part in rest or f"{part}s" in rest for part in parts)


def _holds_date(query: str, text: str) -> bool:
    numbers = [int(digits) for digits in re.findall(r"\d{1,8}", query)]
    for born in days_in(text):
        month = born.month in numbers or any(word[:3] == f"{born:%b}".lower() for word in words_in(query))
        is_spelt = month and born.day in numbers and any(n % 100 == born.year % 100 for n in numbers)
        if is_spelt or any(f"{born:{form}}" in query for form in DAY_FORMS):
            return True
    return _holds_code(query, text, part=8)


def _holds_code(query: str, code: str, part: int = 5) -> bool:
    """The whole code however it is punctuated, or `part` of its digits in a row."""
    asked, whole = (re.sub(r"[\W_]", "", plain(text)) for text in (query, code))
    digits = re.sub(r"\D", "", whole)
    if len(digits) >= 4 and digits in asked:
        return True
    return whole in asked or any(digits[at : at + part] in asked for at in range(len(digits) - part + 1))

"""Which of a page's labels, and which of its sentences, a piece of free text is about."""

import re
from bisect import bisect
from typing import NamedTuple

from tools.page.content import Line, Page
from tools.page.text.drugs import drug_in, drugs_in
from tools.page.text.meaning import similarities
from tools.page.text.signs import key_of, misspelt_sign, sign_of, signs_in, terms_of
from tools.page.text.totals import totals_on
from tools.page.text.vocabulary import FIELDS, INPUTS, NAMES

_FILLER = {
    term.text
    for term in terms_of(
        "a an the of on in at to by for from and or is are was were be it its this that what which who when "
        "how do does did has have had give tell me s as with without exactly printed page sheet chart "
        "receipt report patient value reading recorded much many no not there any please"
    )
}
# Printed labels that a question tends to use in passing: "at what time", "the patient's pulse".
_IN_PASSING = {"time", "patient", "pt", "name", "chart", "sheet", "page", "amount", "unit", "result", "day"}
_IN_PASSING |= {"receipt", "report", "value", "reading", "recorded", "ward", "icu", "hour", "item", "no"}
_PRESENT = {"today", "current", "currently", "now", "latest", "actual", "measured"}
_EARLIER = {"admission", "adm", "admit", "admitted", "arrival", "previous", "prev", "yesterday", "baseline"}
_NOTIONAL = {"dry", "dosing", "estimated", "stated", "birth"}
_FIELD_OF = {key_of(name): field for field in FIELDS for name in field.split(",")}


class Mention(NamedTuple):
    start: int
    end: int
    label: str  # as printed if it is on the page, else in the text's own words
    on_page: bool
    score: float


def signs_on(page: Page) -> dict[str, str | None]:
    """Each label's sign, judged with its first value."""
    values: dict[str, str] = {}
    for cell in page.cells:
        values[cell.label] = values.get(cell.label) or cell.text
    return {label: sign_on(page, label, value) for label, value in values.items()}


def sign_on(page: Page, label: str, value: str = "") -> str | None:
    """A label's sign. What a user's aliases say it means comes first."""
    if not (others := page.aliases.get(label)):
        return sign_of(label, value)
    meant = next(filter(None, (sign_of(name, value) for name in others)), None)
    return meant or (None if any(map(drug_in, others)) else sign_of(label, value))


def labels_for(page: Page, sign: str, text: str = "") -> list[str]:
    """The labels that hold a sign, best first: sharing words with `text`, current, fuller, plainer."""
    signs = signs_on(page)
    holders = [label for label in signs if signs[label] == sign]
    if not holders and sign in ("sbp", "dbp"):
        holders = [label for label in signs if signs[label] == "bp"]

    def merit(label: str) -> tuple[int, int, int, int]:
        filled = sum(bool(cell.text) for cell in page.row(label))
        return *fit_of(label, text), filled, -len(qualifiers_of(label))

    return sorted(holders, key=merit, reverse=True)


def qualifiers_of(label: str) -> set[str]:
    """A label's words besides its sign: the "standing" of "Standing BP"."""
    own = [m for m in signs_in(label) if m.sign != "urine" or sign_of(label) == "urine"]
    return _words(label) - {word for m in own for word in _words(label[m.start : m.end])}


def fit_of(label: str, text: str) -> tuple[int, int]:
    """How many of a label's qualifiers the text has, and whether both mean the present or both the past."""
    qualifiers, words = qualifiers_of(label), _words(text)
    wanted = _EARLIER if words & _EARLIER else _PRESENT
    unwanted = (_EARLIER | _PRESENT | _NOTIONAL) - wanted
    title = re.search(r"\((.+)\)", label)  # "Bed A" has no word of its own but a filler
    is_titled = bool(title and re.search(rf"(?i)(?<!\w){re.escape(title[1])}(?!\w)", text))
    return len(qualifiers & words) + is_titled, bool(qualifiers & wanted) - bool(qualifiers & unwanted)


def named_in(page: Page, text: str) -> list[Mention]:
    """The things a question names, in order. Where names overlap the longest wins."""
    candidates = [*aliased_in(page, text), *_by_drug(page, text), *_printed(page, text)]
    candidates += [*_by_sign(page, text), *_by_field(page, text)]
    candidates.sort(key=lambda mention: (mention.start - mention.end, -mention.score))
    chosen: list[Mention] = []
    for mention in candidates:
        rivals = [other for other in chosen if mention.start < other.end and other.start < mention.end]
        halves = {sign_of(other.label) for other in (*rivals, mention)} == {"sbp", "dbp"}
        if not rivals or (len(rivals) == 1 and halves and rivals[0][:2] == mention[:2]):
            chosen.append(mention)
    first: dict[str, Mention] = {}
    for mention in sorted(chosen, key=lambda mention: mention.start):
        if mention.label:
            first.setdefault(mention.label if mention.on_page else sign_of(mention.label) or "", mention)
    return list(first.values())


def aliased_in(page: Page, text: str) -> list[Mention]:
    """Labels that the text calls by a user's own name for them; of several such names, the longest."""
    terms = terms_of(text) if page.aliases else []
    spans = {
        "".join(term.text for term in terms[start : start + size]): (first.start, last.end)
        for start, first in enumerate(terms)
        for size, last in enumerate(terms[start : start + 6], 1)
    }
    found = [
        Mention(*spans[key_of(name)], label, True, 1.0)
        for label, names in page.aliases.items()
        for name in names
        if key_of(name) in spans and not sign_of(name)  # a known sign is found as one, by `sign_on`
    ]
    return [mention for mention in found if not any(_inside(mention, other) for other in found)]


def _inside(inner: Mention, outer: Mention) -> bool:
    return outer.start <= inner.start and inner.end <= outer.end and inner[:2] != outer[:2]


def _by_drug(page: Page, text: str) -> list[Mention]:
    """A drug's row of rates, whatever the page calls it."""
    if re.search(r"(?i)strength|concentration|syringe", text):
        return []
    return [
        Mention(start, end, cell.label, True, 1.0)
        for start, end, drug in drugs_in(text)
        for cell in page.cells
        if cell.column and drug_in(cell.label) == drug
    ]


def _printed(page: Page, text: str) -> list[Mention]:
    """Labels that the text spells out."""
    terms, signs, totals = terms_of(text), signs_on(page), totals_on(page)
    keys = {key_of(label): label for label in reversed(page.labels)}
    if totals:
        keys |= dict.fromkeys(
            ("total", "totalamount", "amountdue", "amountpaid", "grandtotal"), totals[0].label
        )
    found = []
    for index, first in enumerate(terms):
        key = ""
        for last in terms[index : index + 8]:
            key += last.text
            label = keys.get(key)
            if label is None or key in _FILLER or key in _IN_PASSING or key.isdigit() and len(key) < 4:
                continue
            written = text[first.start : last.end]
            if len(key) <= 2 and (written.islower() or text[: first.start].endswith(("'", "’", "°", "/"))):
                continue
            sign = signs[label]
            if (
                sign
                and _words(text) & (_EARLIER | _NOTIONAL)
                and [m[:2] for m in signs_in(label)] == [(0, len(label))]
            ):
                label = labels_for(page, sign, _clause(text, first.start))[0]  # "the weight on admission"
            found.append(Mention(first.start, last.end, label, True, 1.0))
    return found


def _by_sign(page: Page, text: str) -> list[Mention]:
    named = [(*mention, 0.95) for mention in signs_in(text)]
    named += [(t.start, t.end, sign, 0.8) for t in terms_of(text) if (sign := misspelt_sign(t.text))]
    signs = {sign for _, _, sign, _ in named}
    found = []
    for start, end, sign, score in named:
        words = text[start:end]
        named_twice = sum(other == sign and score > 0.9 for _, _, other, score in named) > 1
        holders = labels_for(page, sign, _clause(text, start) if named_twice else text)[:1]
        if not holders and sign == "bp" and not signs & {"sbp", "dbp"}:
            holders = labels_for(page, "sbp")[:1] + labels_for(page, "dbp")[:1]
        if not holders and sign == "oxygen" and key_of(words) in ("oxygen", "o2"):
            holders = labels_for(page, "spo2")[:1]
        found += [Mention(start, end, label, True, score) for label in holders]
        if not holders:
            # A measure to compute, or "pressure" beside "systolic", is not missing; it only keeps its words.
            computed = sign in INPUTS or (sign == "bp" and bool(signs & {"sbp", "dbp"}))
            if computed or score > 0.9:
                found.append(Mention(start, end, "" if computed else words, False, score - 0.05))
    return found


def _clause(text: str, place: int) -> str:
    """The part of the text around a place: each weight in "the admission weight and the weight today"."""
    breaks = [gap.start() for gap in re.finditer(r"(?i)\b(?:and|to|than|with|versus|vs|minus)\b|[;?]", text)]
    edges, after = [0, *breaks, len(text)], bisect(breaks, place)
    return text[edges[after] : edges[after + 1]]


def _by_field(page: Page, text: str) -> list[Mention]:
    """Form fields under another name ("born" for DOB), and a label of several words by its one rare word."""
    fields = {
        _FIELD_OF[key_of(label)]: label for label in reversed(page.labels) if key_of(label) in _FIELD_OF
    }
    terms, found = terms_of(text), []
    for index, first in enumerate(terms):
        for size in (1, 2, 3):
            run = terms[index : index + size]
            key = "".join(term.text for term in run)
            if key not in _IN_PASSING and _FIELD_OF.get(key) in fields:
                found.append(Mention(first.start, run[-1].end, fields[_FIELD_OF[key]], True, 0.9))
    asked = _words(text)
    for label, sign in signs_on(page).items():
        words = _words(label) - _IN_PASSING
        shared = [term for term in terms if term.text in words and len(term.text) > 3]
        if not sign and shared and len(words & asked) * 2 >= len(words):
            found.append(
                Mention(shared[0].start, shared[0].end, label, True, 0.7 * len(words & asked) / len(words))
            )
    return found


def rank_labels(page: Page, text: str) -> list[tuple[str, float]]:
    """Every label with its relevance to the text from 0 to 1, best first. Only named labels exceed 0.8."""
    signs = signs_on(page)
    spelt_out = [f"{label} ({NAMES[sign].split(',')[0]})" if sign else label for label, sign in signs.items()]
    scores = {label: 0.8 * score for label, score in zip(signs, similarities(text, spelt_out), strict=True)}
    for mention in signs_in(text):
        for sign in INPUTS.get(mention.sign, ()):
            scores |= dict.fromkeys(labels_for(page, sign)[:1], 0.8)
    for named in named_in(page, text):
        if named.on_page:
            scores[named.label] = max(scores[named.label], named.score)
    return sorted(scores.items(), key=lambda item: -item[1])


def is_prose(line: Line) -> bool:
    words = line.text.split()
    return len(words) >= 4 and sum(word.strip(".,:;()").isalpha() for word in words) >= 0.6 * len(words)


def _words(text: str) -> set[str]:
    return {term.text for term in terms_of(text)} - _FILLER

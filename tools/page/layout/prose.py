"""Values inside running text: "pulse 128 and warm", "Targets: MAP ≥ 65", "noradrenaline 8 mg in 50 mL"."""

import re
from collections.abc import Iterator
from itertools import product

from tools.page.layout.grid import Table
from tools.page.layout.pairs import unlisted
from tools.page.ocr.tokens import Found, Run, around, is_legible, text_of, words_at, written
from tools.page.text.drugs import STRENGTH, drug_in, drugs_in
from tools.page.text.signs import key_of, keys_in, sign_of, signs_in
from tools.page.text.times import DATE, is_timed, times_in
from tools.page.text.units import UNIT, amount_of, split_label

_AMOUNT = re.compile(
    r"(?::| =| of| was| is| now)? (?P<amount>(?P<limit>[<>≤≥]=? ?)?[-+]?\d+(?:[.,]\d+)?"
    rf"(?:/\d+|(?P<range> ?(?:[-–]|to) ?[-+]?\d+(?:\.\d+)?))?(?: ?{UNIT}| ?°?[CF])?)"
    r"(?![\w/:]|[.,]\d| ?(?:h|hrs?|hour\w*|min\w*|days?|weeks?|times|[ap]m|m?c?g|units?)\b)",
    re.IGNORECASE,
)
_TIME = re.compile(r"(?<![\d:])(?:[01]?\d|2[0-3]):[0-5]\d(?::[0-5]\d)?(?: ?[AaPp][Mm])?(?!\d)")
_OF_ANOTHER_TIME = re.compile(r"(?i)birth|collect|d\.?o\.?b|born|exp|due|admi|\b(?:last|next|fast|nil by)")
_SYMBOL = re.compile(r"\b(?=\w[\w+])[a-z]*[A-Z]\w*\+?")  # as Na, pH or cK+
_AIM = re.compile(r"(?i)\b(?:target|goal|aim)s?\b")
_NO_READING = re.compile(
    r"(?i)\b(?:if|unless|when|until|keep|maintain|call|should|give|given|normal|usual|baseline|was on|e\.g)\b"
)
_PRESCRIPTION = re.compile(
    r"(?:(?i:med\w*|rx) ?: |(?i:tab|cap|inj|syp)\.? )?(?P<name>[A-Z][^\W\d][^\s\d:.]{2,}(?: [^\s\d:.]{3,})?"
    rf"(?: (?i:{STRENGTH.pattern}|[\d.]+ ?m?c?g(?= (?:tab|cap)))(?: [a-z]+){{,2}})?)(?: [-–])?"
    r" (?P<Dose>\d[\d.,]* ?(?:mcg|mg|micrograms?|units|g(?= (?:IV|PO))))s?,?"
    r"(?: (?P<Route>(?i:po|iv|im|sc|sl|pr|ng|neb|inh|oral(?:ly)?))\b,?)?"
    r"(?: (?:[-–]+ )?(?P<Frequency>[^/].{,60}))?"
)
_SEX = r"(?P<Sex>(?i:(?:fe)?male|(?:wo)?man)|[MF])(?:\b|(?=\d+ ?y))(?!/\D)"
_AGE = r"(?:(?<![\w:.-])|(?<=\b[MF]))(?<!\d/)(?P<Age>1?\d?\d)"
_OLD = r" ?(?i:y\.?/?o\b\.?|-?(?:year|yr)s?[- ]old)"
_YEARS = r" ?(?i:y(?:ea)?rs?|y)(?: ?\d\d? ?m[a-z]*)?"
_OPENS, _CLOSES = r"(?:^|[|,;()] ?)", r"(?=[|,;)]|$)"  # an item of a line, whose phrases are parted by |
# A bare number and a bare letter may be a fever or a catheter, so they need a mark between them or around.
_AGES = (
    rf"{_AGE}(?:{_OLD}|{_YEARS}|(?= ?[,/]| \w{{4}}))[ ,/|]*{_SEX}",
    rf"(?<![\w°/]){_SEX}(?: ?[,/] ?|[ |]*(?=\d+{_YEARS})){_AGE}(?:{_YEARS})?{_CLOSES}",
    rf"{_OPENS}{_AGE} ?{_SEX}{_CLOSES}",
    rf"{_OPENS}{_AGE}{_YEARS}(?=[|,)].*(?:[Mm]ale|Boy|Girl|\b[MF]$|\d ?kg))",
    rf"(?:\bAge:? |(?=\d+{_OLD})){_AGE}",
)
_BESIDE_AN_AGE = (rf"(?:Sex |Gender )?{_SEX}", r"(?P<Weight>[\d.]+ ?(?:kg|lbs?))", r"(?P<Height>1\d\d ?cm)")
_COUNTED = re.compile(r"(?i)\b(?:bed|room|ward|bay|level|seat|size|catheter|tube|for|no|id)\W*$")
_ALLERGY = re.compile(r"(?i)\b(NKD?A|no known (?:drug )?allergies)\b|^allergic to ([^.]+)")


def with_patient(pairs: list[Found], rows: list[list[Run]], tables: list[Table]) -> list[Found]:
    """The pairs, and what a line about the patient gives with no label: "Female, 78 years, 60 kg", "M/63"."""
    labels = {cell.label.lower().replace("gender", "sex") for cell in sum((t.cells for t in tables), pairs)}
    said = {*map(sign_of, labels), *keys_in(" ".join(labels))}
    for pattern, row in product(_AGES, rows):
        words, text = sum(row, []), "|".join(map(text_of, row))
        if not (age := re.search(pattern, text)) or _COUNTED.search(text[: age.start()]):
            continue
        items = [re.search(_OPENS + item + _CLOSES, text) for item in _BESIDE_AN_AGE]
        spans = {name: m.span(name) for m in filter(None, [*items, age]) for name in m.groupdict()}
        own = {name: _cell(words, name, "", span[0], span) for name, span in spans.items()}
        holders = [pair for pair in pairs if pair.rect.holds(own["Age"].rect)]
        if any(sign_of(p.label) not in (None, "age") or _COUNTED.search(p.label) for p in holders):
            continue
        # The words before an age were taken for its label.
        named = [p for p in holders if re.match(rf"\W*(?:[MF]\W+)?{age['Age']}(?![\d/]\d)", p.text)]
        kept = [pair for pair in pairs if pair not in named or keys_in(pair.label) & {"age", "sex", "gender"}]
        return kept + [cell for name, cell in own.items() if name.lower() not in said]
    return pairs


def stated(phrases: list[Run], known: list[Found]) -> list[Found]:
    """Only what no table or field gives: a note's pulse is no rival to the chart's."""
    charted = {sign_of(cell.label) for cell in known if re.search(r"\d", cell.text) or cell.column} - {None}
    mixed = {drug_in(c.label) for c in known if not is_timed(c.column) or STRENGTH.search(c.label)}
    found = [cell for phrase in phrases for cell in _readings(phrase) if sign_of(cell.label) not in charted]
    found += [cell for phrase in phrases for cell in _strengths(phrase) if drug_in(cell.label) not in mixed]
    for phrase in () if any("allerg" in cell.label.lower() for cell in known) else phrases:
        if said := _ALLERGY.search(text_of(phrase)):
            found.append(_cell(phrase, "Allergies", "", said.start(), said.span(1 if said[1] else 2)))
    given = {(cell.rect.bottom, cell.text) for cell in known}
    return [cell for cell in found if (cell.rect.bottom, cell.text) not in given]


def prescribed(rows: list[Run]) -> Table | None:
    """A list of medicines with no headings: "Metformin 500 mg PO twice daily"."""
    cells, used = [], []
    for row in filter(written, rows):
        words = unlisted(written(row))
        found = _PRESCRIPTION.fullmatch(text_of(words))
        is_other = found and (sign_of(found["name"]) or STRENGTH.search(found[0], found.end("name")))
        if not found or is_other or re.search(r"\.\d\d$", found[0]):
            continue
        parts = [part for part in ("Dose", "Route", "Frequency") if found[part]]
        cells += [_cell(words, found["name"], part, found.start(part), found.span(part)) for part in parts]
        used += words[found.string[: found.start("name")].count(" ") :]
    return Table(cells, used) if cells else None


def _readings(phrase: Run) -> Iterator[Found]:
    text = text_of(phrase)
    names = {m.end(): m.start() for m in _SYMBOL.finditer(text) if sign_of(m[0])}
    names |= {mention.end: mention.start for mention in signs_in(text)}
    for end, start in sorted(names.items()):
        amount = _AMOUNT.match(text, end)
        if not amount or DATE.match(text, amount.start("amount")):
            continue
        before = re.split(r"\. (?=[A-Z])", text[:start])[-1]
        after = re.split(r"[,;] |\. (?=[A-Z])", text[amount.end() :])[0]
        label = split_label(text[start:end])[0]
        if amount[0].endswith("%") and sign_of(label) in ("glucose", "sodium", "albumin"):
            continue  # a drip
        if _AIM.search(before):
            yield _cell(phrase, f"{label} target", "", start, amount.span("amount"))
        elif not (amount["limit"] or amount["range"] or _NO_READING.search(before + after)):
            times = [found.time for found in times_in(after) if after[: found.start].strip() == "at"]
            yield _cell(phrase, label, "".join(times), start, amount.span("amount"))


def _strengths(phrase: Run) -> Iterator[Found]:
    text = text_of(phrase)
    for start, end, _ in drugs_in(text):
        if strength := STRENGTH.match(text, end + 1):
            yield _cell(phrase, text[start:end], "", start, strength.span())


def _cell(phrase: Run, label: str, column: str, start: int, value: tuple[int, int]) -> Found:
    words = words_at(phrase, start, value[1])
    return Found(label, column, *amount_of(text_of(phrase)[slice(*value)]), around(words), is_legible(words))


def dated_by_shape(phrases: list[Run], pairs: list[Found]) -> list[Found]:
    """A date or a time is called so when no label on the page does."""
    labels = {key_of(pair.label) for pair in pairs if re.search(r"\d", pair.text)}
    if any(_TIME.search(p.text if "collect" in p.label.lower() else p.column) for p in pairs):
        labels.add("time")  # on a chart, or beside a sample's, a loose time is not the page's own
    owned = [pair.text for pair in pairs if _OF_ANOTHER_TIME.search(pair.label)]
    found = []
    for label, pattern in (("Date", DATE), ("Time", _TIME)):
        for phrase in phrases if key_of(label) not in labels else []:
            match = pattern.search(text_of(phrase))
            if match and re.search(r"[A-Z]$", match.string[: match.start()]) and label == "Date":
                continue  # part of a code
            is_sentence = sum(word.text.islower() for word in phrase) > 3
            if match and not any(match[0] in value for value in owned) and not is_sentence:
                found.append(_cell(phrase, label, "", match.start(), match.span()))
                break
    return found

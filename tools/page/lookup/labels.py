"""Which of a page's labels, and which of its sentences, a piece of free text is about."""

import re
from bisect import bisect
from collections.abc import Iterator
from typing import NamedTuple

from rapidfuzz.fuzz import ratio

from tools.page.box import Box
from tools.page.content import Line, Page
from tools.page.ocr.rows import joined_where
from tools.page.text.drugs import drug_in, drugs_in, generics_in
from tools.page.text.meaning import similarities
from tools.page.text.signs import (
    FIELD_OF,
    key_of,
    keys_in,
    misspelt_sign,
    runs_in,
    sign_of,
    signs_in,
    terms_of,
)
from tools.page.text.times import is_timed, time_of
from tools.page.text.totals import totals_on
from tools.page.text.units import is_unit
from tools.page.text.vocabulary import HALF_OF, INPUTS, NAMES

_FILLER = keys_in(
    "a an the of on in at to by for from and or is are was were be it its this that what which who when "
    "how do does did has have had give tell me s as with without exactly printed page sheet chart "
    "receipt report patient value reading recorded much many no not there any please"
)
# Printed labels that a question tends to use in passing: "at what time", "the patient's pulse".
_IN_PASSING = {"time", "patient", "pt", "name", "chart", "sheet", "page", "amount", "unit", "result", "day"}
_IN_PASSING |= {"receipt", "report", "value", "reading", "recorded", "ward", "icu", "hour", "item", "no"}
_PRESENT = {"today", "current", "currently", "now", "latest", "actual", "measured"}
_EARLIER = {"admission", "adm", "admit", "admitted", "arrival", "previous", "prev", "yesterday", "baseline"}
_NOTIONAL = {"dry", "dosing", "estimated", "stated", "birth"}
# Not that of an initial, a title or the form of a drug.
FULL_STOP = re.compile(
    r"(?<=[.!?])(?<! [A-Z]\.)(?<!\.[^\W\d]\.)(?<!\b(?:Dr|Mr|Ms|St|No|vs)\.)(?<!\b(?:Mrs|Tab|Cap|Inj)\.)"
    r"(?<!^\d\.) (?=[A-Z\d])"
)
_MOST_DRIFT = 0.05  # of the way along, for a row of a tilted photo


class Mention(NamedTuple):
    start: int
    end: int
    label: str  # as printed if it is on the page, else in the text's own words
    on_page: bool = True
    score: float = 1.0


def signs_on(page: Page) -> dict[str, str | None]:
    """Each label's sign, judged with its first value."""
    values: dict[str, str] = {}
    for cell in page.cells:
        values[cell.label] = values.get(cell.label) or cell.text
    return {label: sign_on(page, label, value) for label, value in values.items()}


def sign_on(page: Page, label: str, value: str = "") -> str | None:
    """A label's sign. What a user's aliases say it means comes first."""
    others = page.aliases.get(label, ())
    meant = next(filter(None, (sign_of(name, value) for name in others)), None)
    if key_of(label) == "rate" and "peep" in (signs := set(map(sign_of, page.labels))):  # a ventilator's
        return meant or ("vent_rate" if "rr" in signs else "rr")
    if key_of(label) == "carbondioxide" and "ph" not in map(sign_of, page.labels):  # of a chemistry panel
        return meant or "bicarbonate"
    return meant or (None if any(map(drug_in, others)) else sign_of(label, value))


def labels_for(page: Page, sign: str, text: str = "") -> list[str]:
    """The labels that hold a sign, best first: sharing words with `text`, current, fuller, plainer."""
    signs = signs_on(page)
    holders = [label for label in signs if signs[label] == sign]
    if not holders and sign in HALF_OF:
        holders = [label for label in signs if signs[label] == HALF_OF[sign]]
    if not holders and sign == "vent_rate":  # a ventilator's one rate is also the rate that is set
        holders = [label for label in signs if signs[label] == "rr" and key_of(label) == "rate"]
    if not holders and sign == "albumin":  # the bottle goes by the test's name
        holders = [label for label in signs if sign in keys_in(label) and "%" in label]

    def merit(label: str) -> tuple[int, int, int, int]:
        filled = sum(bool(cell.text) for cell in page.row(label))
        return *fit_of(label, text), filled, -len(qualifiers_of(label))

    return sorted(holders, key=merit, reverse=True)


def looks_back(text: str) -> bool:
    return bool(keys_in(text) & _EARLIER)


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
    spans = {key: (start, end) for key, start, end in runs_in(text, 6)} if page.aliases else {}
    found = [
        Mention(*spans[key_of(name)], label)
        for label, names in page.aliases.items()
        for name in names
        if key_of(name) in spans and not sign_of(name)  # a known sign is found as one, by `sign_on`
    ]
    places = {mention[:2] for mention in found}
    return [m for m in found if not any(start <= m.start and m.end <= end for start, end in places - {m[:2]})]


def _by_drug(page: Page, text: str) -> Iterator[Mention]:
    """A drug's row of rates, whatever the page calls it."""
    for start, end, drug in () if re.search(r"(?i)strength|concentration|syringe", text) else drugs_in(text):
        yield from (Mention(start, end, c.label) for c in page.cells if c.column and drug_in(c.label) == drug)


def _printed(page: Page, text: str) -> Iterator[Mention]:
    """Labels that the text spells out."""
    signs, keys = signs_on(page), {key_of(label): label for label in reversed(page.labels)}
    for total in totals_on(page)[:1]:
        keys |= dict.fromkeys(("total", "totalamount", "amountdue", "amountpaid", "grandtotal"), total.label)
    for key, start, end in runs_in(text, 8):
        if not (label := keys.get(key)) or key in _FILLER | _IN_PASSING or key.isdigit() and len(key) < 4:
            continue
        if len(key) <= 2 and (text[start:end].islower() or text[:start].endswith(("'", "’", "°", "/"))):
            continue
        is_bare = [m[:2] for m in signs_in(label)] == [(0, len(label))]
        if (sign := signs[label]) and is_bare and _words(text) & (_EARLIER | _NOTIONAL):
            label = labels_for(page, sign, _clause(text, start))[0]  # "the weight on admission"
        yield Mention(start, end, label)


def _by_sign(page: Page, text: str) -> Iterator[Mention]:
    named = [(*mention, 0.95) for mention in signs_in(text)]
    named += [(t.start, t.end, sign, 0.8) for t in runs_in(text, 1) if (sign := misspelt_sign(t.text))]
    # In capitals, BM and BE are names even in a sentence. AF and PR are seldom the vital signs.
    short = [(m.span(), sign_of(m[0])) for m in re.finditer(r"\b[A-Z]{2,3}\b", text) if not text.isupper()]
    named += [(*span, sign, 0.8) for span, sign in short if sign and sign not in ("hr", "rr", "bp")]
    has_a_half = any(sign in ("sbp", "dbp") for _, _, sign, _ in named)
    for start, end, sign, score in named:
        named_twice = sum(other == sign and score > 0.9 for _, _, other, score in named) > 1
        holders = labels_for(page, sign, _clause(text, start) if named_twice else text)[:1]
        if not holders and sign == "bp" and not has_a_half:
            holders = labels_for(page, "sbp")[:1] + labels_for(page, "dbp")[:1]
        if not holders and sign == "oxygen" and key_of(text[start:end]) in ("oxygen", "o2"):
            holders = labels_for(page, "spo2")[:1]
        yield from (Mention(start, end, label, True, score) for label in holders)
        # A measure to compute, or "pressure" beside "systolic", is not missing; it only keeps its words.
        computed = sign in INPUTS or (sign == "bp" and has_a_half)
        if not holders and (computed or score > 0.9):
            yield Mention(start, end, "" if computed else text[start:end], False, score - 0.05)


def _clause(text: str, place: int) -> str:
    """The part of the text around a place: each weight in "the admission weight and the weight today"."""
    breaks = [gap.start() for gap in re.finditer(r"(?i)\b(?:and|to|than|with|versus|vs|minus)\b|[;?]", text)]
    edges, after = [0, *breaks, len(text)], bisect(breaks, place)
    return text[edges[after] : edges[after + 1]]


def _by_field(page: Page, text: str) -> Iterator[Mention]:
    """Form fields under another name ("born" for DOB), and a label of several words by its one rare word."""
    fields = {FIELD_OF[key_of(label)]: label for label in reversed(page.labels) if key_of(label) in FIELD_OF}
    for key, start, end in runs_in(text, 3):
        if key not in _IN_PASSING and FIELD_OF.get(key) in fields:
            yield Mention(start, end, fields[FIELD_OF[key]], score=0.9)
    for label, sign in signs_on(page).items():
        words = _words(label) - _IN_PASSING
        shared = [term for term in runs_in(text, 1) if term.text in words and len(term.text) > 3]
        if not sign and shared and (share := len(words & _words(text)) / len(words)) >= 0.5:
            yield Mention(shared[0].start, shared[0].end, label, score=0.7 * share)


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
    """Mostly words; or, whatever its times and doses, a sentence that ends in one."""
    words = line.text.split()
    if re.search(r" [a-z]{3,}\.$", line.text) and not is_unit(words[-1][:-1]):
        return True
    return len(words) >= 4 and sum(word.strip(".,:;()").isalpha() for word in words) >= 0.6 * len(words)


def _words(text: str) -> set[str]:
    return keys_in(text) - _FILLER


def stems_in(text: str) -> set[str]:
    """The words that tell one name from another, in the singular and in American spelling."""
    words = generics_in(text) - _FILLER - _IN_PASSING - {"total"}
    return {re.sub(r"(?<=..)s$|(?<=[ohx])e$|a(?=e)", "", re.sub("ie$", "y", word)) for word in words}


def is_near(word: str, printed: str) -> bool:
    """The same but for a slip, or for being cut short: DISC, or a till's CHKN."""
    short, long = sorted((word, printed), key=len)
    is_clipped = len(short) > 3 and long.startswith(short)
    is_squeezed = re.fullmatch(r"[b-df-hj-np-tv-z]{3,}", printed) and re.match(".?.?".join(printed), word)
    return word == printed or word.isalpha() and bool(is_clipped or is_squeezed or ratio(word, printed) >= 85)


def labels_shortening(page: Page, name: str) -> list[str]:
    """The rows whose labels have each word of a name, or letters of it from its first on: VP, UF rate."""
    words = [term.text for term in terms_of(name) if term.text not in ("the", "his", "her")]
    letters = "".join(re.sub(r"(?<=.)[a-z]", r"\g<0>?", word) for word in words)
    rows = {cell.label for cell in page.cells if 1 < len(words) < 6 and is_timed(cell.column)}
    signs, is_short = signs_on(page), re.compile(r"\b[A-Z]{2,4}\b|\w\.").search
    return [own for own in rows if not signs[own] and is_short(own) and re.fullmatch(letters, key_of(own))]


def whole_rows(page: Page) -> list[list[Line]]:
    """Lines end at wide gaps. These are the lines that stand level, from left to right."""

    def goes_on(row: list[Line], more: list[Line]) -> bool:
        before, after = row[-1].box.turned(page.turn), more[0].box.turned(page.turn)
        along = after.left - before.left
        return along > 0 and abs(after.y - before.y) < max(after.height / 2, _MOST_DRIFT * along)

    return joined_where(goes_on, ([line] for line in page.lines))


def more_unread(page: Page) -> str | None:
    """Why a row may go on beyond its cells, so that neither its last value nor its highest is known."""
    rows = [row for row in whole_rows(page) if any(line.is_stray for line in row)]
    is_unread = any(sum(line.is_stray or bool(time_of(line.text)) for line in row) > 1 for row in rows)
    return "Some rows of numbers were not read, and may hold more." if is_unread else None


def joined(lines: list[Line]) -> Line:
    text, words = " ".join(line.text for line in lines), [word for line in lines for word in line.words]
    return Line(text=text, box=Box.around(line.box for line in lines), words=words)


def part_of(line: Line, start: int, end: int) -> Line:
    words = line.words[line.text[:start].count(" ") : line.text[:end].count(" ") + 1]
    box = Box.around(word.box for word in words) if words else line.box
    return Line(text=line.text[start:end], box=box, words=words)


def sentences_on(page: Page) -> Iterator[Line]:
    """A line of one sentence, or of none, stays whole."""
    for line in page.lines:
        edges = [0, *(at for gap in FULL_STOP.finditer(line.text) for at in gap.span()), len(line.text)]
        spans = zip(edges[::2], edges[1::2], strict=True)
        yield from (part_of(line, *span) for span in spans) if edges[2:] else [line]


def sentences_with(page: Page, words: str) -> list[Line]:
    """Those that hold the words best, allowing for their endings and for a few that are not there."""

    def stems(text: str) -> set[str]:
        return {key[:6] for key in generics_in(text)} - {"number", "time"}

    def merit(line: Line) -> tuple[float, bool, bool, bool]:
        share, is_verbatim = len(wanted & stems(line.text)) / len(wanted), key_of(words) in key_of(line.text)
        return share, is_prose(line), is_verbatim or len(wanted) == 1, not line.text.isupper()

    # A sign's name alone, as on a graph's axis, says nothing of its value.
    wanted, is_sign = stems(words), sign_of(words)
    lines = [line for line in sentences_on(page) if wanted and (is_prose(line) or not is_sign)]
    lines = sorted((line for line in lines if merit(line)[0] >= 0.7), key=merit, reverse=True)
    return lines[:1] + [line for line in lines[1:] if is_prose(line) and merit(line) == merit(lines[0])]


def row_from(page: Page, line: Line) -> Line:
    """The line with what stands to its right, unless it is a sentence."""
    rest = next((row[row.index(line) :] for row in whole_rows(page) if line in row), [line])
    return line if is_prose(line) else joined(rest)


def rows_naming(page: Page, name: str) -> list[Line]:
    """The rows in which a sign or a drug is printed under any of its names, those with a number first."""
    sign, drug = sign_of(name), drug_in(name)

    def names_it(line: Line) -> bool:
        if drug or not sign:
            return bool(drug) and drug_in(line.text) == drug
        if any(sign_of(cell.label) != sign and cell.label.startswith(line.text) for cell in page.cells):
            return False  # "Target MAP" has its cell, and is no MAP
        lead = re.split(r"[ :]+(?=[<>]?\d)", line.text)[0]
        return sign == sign_of(lead) or sign in [mention.sign for mention in signs_in(line.text)]

    rows = [row_from(page, line) for line in sentences_on(page) if names_it(line)]
    return sorted(rows, key=has_number, reverse=True)


def has_number(line: Line) -> bool:
    return bool(re.search(r"(?<![\w^.])\d", line.text))

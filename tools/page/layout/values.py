"""From words to values: those in a table's slots, and laboratory results that are known by their shape."""

import re
from collections.abc import Iterator
from math import inf
from typing import Literal, NamedTuple

from tools.clinical.vitals import POSSIBLE
from tools.page.content import BLOTTED, IMPOSSIBLE, UNSURE
from tools.page.doubts import can_be, in_form
from tools.page.layout.grid import Table
from tools.page.ocr.rows import phrases_in, phrases_of
from tools.page.ocr.tokens import BLOT, DITTO, TICKED, Found, Rect, Run, around, is_legible, text_of, written
from tools.page.text.ranges import BETWEEN, NUMBER, OPEN_ENDED, role_of
from tools.page.text.signs import sign_of
from tools.page.text.times import DATE, is_timed
from tools.page.text.units import AS_DIGITS, UNIT, amount_of, is_unit, split_label, split_value

_NOTHING = re.compile(r"[-–—_.·/一]*|n/?[ar]|n\.a\.?", re.IGNORECASE)
_DITTO = re.compile(rf"[\"“”″'’,]{{1,2}}|{DITTO}|(?-i:II)|do\.?|ditto", re.IGNORECASE)

_SIZE = re.compile(r"(?i)\(?\b\d[\d.,]* ?(?:[a-zµμ]+ ?(?:/|in) ?\d* ?m[l1]s?\)?|[mc]?g|m[l1]s?|cc|[cm]m)$")
PRESSURE_IN_TWO = re.compile(r"([12]\d\d|[4-9]\d)[/1]? (1\d\d|[2-9]\d)")  # a slash is often read as a 1
_FORMS = {"bp": r"\d{2,3}/\d{2,3}", "temp": r"[34]\d\.\d"}
Shape = Literal["number", "range", "open", "date", "flag", "unit", "words"]

_FLAG = r"HH?|LL?|A|C|Hi|Lo|HI|LO|(?i:high|low|critical|abnormal)|[↑↓▲▼*!]{1,2}"
_POWER = r"(?:[x×*] ?10 ?[\^*eE~Λ∧]? ?\d\d?|(?:[x×*] ?)?10(?: ?[\^*eE~Λ∧] ?\d\d?|[369](?=/)))"
_UNIT = (
    rf"(?:{_POWER} ?|(?:mill?(?:ion)?s?|thou|lakhs?|cells) ?)?[^\W\d]{{0,8}} ?/ ?[^\W\d]{{1,6}}[23]?"
    r"(?:\. ?mm| mm)?(?:/[\d.]+ ?m\W?[2²]?)?|mm/1st hr|seconds?|ratio"
)
_SHAPES: dict[Shape, re.Pattern[str]] = {
    "date": DATE,
    "range": re.compile(rf"[(\[]? ?(?:{BETWEEN}) ?[)\]]?|[(\[]? ?(?:{OPEN_ENDED}) ?[)\]]", re.IGNORECASE),
    "open": re.compile(OPEN_ENDED, re.IGNORECASE),  # "<5" is a result or a range
    "number": re.compile(NUMBER),
    "unit": re.compile(rf"[(\[]?(?:{_UNIT})[)\]]?"),
    "flag": re.compile(rf"[(\[]?\*? ?(?:{_FLAG})[)\]*]?"),
}
_GLUED = re.compile(
    rf"^[<>]?{NUMBER}(?=[(\[]?(?:{_FLAG})[)\]]?$|%|[(\[]|[a-zµμ]{{1,5}}/)|^[HL*](?=[<>]?\d[\d.,]*$)"
)
_RESULT = re.compile(r"f?[no]f?u?f?[ro]u?f?")  # each piece by the first letter of its shape
_RANGE = re.compile(
    r"(?i)(?:(?:normal|reference|standard|ref\.?) (?:range|values?|interval):?"
    r"|(?:range|normal|ref\.?):) (.*\d.*)"
)


class Slot(NamedTuple):
    column: str
    words: Run
    place: Rect  # where its value would stand


def label_of(heading: str) -> tuple[str, str]:
    """A label and its unit. A size, a syringe's strength or a remark after the unit is part of the label."""
    heading = re.sub(r"(?i) \((?:per|every) \d+ ?h\w*\)$", "", heading)
    heading = re.sub(rf"(?i)\(([^()]+)[,;] ({UNIT})\)$", r"(\1) (\2)", heading)
    if "/" in heading and is_unit(heading):  # its title says what it measures
        return heading, heading.strip("()")
    size = _SIZE.search(heading)
    label, unit = (heading, "") if size else split_label(heading)
    end = None if unit else size or re.search(r" \([^()]+\)$", label)
    if end and (parts := split_label(label[: end.start()]))[1] and not re.search(r" [\d.,]+$", parts[0]):
        return f"{parts[0]} {end[0].strip()}", parts[1]
    return label, unit


def titled(cell: Found, title: str) -> Found:
    return cell._replace(label=f"{cell.label} ({title})") if title else cell


def aside(result: Found, heading: str, words: Run) -> Found:
    """A range or the like, in its result's unit."""
    text = re.sub(r"^[(\[]? ?([^()\[\]]*?) ?[)\]]$", r"\1", text_of(words))
    if role_of(heading) == "range":
        text = re.sub(r"^(?:High|Low|[HL]) (?=\S+ ?- ?\S+$)", "", text)  # the result's flag
        text = re.sub(r"^([\d.,]+) ([\d.,]+)$", r"\1-\2", text)  # the dash was too faint
    text, unit = split_value(re.sub(r"(?i)^([<>]) ?or ?=", r"\1=", text))
    if not unit and result.unit:
        text = text.removesuffix(result.unit).strip()
    unit = unit or (result.unit if text[-1:].isdigit() else "")
    return Found(result.label, heading, text, unit, around(words), is_legible(words))


def cells_of(heading: str, slots: list[Slot], unit: str = "") -> list[Found]:
    """One label's cells. A dash is a blank, and a ditto mark repeats the value before it."""
    label, label_unit = label_of(heading)
    cells: list[Found] = []
    for column, words, place in slots:
        shown = _standing(written(words))
        marks = {BLOT if word.text[0] == "+" else word.text for word in words if word.is_mark}
        text, own_unit = amount_of(_mended(text_of(shown), label))
        if _DITTO.fullmatch(text) or (not shown and DITTO in marks):
            text, own_unit = (cells[-1].text, cells[-1].unit) if cells else ("", "")
        elif _NOTHING.fullmatch(text):
            text = "ticked" if TICKED in marks else ""
        elif text.lower() == "nil" and (label_unit or unit).lower() == "ml":
            text = "0"
        if any(word.crossed_out and word.medium == "hand" for word in words):
            marks.add(BLOT)  # joined-up digits can pass for a stroke through them
        legible = is_legible(shown) if shown else bool(text) or BLOT not in marks
        rect = (shown[0].covers or around(shown)) if shown else place
        why_not = UNSURE if shown else BLOTTED
        cells.append(Found(label, column, text, own_unit or label_unit or unit, rect, legible, why_not))
    return list(_checked(cells, sign_of(label) or ""))


def unpaired(cell: Found) -> list[Found]:
    """One cell may hold two things: a pressure and its mean, a dose and its rate, 12/8 under PS / PEEP."""
    names, texts, units = re.split(" ?/ ?", cell.label), cell.text.split("/"), [cell.unit] * 2
    bracketed = re.fullmatch(r"([\d./]+) ?\(([\d.]+)\)", cell.text)
    worded = re.fullmatch(r"(\d+)(?![\d.])[ %/]*(.*)", cell.text)
    if shared := re.fullmatch(r"(?i)(.+ |)\(?(set) ?/ ?(total|actual|measured)\)?( .+|)", cell.label):
        names = [shared.expand(rf"\1\{half}\4") for half in (2, 3)]  # Rate set / total
    if (aim := re.fullmatch(r"MAP (.*\d)", cell.text)) and sign_of(cell.label) in ("bp", "map"):
        return [cell._replace(label="MAP", text=aim[1])]
    if bracketed and "/" in bracketed[1] and sign_of(cell.label) in ("bp", "map"):
        names = [re.sub(r"(?i) ?[(/] ?(?:map|mean)\)?", "", cell.label), "MAP"]
        texts = [*bracketed.groups()]
    elif bracketed and cell.unit and (own := split_label(cell.label))[1]:
        names, texts, units = [own[0]] * 2, [*bracketed.groups()], [own[1], cell.unit]
    elif worded and names[1:] in (["Rhythm"], ["rhythm"]):
        texts, units = [worded[1], worded[2] or cell.unit], ["", ""]  # ST passes for stones
    elif worded and sign_of(cell.label) == "hr" and re.match(r"(?i)\(?(?:ir)?reg", worded[2]):
        names, texts, units = [cell.label, "Regularity"], [*worded.groups()], [cell.unit, ""]
    elif worded and [*map(sign_of, names)] == ["spo2", "oxygen"]:
        texts, units = [*worded.groups()], ["%", ""]
    elif len(texts) != 2 or not len(names) == len(set(map(sign_of, names)) - {None, "sbp", "bp"}) == 2:
        return [cell]
    return [
        cell._replace(label=name, text="" if _NOTHING.fullmatch(text) else text, unit=unit)
        for name, text, unit in zip(names, texts, units, strict=True)
    ]


def _checked(cells: list[Found], sign: str) -> Iterator[Found]:
    """A sign's readings share a form, which shows a slash read as 1, a lost point or half a pressure."""
    texts, form = [cell.text for cell in cells if cell.text], _FORMS.get(sign)
    has_form = form and sum(bool(re.fullmatch(form, text)) for text in texts) >= max(2, 0.6 * len(texts))
    for cell in (cell._replace(text=in_form(cell.text, sign)) if has_form else cell for cell in cells):
        is_reading = is_timed(cell.column) and sign in POSSIBLE
        is_joined = is_reading and re.fullmatch(r"\d+[.,]\d\W{0,2}\d+[.,]\d", cell.text)
        if is_joined or re.fullmatch(r"\d[\d.,]* \d[\d.,]*", cell.text):  # as a correction may be
            yield cell.doubted("Two values stand in its place.")
        elif is_reading and re.fullmatch(r"\d+(?:\.\d+)?", cell.text) and not can_be(float(cell.text), sign):
            yield cell.doubted(IMPOSSIBLE)
        elif has_form and sign == "bp" and cell.text.strip("/").isdigit():
            yield cell.doubted("It is only part of a pressure.")
        else:
            yield cell


def _standing(words: Run) -> Run:
    """Without what is struck out. Of two numbers side by side, a fainter sign of that is enough."""
    if len(words) == 2 and all(re.fullmatch(r"[\d.,]+(?:/\d+)?", word.text) for word in words):
        kept, struck = sorted(words, key=lambda word: (word.crossed_out, word.struck))
        is_beside = abs(kept.rect.x - struck.rect.x) > kept.rect.width / 2
        if is_beside and struck.struck > max(0.8, kept.struck + 0.08):
            return [kept]
    return [word for word in words if not word.crossed_out]


def _mended(text: str, label: str) -> str:
    """Letters that stand for the digits they resemble, where a number is due."""
    if sign_of(label) == "bp" and (halves := PRESSURE_IN_TWO.fullmatch(text)):
        return "/".join(halves.groups())
    text = re.sub(r"^(AC|SIMV)NC$", r"\1/VC", text)  # the slash and the V run together
    if text in ("02", "O2") and sign_of(label) == "oxygen":
        return "O2"
    is_due = re.search(r"\d", text) or sign_of(label) not in (None, "acvpu")
    if is_due and re.fullmatch(r"[\dOoIl./,]+", text):
        return text.translate(AS_DIGITS)
    return re.sub(r"^(\d+) ?([.,]) ?(\d+)$", r"\1\2\3", text)


class Piece(NamedTuple):
    shape: Shape
    words: Run

    @property
    def text(self) -> str:
        return text_of(self.words)


def pieces_of(row: Run) -> list[Piece]:
    pieces: list[Piece] = []
    for phrase in phrases_of(parted(row)):
        start, first = 0, len(pieces)
        while start < len(phrase):
            shape, size = _longest(phrase[start:])
            if shape == "words" and pieces[first:] and pieces[-1].shape == "words":
                pieces[-1].words.append(phrase[start])
            else:
                pieces.append(Piece(shape, phrase[start : start + size]))
            start += size
    return pieces


def _longest(words: Run) -> tuple[Shape, int]:
    for size in range(min(5, len(words)), 0, -1):
        text = text_of(words[:size])
        for shape, pattern in _SHAPES.items():
            if pattern.fullmatch(text):
                return shape, size
        if is_unit(text) and not text[0].isdigit():
            return "unit", size
    return "words", 1


def parted(row: Run) -> Run:
    """The written words, with "5.8H" as a number and a flag."""
    return [part for word in written(row) for part in word.cut(m.end() for m in _GLUED.finditer(word.text))]


def unit_among(pieces: list[Piece]) -> str:
    return next((piece.text.strip("()[]") for piece in pieces if piece.shape == "unit"), "")


def listed_results(rows: list[Run]) -> Table | None:
    """With no headings: "Sodium  138  mmol/L  (133 - 146)", one or two to a line."""
    found = [item for row in rows if len(row) > 2 for item in _items(row)]
    if not any(sign_of(table.cells[0].label) for table in found):
        return None
    return Table([c for table in found for c in table.cells], [w for table in found for w in table.used])


def _items(row: Run) -> list[Table]:
    if not re.search(r"\d ?(?:[-–—]|to) ?[-+]?\d|[<>≤≥] ?=? ?\d|(?i:up ?to|than)", text_of(row)):
        return []
    pieces = [piece for piece in pieces_of(row) if piece.shape != "words" or not _is_filler(piece.text)]
    items, start = [], 0
    for found in _RESULT.finditer("".join(piece.shape[0] for piece in pieces)):
        first = found.start() + (found.start() == start)  # a name such as "C" looks like a flag
        name = sum(phrases_of([word for piece in pieces[start:first] for word in piece.words])[-1:], [])
        start, own = found.end(), pieces[first : found.end()]
        is_test = sign_of(text_of(name)) or "u" in found[0]
        if is_test and 0 < len(name) < 7 and re.search(r"[^\W\d]", text_of(name)) and len(own) > 1:
            items.append(Table(_cells(name, own), [*name, *(word for piece in own for word in piece.words)]))
    return items


def _is_filler(text: str) -> bool:
    return role_of(text) == "range" or not re.search(r"\w", text) or text.strip("(:") in ("N", "NR")


def _cells(name: Run, pieces: list[Piece]) -> list[Found]:
    result, limits = (piece.words for piece in pieces if piece.shape in ("number", "open", "range"))
    label = re.sub(r"\.{2,}", "", text_of(name))
    [first] = cells_of(label, [Slot("", result, around(result))], unit_among(pieces))
    flags = [aside(first, "Flag", piece.words) for piece in pieces if piece.shape == "flag"]
    return [first, aside(first, "Range", limits), *flags[:1]]


def card(rows: list[Run]) -> Table | None:
    """A patient portal's: a test's name, its range, and the result in larger type over a scale."""
    phrases = {around(phrase): phrase for phrase in phrases_in(rows)}
    ranges = {at: found[1] for at in phrases if (found := _RANGE.fullmatch(text_of(phrases[at])))}
    for place, limits in ranges.items():
        beside = [at.left for at in ranges if abs(at.y - place.y) < place.height and at.left > place.right]
        left, right = place.left - 2 * place.height, min(beside, default=inf) - place.height
        inside = [at for at in phrases if left < at.left < right and abs(at.y - place.y) < 7 * place.height]
        titles = [at for at in inside if at.y < place.top and re.match(r"[^\W\d]", text_of(phrases[at]))]
        if not titles or (title := titles[-1]) in ranges:
            continue
        end = min((at.y for at in inside if at in ranges and at.y > place.bottom), default=inf)
        values = {at: split_value(text_of(phrases[at])) for at in inside if title.top < at.y < end}
        numbers = [at for at, (text, _) in values.items() if re.fullmatch(r"[<>]?\d[\d.,]*", text)]
        result = max(numbers, key=lambda at: at.height, default=place)
        if result.height > 1.15 * place.height:
            (span, unit), (text, own_unit) = split_value(limits), values[result]
            name = text_of(phrases[title])
            value = Found(name, "", text, own_unit or unit, result, is_legible(phrases[result]))
            used = [word for at in (title, place, *numbers) for word in phrases[at]]
            return Table([value, Found(name, "Range", span, unit, place)], used)
    return None

"""Laboratory results with no headings: "Sodium  138  mmol/L  (133 - 146)", one or two to a line."""

import re

from tools.page.layout.grid import Table
from tools.page.layout.pieces import Piece, pieces_of
from tools.page.layout.values import Slot, aside, cells_of
from tools.page.ocr.tokens import Found, Run, around, phrases_of, text_of
from tools.page.text.ranges import role_of
from tools.page.text.signs import sign_of

_LETTERS = {"number": "n", "open": "o", "range": "r", "unit": "u", "flag": "f", "words": "w", "date": "d"}
_RESULT = re.compile(r"f?[no]f?u?f?[ro]u?f?")


def listed_results(rows: list[Run]) -> Table | None:
    found = [item for row in rows if len(row) > 2 for item in _items(row)]
    if not any(sign_of(table.cells[0].label) for table in found):
        return None
    return Table([c for table in found for c in table.cells], [w for table in found for w in table.used])


def _items(row: Run) -> list[Table]:
    if not re.search(r"\d ?(?:[-–—]|to) ?[-+]?\d|[<>≤≥] ?=? ?\d|(?i:up ?to|than)", text_of(row)):
        return []
    pieces = [piece for piece in pieces_of(row) if piece.shape != "words" or not _is_filler(piece.text)]
    items, start = [], 0
    for found in _RESULT.finditer("".join(_LETTERS[piece.shape] for piece in pieces)):
        first = found.start() + (found.start() == start)  # a name such as "C" looks like a flag
        name = [
            word
            for phrase in phrases_of([w for p in pieces[start:first] for w in p.words])[-1:]
            for word in phrase
        ]
        start, own = found.end(), pieces[first : found.end()]
        is_test = sign_of(text_of(name)) or "u" in found[0]
        if is_test and 0 < len(name) < 7 and re.search(r"[^\W\d]", text_of(name)) and len(own) > 1:
            items.append(Table(_cells(name, own), [*name, *(word for piece in own for word in piece.words)]))
    return items


def _is_filler(text: str) -> bool:
    return role_of(text) == "range" or not re.search(r"\w", text) or text.strip("(:") in ("N", "NR")


def _cells(name: Run, pieces: list[Piece]) -> list[Found]:
    result, limits = (piece.words for piece in pieces if piece.shape in ("number", "open", "range"))
    unit = next((piece.text.strip("()[]") for piece in pieces if piece.shape == "unit"), "")
    [first] = cells_of(re.sub(r"\.{2,}", "", text_of(name)), [Slot("", result, around(result))], unit)
    flags = [aside(first, "Flag", piece.words) for piece in pieces if piece.shape == "flag"]
    return [first, aside(first, "Range", limits), *flags[:1]]

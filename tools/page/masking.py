"""Takes what lies under a mask out of a page that has been read.

Reading the painted picture instead would invent values: a black box passes for a digit, and a label whose
value has gone takes its neighbour's.
"""

import re
from collections.abc import Sequence
from itertools import groupby

from tools.page.box import Box
from tools.page.content import MASKED, Cell, Line, Page, Word
from tools.page.lookup.identifiers import Identifier
from tools.page.lookup.mentions import GAP, terms_in
from tools.page.text.signs import key_of
from tools.page.text.times import time_of
from tools.page.text.vocabulary import FIELDS, NAMES

_PIECE = re.compile(r"[^\W\d_]+|\d+")
_FORM_WORDS = {key_of(name) for names in (*FIELDS, *NAMES.values()) for name in re.split("[,|]", names)}


def without(page: Page, masks: Sequence[Box]) -> Page:
    """A word goes if any letter of it is covered. A value that loses one stays as an empty, masked cell."""
    if not masks:
        return page
    masks = _ordered(masks)
    if page.turn:
        return without(page.turned(page.turn), [mask.turned(page.turn) for mask in masks]).turned(-page.turn)
    words = [word for line in page.lines for word in words_of(line) if word.text != GAP]
    hidden = [word for word in words if is_under(word, masks)]
    shown = [word for word in words if not is_under(word, masks)]
    secrets = _pieces(hidden) - _pieces(shown)
    names = _headings(page, secrets)
    cells = []
    for cell in page.cells:
        update: dict[str, object] = {"label": names[cell.label], "column": names[cell.column]}
        update |= _value(cell, masks, hidden, shown, secrets)
        cells.append(cell.model_copy(update=update))
    return page.model_copy(update={"lines": [_line(line, masks) for line in page.lines], "cells": cells})


def terms_under(page: Page, masks: Sequence[Box], identifiers: Sequence[Identifier]) -> set[str]:
    """What would give away the words that `without` takes out. `identifiers` are the page's own."""
    upright = [mask.turned(page.turn) for mask in _ordered(masks)]

    def is_hidden(word: Word) -> bool:
        return is_under(Word(text=word.text, box=word.box.turned(page.turn)), upright)

    terms, hidden = set(), []
    for line in page.lines:
        for words in (list(run) for are_hidden, run in groupby(words_of(line), is_hidden) if are_hidden):
            terms |= terms_in(" ".join(word.text for word in words))
            hidden += words
    for one in identifiers:
        covered = " ".join(word.text for word in hidden if one.box.holds(word.box))
        parts = [part for part in one.text.split() if part in covered]
        if one.kind == "name" or parts == one.text.split():  # part of a number may be any other number
            terms |= terms_in(" ".join(parts), one.kind)
    return terms


def _ordered(masks: Sequence[Box]) -> list[Box]:
    """A mask may be drawn from any corner."""
    return [Box(min(a, c), min(b, d), max(a, c), max(b, d)) for a, b, c, d in masks]


def words_of(line: Line) -> list[Word]:
    return line.words or [Word(text=line.text, box=line.box)]


def is_under(word: Word, masks: Sequence[Box], *, wholly: bool = False) -> bool:
    """A word's box is loose, so a mask must reach the middle of one of its characters, or of each."""
    left, top, right, bottom = word.box
    upper, lower = 0.7 * top + 0.3 * bottom, 0.3 * top + 0.7 * bottom
    upper, lower = (lower, upper) if wholly else (upper, lower)
    level = [mask for mask in masks if mask.top < lower and mask.bottom > upper]
    places = [at for at, sign in enumerate(word.text) if sign not in ":,;"] or range(len(word.text))
    middles = (left + (right - left) * (at + 0.5) / len(word.text) for at in places)
    covered = (any(mask.left <= x <= mask.right for mask in level) for x in middles)
    return bool(level) and (all if wholly else any)(covered)


def _line(line: Line, masks: Sequence[Box]) -> Line:
    words: list[Word] = []
    for are_hidden, run in groupby(words_of(line), lambda word: is_under(word, masks)):
        own = list(run)
        words += [Word(text=GAP, box=Box.around(word.box for word in own))] if are_hidden else own
    text = " ".join(word.text for word in words)
    return line if words == words_of(line) else Line(text=text, box=line.box, words=words)


def _value(
    cell: Cell, masks: Sequence[Box], hidden: list[Word], shown: list[Word], secrets: set[str]
) -> dict[str, object]:
    """What changes in a cell."""
    read = cell.as_read()
    own, label = _pieces([read]), set(_PIECE.findall(cell.label.casefold()))
    gone = [word for word in hidden if cell.box.holds(word.box)]
    gone = [word for word in gone if _pieces([word]) & own or not _pieces([word]) & label]
    has_words = any(cell.box.holds(word.box) and _pieces([word]) & own for word in shown)
    if gone:
        note = _scrubbed(read.text, _pieces(gone))
        if note != read.text and len(re.findall(r"[^\W\d]{3,}", note.replace(GAP, ""))) > 1:
            text = _scrubbed(cell.text, _pieces(gone))
            return {"text": text, "corrected_from": cell.corrected_from and note}
    elif has_words or not (_is_covered(cell, masks) or (own & secrets and not cell.axis)):  # or a ditto
        numbers = {secret for secret in secrets if secret.isdigit()}  # a doubt may quote another cell
        return {"doubt": cell.doubt and _scrubbed(cell.doubt, numbers)}
    blank = {"text": "", "unit": read.unit, "corrected_from": None, "unit_read": None, "axis": None}
    return {**blank, "doubt": MASKED}


def _is_covered(cell: Cell, masks: Sequence[Box]) -> bool:
    """For a value that no word accounts for: a blank, a tick, a plotted mark."""
    return any(mask.holds(cell.box) or cell.box.share_of(mask) > 0.5 for mask in masks)


def _headings(page: Page, secrets: set[str]) -> dict[str, str]:
    """What each label and column is now called. "HR" and "12:00" give nobody away, and say what is masked."""
    names: dict[str, str] = {}
    for old in dict.fromkeys(name for cell in page.cells for name in (cell.label, cell.column)):
        is_time = ":" in old and time_of(old)
        new = old if is_time or key_of(old) in _FORM_WORDS else _scrubbed(old, secrets)
        names[old] = f"{new} {len(names)}" if new != old and new in names.values() else new
    return names


def _pieces(items: Sequence[Word | Cell]) -> set[str]:
    return {piece for item in items for piece in _PIECE.findall(item.text.casefold())}


def _scrubbed(text: str, secrets: set[str]) -> str:
    words = text.split(" ")
    words = [GAP if secrets.intersection(_PIECE.findall(word.casefold())) else word for word in words]
    return " ".join(word for at, word in enumerate(words) if word != GAP or words[at - 1 : at] != [GAP])

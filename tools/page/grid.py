"""What every kind of table shares: columns, the words in each slot, and a slot's value."""

import re
from bisect import bisect
from typing import NamedTuple

from tools.page.signs import sign_of
from tools.page.tokens import BLOT, DITTO, Found, Rect, Run, around, is_legible, phrases_of, text_of
from tools.page.units import split_label, split_value

_NOTHING = re.compile(r"[-–—_.·/一]*|n/?[ar]|n\.a\.?", re.IGNORECASE)
_DITTO = re.compile(rf"[\"“”″'’,]{{1,2}}|{DITTO}|do\.?|ditto", re.IGNORECASE)


class Table(NamedTuple):
    cells: list[Found]
    used: Run


class Slot(NamedTuple):
    column: str
    words: Run
    place: Rect  # where its value would stand


def slots_of(row: Run, edges: list[float]) -> list[Run]:
    """The row's words in each column, with those left of the first edge first and right of the last edge last."""
    slots: list[Run] = [[] for _ in range(len(edges) + 1)]
    middles = [(low + high) / 2 for low, high in zip(edges, edges[1:], strict=False)]
    for phrase in phrases_of(row, gap=0.5):
        whole = around(phrase)
        if (
            not sum(whole.left < x < whole.right for x in middles) > 1
            and whole.left > edges[0] - whole.height
        ):
            slots[bisect(edges, whole.x)] += phrase
            continue
        for token in phrase:
            covered = [x for x in middles if token.rect.left < x < token.rect.right]
            cuts = []
            if len(covered) > 1 and re.fullmatch(r"[\d.,/%]+", token.text):
                places = [token.place(index) for index in range(len(token.text))]
                cuts = [bisect(places, edge) for edge in edges if covered[0] < edge < covered[-1]]
            for part in token.cut(cuts):
                slots[bisect(edges, part.rect.x)].append(part)
    return slots


def written(words: Run) -> Run:
    return [word for word in words if not word.is_mark]


def cells_of(heading: str, slots: list[Slot], unit: str = "") -> list[Found]:
    """One label's cells. A dash is a blank, and a ditto mark repeats the value before it."""
    label, label_unit = split_label(heading)
    cells: list[Found] = []
    for column, words, place in slots:
        shown = _standing(written(words))
        marks = {word.text for word in words if word.is_mark}
        text, own_unit = split_value(_mended(text_of(shown), label))
        if _DITTO.fullmatch(text) or (not shown and DITTO in marks):
            text, own_unit = (cells[-1].text, cells[-1].unit) if cells else ("", "")
        elif _NOTHING.fullmatch(text):
            text = ""
        legible = is_legible(shown) if shown else bool(text) or BLOT not in marks
        rect = around(shown) if shown else place
        cells.append(Found(label, column, text, own_unit or label_unit or unit, rect, legible))
    return cells


def _standing(words: Run) -> Run:
    """Of two numbers in one slot, the one that is not struck out."""
    numbers = [word for word in words if re.search(r"\d", word.text)]
    kept = [word for word in numbers if not word.struck]
    return [word for word in words if word in kept or word not in numbers] if len(kept) == 1 else words


def _mended(text: str, label: str) -> str:
    """Letters that stand for the digits they resemble, where a number is due."""
    if re.fullmatch(r"[\dOoIl./,]+", text) and (
        re.search(r"\d", text) or sign_of(label) not in (None, "acvpu")
    ):
        return text.translate(str.maketrans("OoIl", "0011"))
    return re.sub(r"^(\d+) ?([.,]) ?(\d+)$", r"\1\2\3", text)

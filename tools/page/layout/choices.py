"""A question with tick boxes, whose value is the options that are ticked."""

import re
from dataclasses import replace
from itertools import pairwise, takewhile

from tools.page.layout.grid import Table, written
from tools.page.ocr.tokens import TICKED, UNTICKED, Found, Run, Token, around, phrases_of, rows_of, text_of
from tools.page.text.units import split_label

_MISSED = "One of its boxes may have been missed."


def choice(rows: list[Run]) -> Table | None:
    for index, row in enumerate(rows):
        if not _places(row):
            continue
        lines, label = [row], written(row[: _places(row)[0]])
        if not label:  # a list under its question
            lines = list(takewhile(lambda line: _places(line)[:1] == [0], rows[index:]))
            label = phrases_of(written(rows[index - 1]))[0] if index and written(rows[index - 1]) else []
        elif row[-1].text in (TICKED, UNTICKED):  # "Smoker:  Yes ☐  No ☐"
            ends = [at + 1 for at, word in enumerate(label) if word.text.endswith((":", "?"))]
            label = label[: ends[0]] if ends else phrases_of(label)[0]
        options = [option for line in lines for option in _options([w for w in line if w not in label])]
        if label and options and all(words for _, words in options):
            ticked = ", ".join(words for is_ticked, words in options if is_ticked)
            used = list(dict.fromkeys([*label, *(word for line in lines for word in line)]))
            is_whole = len(options) > 1 or len(options[0][1].split()) < 2
            name = split_label(text_of(label))[0]
            return Table([Found(name, "", ticked, "", around(used), is_whole, _MISSED)], used)
    return None


def _places(row: Run) -> list[int]:
    return [at for at, token in enumerate(row) if token.text in (TICKED, UNTICKED)]


def _options(line: Run) -> list[tuple[bool, str]]:
    """Each box has the words after it, unless the line starts with words and ends with a box."""
    places = _places(line)
    trailing = places[0] > 0 and places[-1] == len(line) - 1
    spans = pairwise([-1, *places] if trailing else [*places, len(line)])
    return [
        (line[end if trailing else start].text == TICKED, text_of(written(line[start + 1 : end])))
        for start, end in spans
    ]


def typed_boxes(tokens: Run) -> Run:
    """[x] and [ ], or the like in round brackets, as the boxes that they stand for."""
    changed: dict[Token, Run] = {}
    for row in rows_of(tokens):
        for word, after in zip(row, [*row[1:], None], strict=True):
            is_split = after and word.text in ("[", "(") and after.text[0] in "])"
            whole = Token(word.text + after.text, around([word, after])) if after and is_split else word
            if box := re.match(r"[\[(]([xX×✓√]?)[\])]", whole.text):
                first, *rest = whole.cut([box.end()])
                changed[word] = [replace(first, text=TICKED if box[1] else UNTICKED, is_mark=True), *rest]
                changed |= {after: []} if after and is_split else {}
    boxes = [parts[0].text for parts in changed.values() if parts]
    if len(boxes) < 2 or UNTICKED not in boxes:
        return tokens
    return [part for token in tokens for part in changed.get(token, [token])]

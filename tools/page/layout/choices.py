"""Values that are only marks: the ticked options of a question, and a dipstick's pluses and minuses."""

import re
from dataclasses import replace
from itertools import pairwise, takewhile

from tools.page.layout.grid import Table
from tools.page.ocr.rows import phrases_of, rows_of
from tools.page.ocr.tokens import DASH, TICKED, UNTICKED, Found, Run, Token, around, text_of, written
from tools.page.text.times import is_date
from tools.page.text.units import split_label

_ROMAN = {"Ⅰ": "I", "Ⅱ": "II", "Ⅲ": "III", "Ⅳ": "IV", "Ⅴ": "V"}  # only alone: "ⅡI" may be II
_MISSED = "One of its boxes may have been missed."
_DIPSTICK = re.compile(
    r"(?i)(?:urine )?(?:protein|ketones?|nitrites?|leu[ck]ocytes?|blood|glucose|bilirubin|urobilinogen)\b"
    r"(?! (?:pressure|sugar|glucose|loss))(?!.*\d[.,]?\d)"
)


def choice(rows: list[Run]) -> Table | None:
    for index, row in enumerate(rows):
        if not _places(row):
            continue
        row = _first_question(row)
        lines, label = [row], written(row[: _places(row)[0]])
        if not label:  # a list under its question
            lines = list(takewhile(lambda line: _places(line)[:1] == [0], rows[index:]))
            label = phrases_of(written(rows[index - 1]))[0] if index and written(rows[index - 1]) else []
        elif row[-1].text in (TICKED, UNTICKED):  # "Smoker:  Yes ☐  No ☐"
            ends = [at + 1 for at, word in enumerate(label) if word.text.endswith((":", "?"))]
            label = label[: ends[0]] if ends else phrases_of(label)[0]
        options = [option for line in lines for option in _options([w for w in line if w not in label])]
        if len(options) > 1 and not any(words for _, words in options):
            options = _headed([row[at] for at in _places(row)], rows[:index])
        if len(named := [option for option in options if any(option)]) > max(2, len(options) - 2):
            options = named  # recognition may lose the lone I of grades I to IV
        if label and options and all(words for _, words in options):
            ticked = ", ".join(words for is_ticked, words in options if is_ticked)
            used = list(dict.fromkeys([*label, *(word for line in lines for word in line)]))
            is_whole = len(options) > 1 or len(options[0][1].split()) < 2
            name = split_label(text_of(label))[0]
            return Table([Found(name, "", ticked, "", around(used), is_whole, _MISSED)], used)
    return None


def _first_question(row: Run) -> Run:
    """Of "Diabetes: ☑ Yes ☐ No   Asthma: ☐ Yes ☑ No". "☐ Other:" is an option, and no question."""
    places = _places(row)
    for phrase in phrases_of(written(row[places[0] : places[-1]])):
        start = row.index(phrase[0])
        if re.search("[:?]", text_of(phrase)) and (start - 1 in places) == (places[-1] == len(row) - 1):
            return row[:start]
    return row


def _headed(boxes: Run, above: list[Run]) -> list[tuple[bool, str]]:
    """Boxes with no words of their own take the headings over them, unless those are a chart's times."""
    for phrases in (phrases_of(written(row)) for row in reversed(above) if not _places(row)):
        over = [next((text_of(p) for p in phrases if around(p).lines_up_with(b.rect)), "") for b in boxes]
        if all(over) and len(set(over)) == len(boxes):
            is_chart = re.search(r"\d", "".join(over)) or any(map(is_date, over))
            return [] if is_chart else [(b.text == TICKED, name) for b, name in zip(boxes, over, strict=True)]
    return []


def _places(row: Run) -> list[int]:
    return [at for at, token in enumerate(row) if token.text in (TICKED, UNTICKED)]


def _options(line: Run) -> list[tuple[bool, str]]:
    """Each box has the words after it, unless the line starts with words and ends with a box."""
    places = _places(line)
    trailing = places[0] > 0 and places[-1] == len(line) - 1
    spans = pairwise([-1, *places] if trailing else [*places, len(line)])
    boxes = [(line[end if trailing else start], written(line[start + 1 : end])) for start, end in spans]
    return [(box.text == TICKED, _ROMAN.get(text := text_of(words), text)) for box, words in boxes]


def typed_boxes(tokens: Run) -> Run:
    """☑ and ☐, [x] and [ ], or the like in round brackets, as the marks that they stand for."""
    tokens = [replace(token, is_mark=True) if token.text in (TICKED, UNTICKED) else token for token in tokens]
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


def signs_as_words(tokens: Run) -> Run:
    """A name with only + or ++ after it has that result, and a dash in the same column is a minus."""
    lone = [row[-1] for row in rows_of(tokens) if len(row) - 1 == len(written(row)) > 0 and row[-1].is_mark]
    pluses = [mark for mark in lone if mark.text.startswith("+")]
    words = {mark: replace(mark, is_mark=False) for mark in pluses}
    for row in rows_of(tokens) if any("+" in token.text for token in tokens) else ():
        if _DIPSTICK.match(text_of(written(row))):  # over time, a row of crosses would pass for a plot
            words |= {mark: replace(mark, is_mark=False) for mark in row if mark.text[0] == "+"}
            words |= {m: replace(m, text="−", is_mark=False) for m in row if m.text in ("-", DASH)}
    for mark in lone:
        if mark.text == DASH and any(abs(mark.rect.x - one.rect.x) < 2 * one.rect.height for one in pluses):
            words[mark] = replace(mark, text="−", is_mark=False)
    return [words.get(token, token) for token in tokens]

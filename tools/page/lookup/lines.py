"""What a page says about a name outside its cells."""

import re
from itertools import pairwise

from tools.page.box import Box
from tools.page.content import Line, Page
from tools.page.lookup.labels import is_prose
from tools.page.text.drugs import drug_in
from tools.page.text.signs import sign_of, signs_in, terms_of
from tools.page.text.times import time_of

_MOST_DRIFT = 0.05  # of the way along, for a row of a tilted photo


def whole_rows(page: Page) -> list[list[Line]]:
    """Lines end at wide gaps. These are the lines that stand level, from left to right."""
    rows = [page.lines[:1]] if page.lines else []
    for before, line in pairwise(page.lines):
        if _follows(before.box.turned(page.turn), line.box.turned(page.turn)):
            rows[-1].append(line)
        else:
            rows.append([line])
    return rows


def more_unread(page: Page) -> str | None:
    """Why a row may go on beyond its cells, so that neither its last value nor its highest is known."""
    rows = [row for row in whole_rows(page) if any(line.is_stray for line in row)]
    is_unread = any(sum(line.is_stray or bool(time_of(line.text)) for line in row) > 1 for row in rows)
    return "Some rows of numbers were not read, and may hold more." if is_unread else None


def _follows(before: Box, after: Box) -> bool:
    along, drift = after.left - before.left, abs(after.top + after.bottom - before.top - before.bottom) / 2
    return along > 0 and drift < max((after.bottom - after.top) / 2, _MOST_DRIFT * along)


def joined(lines: list[Line]) -> Line:
    text, words = " ".join(line.text for line in lines), [word for line in lines for word in line.words]
    return Line(text=text, box=Box.around(line.box for line in lines), words=words)


def line_with(page: Page, words: str) -> Line | None:
    """The line that holds the words, allowing for their endings and for a few that are not there."""
    wanted = {term.text[:6] for term in terms_of(words)}

    def share(line: Line) -> float:
        return len(wanted & {term.text[:6] for term in terms_of(line.text)}) / len(wanted)

    # A sign's name alone, as on a graph's axis, says nothing of its value.
    lines = [line for line in page.lines if is_prose(line) or not sign_of(words)] if wanted else []
    best = max(lines, key=lambda line: (share(line), is_prose(line)), default=None)
    return best if best and share(best) >= 0.7 else None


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

    return sorted(
        (row_from(page, line) for line in filter(names_it, page.lines)), key=has_number, reverse=True
    )


def has_number(line: Line) -> bool:
    return bool(re.search(r"(?<![\w^.])\d", line.text))

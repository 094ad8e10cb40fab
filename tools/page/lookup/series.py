"""One label's cells over time, or a chart's series, within the window that a request names."""

import re
from typing import NamedTuple

from tools.maths.clock import clock_sum
from tools.page.content import Cell, Page
from tools.page.lookup import choosing
from tools.page.lookup.find import columns_of, label_spelt, look_up, twins_of, wanted_in
from tools.page.lookup.limits import limit_asked
from tools.page.lookup.lines import more_unread
from tools.page.lookup.medicines import medicine_named
from tools.page.lookup.windows import Window, split_window
from tools.page.text.ranges import is_aside, role_of
from tools.page.text.signs import terms_of
from tools.page.text.times import is_timed, times_in
from tools.page.text.totals import items_on
from tools.tool import ToolError

_CONDITION = re.compile(r"(?i)(?<= )(after|before|since|until|while|during|except|excluding|without) .*")
_NO_EVENT = {"the", "a", "her", "his", "she", "he", "was", "is", "were", "being", "on", "in", "into", "to"}


class Request(NamedTuple):
    label: str
    column: str
    window: Window | None


class Series(NamedTuple):
    title: str
    whole: list[Cell]
    cells: list[Cell]  # those in the window
    untimed: list[str]  # headings that were misread, and so have no place in time
    twins: list[str]  # other labels that fit as well
    caveat: str | None


def request_in(argument: str, page: Page) -> Request:
    wanted, window = (
        (argument, None) if argument in page.labels else split_window(argument, columns_of(page.cells))
    )
    if not window and not label_spelt(page, wanted_in(wanted, page)[0]):
        wanted, window = _around_an_event(wanted, page)
    label, column = wanted_in(wanted, page)
    later = clock_sum(column) if re.search(" [-+] ", column) else None  # at 13:00 + 2 h
    return Request(label, later.text if later else column, window)


def _around_an_event(argument: str, page: Page) -> tuple[str, Window | None]:
    """ "MAP after the bolus", where a row first has that word, or the one note with it gives one time."""
    found = re.fullmatch(r"(?i)(.+) (after|before|since|until) (.+)", argument)
    if not found or not (event := _stems(found[3])):
        return argument, None
    charted = [c.column for c in page.cells if is_timed(c.column) and event <= _stems(c.text)]
    notes = [f"{c.label} {c.text}" for c in page.cells if not c.column] + [line.text for line in page.lines]
    sentences = [part for line in notes for part in re.split(r"[.;] ", line)]
    noted = {at.time for part in sentences if event <= _stems(part) for at in times_in(part)}
    times = charted[:1] or noted
    return split_window(f"{found[1]} {found[2]} {times.pop()}") if len(times) == 1 else (argument, None)


def _stems(text: str) -> set[str]:
    return {term.text[:5] for term in terms_of(text)} - _NO_EVENT


def series_named(page: Page, request: Request, argument: str) -> Series | None:
    """None for nothing, a single value, a prescription, or a row's reference range."""
    label, window = request.label, request.window
    if re.fullmatch(r"(?i)(?:the )?(?:items|goods|prices)", label) and (items := items_on(page)):
        items = [cell.model_copy(update={"column": cell.label}) for cell in items]
        return Series("Items", items, items, [], [], None)
    if not label or medicine_named(page, label)[0] or (limit_asked(label) and not label_spelt(page, label)):
        return None
    spelt = choosing.cells_for(page, label, timed=True)
    rows = choosing.rows_fitting(page, spelt or look_up(page, label), argument)
    named = spelt if spelt and spelt[0].label == label else next(iter(rows), [])
    whole = [cell for cell in named if is_timed(cell.column) or cell.column.isdigit()]
    if len(whole) < 2 and all(cell.column and not role_of(cell.column) for cell in named):
        whole = named  # a chart's series, whose columns are names
    if len(whole) < 2:
        return None
    if (condition := _CONDITION.search(label)) and condition[1].lower() not in whole[0].label.lower():
        raise ToolError(f"'{condition[0][:40]}' names no time on this page. Write like HR after 10:00.")
    cells = window.of(whole) if window else whole
    title = f"{whole[0].label} {window.said(cells)}" if window else whole[0].label
    untimed = [c.column for c in named if c not in whole and c.text and c.column and not is_aside(c.column)]
    caveat = (None if spelt else choosing.nearest(page, label, whole)) or more_unread(page)
    twins = [] if label in page.labels else twins_of(page, whole[0].label, argument)
    return Series(title, whole, cells, untimed, twins, caveat)


def row_saying(page: Page, word: str) -> str:
    """The label of the one row in which a word is charted, unless that word is a label itself."""
    if len(word) < 2 or not word[0].isalpha() or label_spelt(page, word):
        return ""
    labels = {c.label for c in page.cells if c.text.casefold() == word.casefold() and is_timed(c.column)}
    return labels.pop() if len(labels) == 1 else ""

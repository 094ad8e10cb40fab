"""review: what stands out on a page. It reports, and does not advise."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

from tools.clinical.measures import measure_named
from tools.maths.charted import earlier_results, limit_of, reading_of, readings_of
from tools.maths.comparing import within
from tools.maths.operands import Operands
from tools.maths.readings import Reading, Row, as_row, cells_of
from tools.page.box import Box
from tools.page.content import Cell, Page
from tools.page.lookup import medicines
from tools.page.lookup.limits import limit_among, target_of
from tools.page.lookup.series import Request, Window, series_named, split_window
from tools.page.lookup.telling import with_unit
from tools.page.lookup.trend import least_change
from tools.page.text.signs import sign_of
from tools.row import runs_of
from tools.tool import Context, Result, Tool, ToolError

_MOST_CHANGES = 3
_MOST_CHARACTERS = 420
_PARTS = {
    "changes": ("Changes",),
    "escalation": ("The note's condition is met", "NEWS2", "Outside limits", "Notes"),
    "limits": ("Outside limits",),
    "notes": ("Allergies", "Stopped", "Notes"),
}
_WHOLE = {"changes", "limits", "notes"}
_VITAL = ("hr", "bp", "sbp", "map", "rr", "spo2", "temp")
_NOTES = r"(?i)\b(?:notes?|plan|comments?|remarks?|instructions?|escalat\w+|handover)\b"
_SIGNATURES = r"(?i)\b(?:initials?|sign(?:ed|ature)|nurse|by)$"
_WORSE = r"(?i)wors|deteriorat|declin"
_ALLERGIES = r"(?i)\ballerg|\badrs?\b"


class Finding(NamedTuple):
    text: str
    cells: tuple[Cell, ...]
    brief: str = ""


def review(argument: str, context: Context) -> Result:
    wanted, window = split_window(f"all {argument}")
    asked = set(re.findall(r"\w+", wanted.lower())) - {"all", "the", "page", "chart", "everything", "and"}
    if asked - _PARTS.keys():
        raise ToolError(f"review takes nothing, or one of {', '.join(_PARTS)}: review[changes since 10:00].")
    titles = dict.fromkeys(title for part in _PARTS if part in (asked or _WHOLE) for title in _PARTS[part])
    rows = dict(_rows(context.read_page(), window))
    found = {title: list(_SECTIONS[title](context, rows, window)) for title in titles}
    text = _said(found) or f"{' or '.join(asked).capitalize() or 'Findings'}: none found."
    for title in ("Outside limits", *("Notes",) * (not asked)):  # a small model must copy all of it
        if context.terse and len(text) >= _MOST_CHARACTERS and title in found:
            found[title] = list({one.brief: one._replace(text=one.brief) for one in found[title]}.values())
            text = _said(found)
    findings = [one for some in found.values() for one in some]
    return Result(
        text,
        regions=[Box.around(cell.box for cell in one.cells) for one in findings],
        cells=list({(c.label, c.box): c for one in findings for c in one.cells}.values()),
        answers=[text.rstrip(".")],
    )


def _said(found: dict[str, list[Finding]]) -> str:
    lists = {title: "; ".join(one.text.rstrip(".") for one in some) for title, some in found.items()}
    return " ".join(f"{title}: {listed}." for title, listed in lists.items() if listed)


def _rows(page: Page, window: Window | None) -> Iterator[tuple[str, Row]]:
    """Each label's readings in time. A report's earlier result comes before its latest."""
    for label in page.labels:
        if series := series_named(page, Request(label, "", window), label):
            row = readings_of(series)[0]
        else:
            latest = [reading_of(cell) for cell in page.row(label) if cell.text and not cell.column]
            row = [*earlier_results(page, label), *(item for item in latest if not item.is_word)]
        if row:
            yield label, row


def _changes(context: Context, rows: dict[str, Row], window: Window | None) -> Iterator[Finding]:
    """By how many times a row's swing exceeds what counts as stable for it."""
    sizes = {}
    for label, row in rows.items():
        if len(row) > 1 and not row[0].is_word and (row[-1].minute is not None or row[0].time):
            numbers = [float(item.number) for item in row]
            sign = sign_of(label, row[0].cells[0].text)
            size = (max(numbers) - min(numbers)) / (least_change(numbers, sign) or 1)
            sizes[label] = size if sign in _VITAL else min(size / 4, 3)
    for label in sorted(sizes, key=sizes.__getitem__, reverse=True)[:_MOST_CHANGES]:
        if sizes[label] >= 1:
            yield _course(label, rows[label])
    for label, row in rows.items():
        has_changed = row[0].is_word and len({item.text for item in row}) > 1
        if has_changed and row[0].minute is not None and not re.search(_SIGNATURES, label):
            yield Finding(f"{label} {runs_of(row)}", cells_of(row))


def _course(label: str, row: Row) -> Finding:
    """From first to last, by way of a peak or a trough that lies well outside them."""
    first, last = row[0], row[-1]
    turn = max(row, key=lambda item: abs(item.number - first.number) + abs(item.number - last.number))
    if abs(turn.number - first.number) + abs(turn.number - last.number) > 2 * abs(last.number - first.number):
        way = "peaked" if turn.number > first.number else "dipped"
        return Finding(f"{label} {way} at {turn.stated()}, now {last.cells[0].text}", cells_of([turn, last]))
    way = "rose" if last.number > first.number else "fell"
    return Finding(f"{label} {way} from {first.cells[0].text} to {last.amount()}", cells_of([first, last]))


def _score(context: Context, rows: dict[str, Row], window: Window | None) -> Iterator[Finding]:
    if measure := measure_named("NEWS2"):
        with suppress(ToolError):
            scores = as_row(Operands(context).derived(measure, Request("NEWS2", "", window)).value)
            first, last = scores[0], scores[-1]
            way = "rose" if last.number > first.number else "fell" if last.number < first.number else "steady"
            if way == "steady" and (peak := max(score.number for score in scores)) > last.number + 2:
                way = f"peaked at {peak}"
            yield Finding(f"{way}, now {last.amount()}", last.cells)


def _conditions_met(context: Context, rows: dict[str, Row], window: Window | None) -> Iterator[Finding]:
    """Of a note that says when to call: a limit that was passed, or a NEWS2 that has risen."""
    notes = [note for note in _SECTIONS["Notes"](context) if re.search(r"(?i)\b(?:if|should)\b", note.text)]
    for note in notes:
        yield from (one for one in _breaches(context, rows, window) if one.cells[-1].box == note.cells[0].box)
        for score in _score(context, rows, window) if re.search(_WORSE, note.text) else ():
            if score.text.startswith("rose"):
                yield Finding("the readings are worse", note.cells)


def _breaches(context: Context, rows: dict[str, Row], window: Window | None) -> Iterator[Finding]:
    page, operands = context.read_page(), Operands(context)
    if (measure := operands.measure_for("MAP")) and target_of(page, "MAP"):
        with suppress(ToolError):
            rows = rows | {"MAP": as_row(operands.derived(measure, Request("MAP", "", window)).value)}
    for label, row in rows.items():
        printed = limit_among(page.row(label), "range", page) or (row[0].time and target_of(page, label))
        if not printed or row[0].is_word or not (limit := limit_of(printed)).limits:
            continue
        current = row if row[-1].minute is not None else row[-1:]
        with suppress(ToolError):
            if outside := [test for item in current if not (test := within(item, limit)).holds]:
                worst = max(outside, key=lambda item: _excess(item, limit))
                way, at = (
                    "high" if " is above " in worst.reason else "low",
                    f" at {worst.time}" * (len(current) > 1),
                )
                brief = f"{label} {worst.amount().split()[0]} {way}{at}"
                yield Finding(f"{label} {worst.reason}", worst.cells, brief)


def _excess(item: Reading, limit: Reading) -> float:
    return min(abs(float(item.number - end)) for end in limit.limits or () if end is not None)


def _fields(pattern: str) -> Callable[..., Iterator[Finding]]:
    def fields(context: Context, *_: object) -> Iterator[Finding]:
        for cell in context.read_page().cells:
            if cell.text and not cell.column and re.search(pattern, cell.label):
                yield Finding(with_unit(cell), (cell,), "too long to list here")

    return fields


def _stopped(context: Context, *_: object) -> Iterator[Finding]:
    page = context.read_page()
    for drug in medicines.medicines_on(page):
        if stop := medicines.stop_of(page, drug):
            yield Finding(drug, (stop,))


_SECTIONS: dict[str, Callable[..., Iterator[Finding]]] = {
    "Changes": _changes,
    "The note's condition is met": _conditions_met,
    "NEWS2": _score,
    "Outside limits": _breaches,
    "Allergies": _fields(_ALLERGIES),
    "Stopped": _stopped,
    "Notes": _fields(_NOTES),
}

TOOL = Tool(
    name="review",
    parameters=("part",),
    doc="Lists what stands out on the page: the largest changes, values outside a printed range or target, "
    "allergies and notes. review[] gives all, and review[changes], review[limits] or review[notes] one part. "
    "review[escalation] gives NEWS2 with the limits and notes.",
    run=review,
    source="crop",
    needs="image",
)

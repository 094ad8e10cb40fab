"""Lays out the "What was read" panel: tables, label-value pairs, trend lines and NEWS2."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from agent.text.numbers import numbers_in
from tools.clinical.news2_score import INPUTS, Score
from tools.clinical.news2_sheet import scores_by_time
from tools.page.content import MASKED, Cell, Page

LONGEST_CORRECTION = 200
TREND_SIZE = (80, 20)

_NUMBER = r"(-?\d{1,9}(?:[.,]\d{1,9})?)"
_PLOTTABLE = re.compile(rf"{_NUMBER}(?: ?/ ?{_NUMBER})?(?![\d:/.,]).*")  # 104, 38,6 or 128/82
_LEVELS = {"high risk": "high", "medium risk": "raised", "scores 3": "raised"}  # by the score's own words

Entry = tuple[int, Cell]  # with its index among the page's cells


class Row(NamedTuple):
    label: str
    unit: str
    entries: list[Entry | None]
    trend: list[str]  # the points of each line


@dataclass
class Table:
    columns: list[str] = field(default_factory=list)
    series: list[dict[str, Entry]] = field(default_factory=list)  # for each label, by column

    @property
    def has_trends(self) -> bool:
        return is_ordered(self.columns)

    @property
    def rows(self) -> list[Row]:
        rows = []
        for series in self.series:
            cells = [cell.as_read() for _, cell in series.values()]
            entries = [series.get(column) for column in self.columns]
            units = " / ".join(dict.fromkeys(cell.unit for cell in cells if cell.unit))
            lines = trend_of([entry[1] if entry else None for entry in entries])
            rows.append(Row(cells[0].label, units, entries, [" ".join(line.values()) for line in lines]))
        return rows


class ScoreCard(NamedTuple):
    time: str
    total: str
    remark: str
    level: str
    complete: bool


class Readings(NamedTuple):
    tables: list[Table]
    pairs: list[Entry]
    scores: list[ScoreCard]

    @property
    def doubts(self) -> dict[str, list[str]]:
        """Each reason for doubt, with the names of the cells that it applies to."""
        tabled = [entry for table in self.tables for series in table.series for entry in series.values()]
        names: dict[str, list[str]] = {}
        for _, cell in (*tabled, *self.pairs):
            if cell.doubt and cell.doubt != MASKED and cell.corrected_from is None:
                names.setdefault(cell.doubt, []).append(cell.name)
        return names

    @property
    def empty(self) -> bool:
        return not self.tables and not self.pairs


def readings_of(page: Page) -> Readings:
    entries = list(enumerate(page.cells))
    # A lab result has no column, but belongs in the row that holds its range.
    tabled = {cell.label for cell in page.cells if cell.column}
    return Readings(
        _tables([entry for entry in entries if entry[1].label in tabled]),
        [entry for entry in entries if entry[1].label not in tabled],
        [_card(time, score) for time, score in scores_by_time(page)],
    )


def _tables(entries: list[Entry]) -> list[Table]:
    """Labels that share a column share a table. A label printed twice gets two rows."""
    by_label: dict[str, list[dict[str, Entry]]] = {}
    for index, cell in entries:
        rows = by_label.setdefault(cell.label, [{}])
        if cell.column in rows[-1]:
            rows.append({})
        rows[-1][cell.column] = index, cell
    tables: list[Table] = []
    for series in (series for rows in by_label.values() for series in rows):
        table = next((table for table in tables if series.keys() & set(table.columns)), None)
        if table is None:
            tables.append(table := Table())
        table.series.append(series)
        longest = max(table.series, key=len)
        table.columns = list(dict.fromkeys([*longest, *table.columns, *series]))
    return tables


def is_ordered(columns: Iterable[str]) -> bool:
    """Times, days and dates have an order; "Result" and "Range" do not."""
    return sum(bool(re.search(r"\d", column)) for column in columns) > 1


def trend_of(cells: Sequence[Cell | None]) -> list[dict[int, str]]:
    """The points of one line, or of two for a blood pressure, by their place among the cells.

    A blank is skipped, never drawn as zero, and so is a value corrected into another unit.
    """
    texts = [cell.text if cell and not cell.unit_read else "" for cell in cells]
    matches = [(place, match) for place, text in enumerate(texts) if (match := _PLOTTABLE.fullmatch(text))]
    lines = [
        [(place, number.value) for place, match in matches for number in numbers_in(match[group] or "")[:1]]
        for group in (1, 2)
    ]
    lines = [line for line in lines if len(line) > 1]
    values = [value for line in lines for _, value in line]
    if not values:
        return []
    low, spread = min(values), max(values) - min(values)
    width, height = TREND_SIZE

    def point(place: int, value: float) -> str:
        rise = (value - low) / spread if spread else 0.5
        return f"{width * place / (len(texts) - 1):.1f},{height * (1 - rise):.1f}"

    return [{place: point(place, value) for place, value in line} for line in lines]


def _card(time: str, score: Score) -> ScoreCard:
    remark = score.summary.removeprefix(score.finding).strip(",; ")
    if not score.missing and not score.not_applicable:
        remark = "; ".join(filter(None, [f"all {len(INPUTS)} recorded", remark]))
    level = next((level for words, level in _LEVELS.items() if words in score.summary), "")
    return ScoreCard(time, score.finding, remark, level, complete=not score.missing)

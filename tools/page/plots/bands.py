"""Charts in the style of NEWS2's, where a value is written, or only marked, in the band that holds it."""

import re
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from tools.page.layout.grid import Table, written
from tools.page.layout.values import Slot, cells_of
from tools.page.ocr.tokens import Found, Rect, Run, Token, around, phrases_of, text_of
from tools.page.plots.axis import number_of
from tools.page.plots.finder import Mark
from tools.page.plots.panel import Column, Panel, panel_beside
from tools.page.plots.signs import marks_of
from tools.page.stages import Unread

_RANGE = re.compile(r"(\d+(?:[.,]\d)?)°? ?[-–—~] ?(\d+(?:[.,]\d)?)°?")
_LEVELS = (r"a|alert", r"c|(?:new )?confus\w+", r"v|voice", r"p|pain", r"u|unresp\w+")


class Band(NamedTuple):
    low: float
    high: float
    rect: Rect

    def holds(self, number: float) -> bool:
        return self.low - 1e-6 <= number <= self.high + 1e-6

    @property
    def name(self) -> str:
        if self.high == float("inf") or self.low < 0:
            return f"{self.high:g} or less" if self.low < 0 else f"{self.low:g} or more"
        return f"{self.low:g} to {self.high:g}"


def banded_signs(unread: Unread) -> Table | None:
    phrases = [phrase for row in unread.rows for phrase in phrases_of(written(row), 0.5)]
    for ladder in _ladders(phrases):
        bands, pitch = _completed(ladder, phrases)
        scale = Rect(
            min(b.rect.left for b in bands),
            bands[0].rect.top,
            max(b.rect.right for b in bands),
            bands[-1].rect.bottom,
        )
        if panel := panel_beside(unread, scale, (pitch - bands[0].rect.height) / 2):
            inside = [band._replace(rect=panel.frame.inside(band.rect)) for band in bands]
            return Table(_cells(panel, inside, scale), panel.used)
    return _consciousness(unread, phrases)


def _ladders(phrases: list[Run]) -> list[list[Band]]:
    """Ranges, one under another, of which each ends where the one above begins."""
    ladders: list[list[Band]] = []
    done: list[list[Band]] = []
    for phrase in phrases:
        if text_of(phrase)[0] in "≤<":  # the foot of a ladder: the next sign's bands are no part of it
            done += [ladder for ladder in ladders if ladder[-1].rect.lines_up_with(around(phrase))]
            ladders = [ladder for ladder in ladders if ladder not in done]
        elif match := _RANGE.fullmatch(text_of(phrase)):
            low, high = (float(number.replace(",", ".")) for number in match.groups())
            band = Band(low, high, around(phrase))
            if ladder := next((ladder for ladder in ladders if _follows(ladder[-1], band)), None):
                ladder.append(band)
            elif low < high:
                ladders.append([band])
    return [ladder for ladder in done + ladders if len(ladder) > 1]


def _follows(above: Band, band: Band) -> bool:
    """It allows for one band between them that was not read."""
    rows = (band.rect.y - above.rect.y) / band.rect.height
    gap, width = above.low - band.high, max(above.high - above.low, band.high - band.low)
    is_next = 0 <= gap <= 1 or (rows > 1.6 and 0 < gap < 1.3 * width + 2 and 2 * band.high > above.low)
    return band.low < band.high and above.rect.lines_up_with(band.rect) and 0.5 < rows < 4.5 and is_next


def _completed(ladder: list[Band], phrases: list[Run]) -> tuple[list[Band], float]:
    """The open bands at each end follow from their neighbours: recognition often takes ≥ for a 2."""
    pitch = min(below.rect.y - above.rect.y for above, below in pairwise(ladder))
    grain = 1 if all(band.low.is_integer() and band.high.is_integer() for band in ladder) else 0.1

    def shifted(band: Band, rows: int) -> Rect:
        return band.rect._replace(top=band.rect.top + rows * pitch, bottom=band.rect.bottom + rows * pitch)

    def is_printed(place: Rect) -> bool:
        return any(place.lines_up_with(at := around(p)) and abs(at.y - place.y) < pitch / 3 for p in phrases)

    first, last = ladder[0], ladder[-1]
    ends = [
        Band(first.high + grain, float("inf"), shifted(first, -1)),
        Band(-1, last.low - grain, shifted(last, 1)),
    ]
    missed = [
        Band(below.high + grain, above.low - grain, shifted(above, 1))
        for above, below in pairwise(ladder)
        if above.low - below.high > 1.5 * grain
    ]
    bands = ladder + missed + [end for end in ends if is_printed(end.rect)]
    return sorted(bands, key=lambda band: band.rect.y), pitch


def _cells(panel: Panel, bands: list[Band], scale: Rect) -> list[Found]:
    title, marks = panel.titles[0], [mark for mark in marks_of(panel) if mark.strength > 0.5]
    cells = []
    for column in panel.columns:
        ink = _under(panel, column)
        numbers = [word for word in written(ink) if _is_a_value(word, bands)]
        own = [mark for mark in marks if abs(mark.x - column.x) < panel.pitch / 2]
        place = panel.area._replace(left=column.x - panel.pitch / 2, right=column.x + panel.pitch / 2)
        cell = Found(
            title.label, column.name, "", title.unit, place, not ink, "There is ink that could not be read."
        )
        if numbers:
            parts = [_written(cell, [number], bands) for number in numbers]
        else:
            parts = [_marked(cell._replace(axis=scale), mark, bands) for mark in own]
        cell = _joined(sorted(parts, key=lambda part: part.rect.y), title.sign) if parts else cell
        cells.append(cell._replace(rect=panel.frame.on_page(cell.rect)))
    return cells


def _under(panel: Panel, column: Column) -> Run:
    return [word for word in panel.words if abs(word.rect.x - column.x) < panel.pitch / 2]


def _band_at(y: float, bands: list[Band]) -> Band:
    return min(bands, key=lambda band: abs(band.rect.y - y))


def _is_a_value(word: Token, bands: list[Band]) -> bool:
    """A lone digit out of its band is a ring or a scrap of a rule."""
    if len(word.text) == 1:
        return word.text in "23456789" and _band_at(word.rect.y, bands).holds(int(word.text))
    return bool(re.search("[1-9]", word.text))


def _written(blank: Found, words: Run, bands: list[Band]) -> Found:
    [cell] = cells_of(blank.label, [Slot(blank.column, words, blank.rect)], blank.unit)
    band, number = _band_at(cell.rect.y, bands), number_of(cell.text.partition("/")[0])
    if number and 300 < number < 450 and band.holds(number / 10):  # a lost decimal point
        return cell._replace(text=f"{number / 10:.1f}", legible=True)
    if number is None or not band.holds(number):
        return cell._replace(legible=False, why_not=f"It stands in the band {band.name}.")
    return cell


def _marked(blank: Found, mark: Mark, bands: list[Band]) -> Found:
    band = _band_at(mark.y, bands)
    middle = median(end for end in (band.low, band.high) if 0 <= end < float("inf"))
    has_decimals = any(one.low % 1 for one in bands)
    text = f"{middle:.{int(has_decimals)}f}"
    rect = Rect(mark.x - 9, mark.y - 9, mark.x + 9, mark.y + 9)
    return blank._replace(
        text=text, rect=rect, legible=False, why_not=f"The mark gives only its band, {band.name}."
    )


def _joined(parts: list[Found], sign: str) -> Found:
    """A pressure has its systolic above its diastolic. Any other sign has one value at a time."""
    first = parts[0]
    if len(parts) == 1:
        return first
    if sign != "bp" or len(parts) > 2:
        return first._replace(legible=False, why_not="Several values stand at this time.")
    doubted = next((part for part in parts if not part.legible), first)
    rect = first.rect._replace(bottom=parts[1].rect.bottom)
    return doubted._replace(text=f"{first.text}/{parts[1].text}", rect=rect)


def _consciousness(unread: Unread, phrases: list[Run]) -> Table | None:
    """A row for each of A, C, V, P and U: any ink in one records that level."""
    for first in (phrase for phrase in phrases if text_of(phrase).lower() == "alert"):
        top = around(first)
        under = [
            p for p in phrases if around(p).lines_up_with(top) and 0 <= around(p).y - top.y < 8 * top.height
        ]
        levels = {
            letter: around(phrase)
            for letter, name in zip("ACVPU", _LEVELS, strict=True)
            for phrase in under[:5]
            if re.fullmatch(name, text_of(phrase), re.IGNORECASE)
        }
        scale = around(word for phrase in under if around(phrase) in levels.values() for word in phrase)
        if len(levels) >= 4 and (panel := panel_beside(unread, scale, 4)):
            return Table([_level(panel, column, levels) for column in panel.columns], panel.used)
    return None


def _level(panel: Panel, column: Column, levels: dict[str, Rect]) -> Found:
    ink = [panel.frame.on_page(word.rect) for word in _under(panel, column)]
    letters = [min(levels, key=lambda letter: abs(levels[letter].y - at.y)) for at in ink]
    empty = panel.area._replace(left=column.x - panel.pitch / 2, right=column.x + panel.pitch / 2)
    rect = ink[0] if ink else panel.frame.on_page(empty)
    cell = Found(panel.titles[0].label, column.name, "".join(letters[:1]), "", rect)
    return cell._replace(legible=len(set(letters)) < 2, why_not="Several levels are marked.")

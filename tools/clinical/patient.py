"""Age, sex and pregnancy, where a page records them. None is ever inferred."""

import re
from contextlib import suppress
from datetime import date
from decimal import Decimal

from dateutil import parser as dates

from tools.page.content import Cell, Page
from tools.page.text.times import DATE

_AGE = re.compile(
    r"(?<![\d.])(\d{1,3}(?:\.\d+)?) ?(?:(mo|m(?=ths?\b)|w|d)(?:nths?|ths?|s|eeks?|ks?|ays?)?\b)?"
)
_A_YEAR = {None: 1, "mo": 12, "m": 12, "w": 52, "d": 365}
_GESTATION = r"\b\d\d?(?: ?\+ ?\d)? ?(?:/ ?40|w(?:ee)?ks?\b|w\b)|trimester"


def years_in(text: str) -> Decimal | None:
    found = _AGE.search(text.lower())
    return Decimal(found[1]) / _A_YEAR[found[2]] if found else None


def says_pregnant(text: str) -> bool:
    if re.match(r"(?i)\W*(?:no?t?|neg\w*|false|0|denie[sd])\b", text):
        return False
    return bool(re.search(rf"(?i)^\W*(?:yes|y|true|1$|pos\w*|pregnant)\b|{_GESTATION}", text))


def age_on(page: Page, today: date) -> tuple[Decimal, Cell] | None:
    """In years: as printed, or else from the date of birth."""
    for cell in _fields(page, r"age\b.*|.*[/,] ?age"):
        if (years := years_in(f"{cell.text} {cell.unit}")) is not None:
            return years, cell
    for cell in _fields(page, r"d\.?o\.?b\.?|date of birth|birth ?date|born"):
        if (written := DATE.search(cell.text)) and re.search(r"\d{4}", written[0]):
            with suppress(ValueError, OverflowError):
                born = dates.parse(written[0], dayfirst=not written[0][:4].isdigit())
                return Decimal(
                    today.year - born.year - ((today.month, today.day) < (born.month, born.day))
                ), cell
    return None


def female_on(page: Page) -> tuple[bool, Cell] | None:
    for cell in _fields(page, r".*\b(?:sex|gender|age)\b.*"):
        if said := re.search(r"(?i)(?<![a-z])(?:(f|female|woman)|m|male|man)\b", f"{cell.text} {cell.unit}"):
            return bool(said[1]), cell
    return None


def _fields(page: Page, label: str) -> list[Cell]:
    return [cell for cell in page.cells if not cell.column and re.fullmatch(label, cell.label, re.IGNORECASE)]

"""Age and pregnancy, where a page records them. Neither is ever inferred."""

import re
from datetime import date
from decimal import Decimal

from dateutil.relativedelta import relativedelta

from tools.maths.charted import texts_on
from tools.maths.clock import days_meant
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
    """In years: as printed, or else from the date of birth, on the page's own date if it has one."""
    for cell in _fields(page, r"age\b.*|.*[/,] ?age"):
        if (years := years_in(f"{cell.text} {cell.unit}")) is not None:
            return years, cell
    dated = next((day for day, _ in _dates(page, r"(?:chart |visit |report |sample )?date|collected")), today)
    for born, cell in _dates(page, r"d\.?o\.?b\.?|date of birth|birth ?date|born"):
        return Decimal(relativedelta(dated if dated > born else today, born).years), cell
    return None


def _dates(page: Page, label: str) -> list[tuple[date, Cell]]:
    written = [(DATE.search(cell.text), cell) for cell in _fields(page, label)]
    in_full = [(found[0], cell) for found, cell in written if found and re.search(r"\d{4}", found[0])]
    return [(day, cell) for text, cell in in_full for day in days_meant(text, texts_on(page))]


def _fields(page: Page, label: str) -> list[Cell]:
    return [cell for cell in page.cells if not cell.column and re.fullmatch(label, cell.label, re.IGNORECASE)]

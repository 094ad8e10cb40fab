"""Reads numbers as charts print them, and writes them without float noise."""

import re
from decimal import ROUND_HALF_UP, Context, Decimal

GROUPED = r"(?:[1-9]\d{0,2}(?:,\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})(?!\d)"  # 12,400 and 2,50,000
NUMBER = rf"(?:{GROUPED}(?:\.\d+)?|\d+(?:[.,]\d+)?|\.\d+)"

_WIDE = Context(prec=700, rounding=ROUND_HALF_UP)


def read_number(text: str) -> Decimal:
    """A match of NUMBER. A comma that does not group thousands is a decimal comma."""
    grouped = re.fullmatch(rf"{GROUPED}(?:\.\d+)?", text)
    return Decimal(text.replace(",", "" if grouped else "."))


def rounded(number: Decimal, places: int) -> Decimal:
    """Halves round away from zero, as they do on paper."""
    return number.quantize(Decimal(1).scaleb(-places), context=_WIDE)


def written(number: Decimal, digits: int = 6, places: int = 2) -> str:
    """To that many significant digits, but at least that many decimal places; no trailing zeros."""
    if not number:
        return "0"
    if not -7 < number.adjusted() < 40:
        mantissa, exponent = f"{number:.{digits - 1}e}".split("e")
        return f"{mantissa.rstrip('0').rstrip('.')}e{int(exponent)}"
    text = f"{rounded(number, max(places, digits - 1 - number.adjusted())):f}"
    return text.rstrip("0").rstrip(".") if "." in text else text

"""Reads numbers as charts print them, and writes them without float noise."""

import re
from decimal import ROUND_HALF_UP, Context, Decimal

GROUPED = r"(?:[1-9]\d{0,2}(?:,\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})(?!\d)"  # 12,400 and 2,50,000
NUMBER = rf"(?:{GROUPED}(?:\.\d+)?|\d+(?:[.,]\d+)?|\.\d+)"

_WIDE = Context(prec=700, rounding=ROUND_HALF_UP)


def spellings(number: str) -> list[str]:
    """One written number as `float` takes it, the likelier reading first: "1,234" is 1234 or 1.234."""
    found = []
    if re.fullmatch(r"-?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?", number):
        found.append(number)
    if re.fullmatch(r"-?[1-9]\d{0,2}((,\d\d)*(,\d{3})+|( \d{3})+)(\.\d+)?", number):
        found.append(re.sub("[, ]", "", number))
    if re.fullmatch(r"-?(\d+|\d{1,3}([. ]\d{3})+),\d+|-?\d{1,3}(\.\d{3}){2,}", number):
        found.append(re.sub("[. ]", "", number).replace(",", "."))
    return found


def read_number(text: str) -> Decimal:
    """A match of NUMBER. A comma that does not group thousands is a decimal comma."""
    return Decimal(next(iter(spellings(text)), text))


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

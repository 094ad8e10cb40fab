"""Which of the several totals on a bill is the amount to pay."""

import re
from itertools import takewhile

from tools.page.content import Cell, Page

_TOTAL = re.compile(
    r"(?i)t[o0]ta[l1i]|\bt?tl\b|payable|(?:amount|amt|balance) due|to pay|nett? (?:amount|amt)"
)
_INCLUDING = re.compile(r"(?i)\b(?:incl?|inclusive|including|with|after)\b.*")
_FINAL = re.compile(r"(?i)grand|round|nett?\b|payable|\bdue|final|to pay")
_PARTIAL = re.compile(
    r"(?i)sub|qty|quantity|item|excl|before|disc|saving|point|tender|change|cash|suppl|adj(?!.*total)|\btax|gst|vat"
)
_PAYMENT = re.compile(r"(?i)cash\b|tender|change|visa|master|card\b|summary")


def asks_for_total(name: str) -> bool:
    return bool(_TOTAL.search(name)) and not _PARTIAL.search(_INCLUDING.sub("", name))


def totals_on(page: Page) -> list[Cell]:
    """The amounts called a total, the likeliest first.

    A bill runs from parts to the whole and then to payment and tax, so the last total before the payment
    wins, unless another is called final.
    """
    merits: list[tuple[tuple[bool, bool, bool, int], Cell]] = []
    paid = False
    for index, cell in enumerate(page.cells):
        if cell.column or not re.fullmatch(r"\d[\d,]*\.\d\d", cell.text):
            continue
        if _TOTAL.search(cell.label):
            whole = asks_for_total(cell.label) and bool(cell.text.strip("0.,"))
            merits.append(((whole, not paid, bool(_FINAL.search(cell.label)), index), cell))
        elif any(merit[0] for merit, _ in merits) and _PAYMENT.search(cell.label):
            paid = True
    return [cell for _, cell in sorted(merits, key=lambda pair: pair[0], reverse=True)]


def items_on(page: Page) -> list[Cell]:
    """A bill's goods: the prices that stand before its first total."""
    prices = [cell for cell in page.cells if re.fullmatch(r"\d[\d,]*\.\d\d", cell.text)]
    goods = takewhile(lambda cell: not _TOTAL.search(cell.label), prices)
    amounts: dict[str, Cell] = {}
    for cell in goods:  # a line's own amount has no column; one that has is the price of each
        if cell.label not in amounts or amounts[cell.label].column:
            amounts[cell.label] = cell
    return list(amounts.values()) if len(prices) > 1 else []

"""Which of the several totals on a bill is the amount to pay."""

import re
from itertools import takewhile

from tools.page.content import Cell, Page
from tools.page.text.signs import sign_of

_TOTAL = re.compile(
    r"(?i)t[o0]ta[l1i]|\bt?tl\b|\btotl|payable|(?:amount|amt|balance) due|to pay|(?:nett?|gross) am(?:oun)?t"
)
_INCLUDING = re.compile(r"(?i)\b(?:incl?|inclu[a-z]+|with|after)\b.*")
_FINAL = re.compile(r"(?i)grand|round|nett?\b|payable|\bdue|final|to pay")
_PARTIAL = re.compile(
    r"(?i)sub|qty|quantity|item|excl|before|disc|saving|point|tender|change|cash|suppl|adj(?!.*total)|\btax"
    r"|gst|vat|^gross"
)
_PAYMENT = re.compile(r"(?i)cash\b|tender|change|visa|master|paid|card\b|summary")
_AMOUNT = re.compile(r"\d[\d,]*\.\d\d")


def asks_for_total(name: str) -> bool:
    return bool(_TOTAL.search(name)) and not _PARTIAL.search(_INCLUDING.sub("", name))


def totals_on(page: Page) -> list[Cell]:
    """The amounts that may be the one to pay, the likeliest first.

    A bill runs from parts to the whole and then to payment and tax, so the last total before the payment
    wins, unless another is called final. Others count until the payment, less any change, bears it out.
    """
    cells = [cell for cell in page.cells if not cell.column and _AMOUNT.fullmatch(cell.text)]
    totals = [c for c in cells if asks_for_total(c.label) and _cents(c) and not sign_of(c.label)]
    if not totals:
        return [cell for cell in cells if cell.label.lower() == "balance"]
    paid = [c for c in cells[cells.index(totals[0]) :] if c not in totals and _PAYMENT.search(c.label)]
    due = [cell for cell in totals[::-1] if not paid or cells.index(cell) < cells.index(paid[0])]
    best, *others = sorted(due, key=lambda cell: not _FINAL.search(cell.label))
    after = page.cells[page.cells.index(best) + 1 :]
    if _cents(best) % 5 and any(re.match(r"(?i)round.*[1-9]$", f"{c.label} {c.text}") for c in after[:1]):
        rounded = [cell for cell in after[1:2] if cell in cells and abs(_cents(cell) - _cents(best)) < 100]
        return rounded or [best.model_copy(update={"doubt": "A rounding follows it."})]
    change = sum(_cents(cell) for cell in paid if "change" in cell.label.lower())
    is_borne_out = _cents(best) + change in map(_cents, paid)
    return [best, *(c for c in others if not is_borne_out and abs(_cents(c) - _cents(best)) > 5)]


def _cents(cell: Cell) -> int:
    return int(re.sub(r"\D", "", cell.text))


def items_on(page: Page) -> list[Cell]:
    """A bill's goods: the prices that stand before its first total."""
    prices = [cell for cell in page.cells if _AMOUNT.fullmatch(cell.text)]
    goods = takewhile(lambda cell: not _TOTAL.search(cell.label), prices)
    amounts: dict[str, Cell] = {}
    for cell in goods:  # a line's own amount has no column; one that has is the price of each
        if cell.label not in amounts or amounts[cell.label].column:
            amounts[cell.label] = cell
    return list(amounts.values()) if len(prices) > 1 else []

"""A flag for an amount by weight that was worked out without the page's weight."""

import re
from collections.abc import Iterator

from agent.run import Evidence, Flag
from agent.text.numbers import numbers_in
from tools.page.content import Page
from tools.page.lookup.find import cells_named

_PER_KILO = re.compile(r"(?i)\d ?(?:[mµu]?c?g|ml|units?|mmol|kcal) ?(?:/ ?|per )(?:kg|kilo)")
_OWN_WEIGHT = re.compile(r"(?i)\d ?(?:kg|kilo|lb|pound)")


def without_weight(question: str, evidence: list[Evidence], page: Page | None) -> Iterator[Flag]:
    if page is None or not _PER_KILO.search(question) or _OWN_WEIGHT.search(question):
        return
    sums = [item for item in evidence if item.source == "calculated"]
    weights = {number.value for cell in cells_named(page, "weight") for number in numbers_in(cell.text)}
    if sums and not any(link.value in weights for item in evidence for link in item.chain()):
        message = f"The question goes by weight, but {sums[0].text} rests on no weight from the page."
        yield Flag(kind="other_cell", message=message, step=sums[0].step)

"""A drug chart's rows as records: dose, route, frequency, and whether the drug is stopped."""

import re
from decimal import Decimal

from rapidfuzz.distance import OSA

from tools.page.content import Cell, Page
from tools.page.text.drugs import drug_in
from tools.page.text.signs import terms_of
from tools.page.text.times import columns_at, is_timed

EVERY_DRUG = re.compile(
    r"(?i)(?:(?:the|all|current|regular|list of) )*(?:drug|med|medicine|medication|prescription)s?(?: list)?"
)
_HEADINGS = {
    "dose": r"dos(?:e|age)",
    "route": r"route|via",
    "frequency": r"freq\w*|how often|schedule|timing|interval",
    "start": r"start\w*|commenced|from|date|since",
    "notes": r"notes?|status|comments?|remarks?|stop\w*|end\w*",
}
_STOPPED = re.compile(
    r"(?i)\b(?:stop(?:ped)?\b(?! (?:if|when|after|on))|ceased|discontinued|d/c"
    r"|(?:with)?held|on hold|suspended|cancell?ed)"
)
_TIMES_A_DAY = {
    r"qds|qid|(?:4|four) ?(?:x|times)": 4,
    r"tds|tid|(?:3|three) ?(?:x|times)|thrice": 3,
    r"bd|bid|twice|(?:2|two) ?(?:x|times)": 2,
    r"od|qd|om|on|qhs|hs|qam|qpm|mane|nocte|nightly|daily|once|at night|at bedtime": 1,
}


def medicines_on(page: Page) -> list[str]:
    doses = (c for c in page.cells if c.column.lower() in ("dose", "dosage"))
    return list(dict.fromkeys(cell.label for cell in doses))


def medicine_named(page: Page, request: str) -> tuple[list[str], str]:
    """The prescriptions that a request names, and the rest of its words."""
    terms = terms_of(request)
    fits = {
        label: [
            t for t in terms if any(_is_same(t.text, own.text, "-" in request) for own in terms_of(label))
        ]
        for label in medicines_on(page)
    }
    fits = {label: found for label, found in fits.items() if any(len(term.text) > 2 for term in found)}
    if not fits:
        return [], request
    best = max(fits.values(), key=len)
    rest = " ".join(
        term.text for term in terms if term not in best and term.text not in ("at", "of", "the", "s")
    )
    return [label for label in fits if fits[label] == best], rest


def cells_about(page: Page, label: str, aspect: str, request: str) -> list[Cell]:
    """Under the heading that `aspect` means, or the time that the request names."""
    row = page.row(label)
    heading = next((h for h in _HEADINGS.values() if re.match(h, aspect, re.I)), None)
    named = columns_at([cell.column for cell in row], aspect)
    named = named or columns_at([c.column for c in row if is_timed(c.column)], request.rpartition(" at ")[2])
    return [
        cell for cell in row if (re.match(heading, cell.column, re.I) if heading else cell.column in named)
    ]


def stop_of(page: Page, label: str) -> Cell | None:
    def stops(cell: Cell) -> bool:
        return bool(
            _STOPPED.search(cell.text) or (_STOPPED.match(cell.column) and re.search(r"\d", cell.text))
        )

    return max(filter(stops, page.row(label)), key=lambda cell: len(cell.text), default=None)


def record_of(page: Page, label: str) -> list[Cell]:
    return [
        c for name in ("dose", "route", "frequency") for c in cells_about(page, label, name, "") if c.text
    ]


def times_a_day(text: str) -> Decimal | None:
    text = text.lower().replace(".", "")
    if re.search(r"week|month|alternate|other day|stat|once only", text):
        return None
    if every := re.search(r"\b(?:q|every) ?([1-9]\d?) ?h|\b([1-9]\d?)[- ]?(?:hourly|hrly)", text):
        return Decimal(24) / int(every[1] or every[2])
    return next((Decimal(n) for said, n in _TIMES_A_DAY.items() if re.match(rf"(?:{said})\b", text)), None)


def _is_same(asked: str, printed: str, is_clipped: bool) -> bool:
    """A name may be cut short (more so in pip-taz), misspelt by a letter, or the drug's other name."""
    is_close = (
        len(asked) > 3 - is_clipped
        and printed.startswith(asked)
        or len(asked) > 6
        and OSA.distance(asked, printed) < 2
    )
    return asked == printed or is_close or drug_in(asked) == (drug_in(printed) or "")

"""Invents the pages that the small model is taught on: as cells at once, and as a picture on request."""

import re
from random import Random

from teach.pages import everyday, records, timed
from teach.pages.mockup import Specimen, Topic
from teach.pages.words import DRUGS, FIELDS, SIGNS, TESTS, spell
from tools.page.content import Page

__all__ = ["KINDS", "Specimen", "Topic", "absent_name", "any_drug", "invent", "overleaf"]

_INVENTORS = {
    "flowsheet": timed.flowsheet,
    "ward": timed.ward,
    "fluid": timed.fluid,
    "gas": timed.gas,
    "lab": records.lab,
    "drugs": records.drugs,
    "form": records.form,
    "receipt": everyday.receipt,
    "chart": everyday.chart,
    "monitor": timed.monitor,
}
KINDS = tuple(_INVENTORS)


def invent(kind: str, rng: Random) -> Specimen:
    if kind not in KINDS:
        raise ValueError(f"There is no kind of page called {kind!r}. The kinds are {', '.join(KINDS)}.")
    return _INVENTORS[kind](rng).finished(kind)


def overleaf(specimen: Specimen, rng: Random) -> list[Page]:
    """A timed page as two, the earlier times first. Both have its fields, targets and notes."""
    page = specimen.page
    times = list(dict.fromkeys(c.column for c in page.cells if re.fullmatch(r"\d\d:\d\d", c.column)))
    if len(times) < 4:
        raise ValueError(f"This {specimen.kind} page has too few times to be cut in two.")
    cut = rng.randint(2, len(times) - 2)
    return [
        Page(lines=page.lines, cells=[cell for cell in page.cells if cell.column not in elsewhere])
        for elsewhere in (times[cut:], times[:cut])
    ]


def any_drug(rng: Random) -> str:
    name = rng.choice(rng.choice(DRUGS["charted"])[0].split("|"))
    return name.lower() if rng.random() < 0.8 else name


def absent_name(specimen: Specimen, rng: Random) -> str:
    """A sign, test, drug or field that might have been on such a page, and is not under any of its names."""
    signs = [f"{sign['labels']}|{sign['names']}" for sign in SIGNS["rows"].values() if sign.get("missed")]
    fields = [FIELDS["fields"][key][1] for key in FIELDS["missed"]]
    tests = [test[0] for panel in TESTS["panels"].values() for test in panel]
    likely = {
        "lab": tests,
        "drugs": [drug[0] for drug in DRUGS["charted"]],
        "form": fields,
        "receipt": FIELDS["missed_on_receipts"],
        "chart": FIELDS["missed_on_charts"],
    }.get(specimen.kind, signs + rng.choice((tests[:30], fields, [])))
    printed = [*specimen.page.labels, *(name for topic in specimen.topics for name in topic.names)]
    printed += [line.text for line in specimen.page.lines] + [cell.column for cell in specimen.page.cells]
    here = {word for text in set(printed) for word in re.findall(r"\w+", text.lower())}
    lacking = (
        names
        for names in rng.sample(likely, len(likely))
        if not any(here.issuperset(re.findall(r"\w+", name)) for name in names.lower().split("|"))
    )
    return spell(next(lacking), rng)

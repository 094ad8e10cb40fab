"""Deals one round of 120 questions onto pages. About six share a page, as encoding it is the cost."""

from random import Random
from typing import NamedTuple

from evals.exam.kinds import CHART_KINDS

_ICU_ROWS = {
    "sum": "urine",
    "urine-rate": "urine",
    "balance": "fluids",
    "infusion": "infusion",
    "pf-ratio": "gas",
    "driving-pressure": "ventilator",
    "map/charted": "map",
}
_WARD_ONLY = ("news2", "escalate", "absent/gap", "map/estimated", "new-map-at-peak")
_ICU_CHARTS, _WARD_CHARTS = 6, 12
_OTHER_PAGES = (  # the sums among them have nothing to do with the page
    ("lab", ("lab/one", "lab/another", "percent/of")),
    ("receipt", ("receipt/total", "receipt/date", "receipt/item", "days")),
    ("note", ("note/doctor", "note/diagnosis", "units/miles")),
    ("none", ("arithmetic/remainder", "percent/share", "days", "units/inches")),
)


class Slot(NamedTuple):
    key: str  # "kind" or "kind/variant"
    turn: int

    @property
    def kind(self) -> str:
        return self.key.partition("/")[0]

    @property
    def icu_rows(self) -> str:
        return _ICU_ROWS.get(self.key) or _ICU_ROWS.get(self.kind, "")

    @property
    def pages(self) -> tuple[str, ...]:
        if self.icu_rows:
            return ("icu",)
        return ("ward",) if self.key in _WARD_ONLY or self.kind in _WARD_ONLY else ("icu", "ward")


class Sitting(NamedTuple):
    page: str
    slots: list[Slot]


def deal(rng: Random) -> list[Sitting]:
    slots = [Slot("arithmetic/product", rng.randrange(60))]
    for kind, (_, variants) in CHART_KINDS.items():
        first = rng.randrange(60)
        slots += [Slot(f"{kind}/{name}".rstrip("/"), first + turn) for turn, name in enumerate(variants)]
    rng.shuffle(slots)
    charts = [Sitting(page, []) for page in ["icu"] * _ICU_CHARTS + ["ward"] * _WARD_CHARTS]
    for slot in sorted(slots, key=lambda slot: len(slot.pages)):
        # One of a kind to a chart: it cannot both need escalation and not.
        free = [chart for chart in charts if all(other.kind != slot.kind for other in chart.slots)]
        min((chart.slots for chart in free if chart.page in slot.pages), key=len).append(slot)
    for chart in charts:
        rng.shuffle(chart.slots)
    turns = iter(range(rng.randrange(60), 100))
    others = [Sitting(page, [Slot(key, next(turns)) for key in keys]) for page, keys in _OTHER_PAGES]
    sittings = charts + others
    rng.shuffle(sittings)  # so that the first few questions are a fair sample
    return sittings

"""Pages that are not charts. Each comes with what can be asked of it, by variant."""

from random import Random
from typing import NamedTuple

from evals.cases import Expected
from evals.exam.asking import number, text
from evals.exam.chart import DOCTORS, fact
from evals.exam.draw import Page
from evals.sheets.sheet import Entry, Row, entry_of

_TESTS = (  # name, unit, reference range, decimals
    ("Sodium", "mmol/L", 135, 145, 0),
    ("Potassium", "mmol/L", 3.5, 5.3, 1),
    ("Urea", "mmol/L", 2.5, 7.8, 1),
    ("Creatinine", "umol/L", 60, 110, 0),
    ("Albumin", "g/L", 35, 50, 0),
    ("Haemoglobin", "g/L", 120, 160, 0),
    ("Bicarbonate", "mmol/L", 22, 29, 0),
)
_GOODS = ("Oat milk", "Rye bread", "Cheddar", "Olive oil", "Green tea", "Tomatoes", "Shampoo", "Honey")


class Askable(NamedTuple):
    expected: Expected
    entry: Entry
    name: str = ""


def _date(rng: Random) -> Row:
    # A day past the 12th cannot be taken for a month.
    return fact("Date", f"{rng.randint(13, 28)}/{rng.randint(1, 12):02}/{rng.randint(2022, 2025)}")


def lab(rng: Random) -> tuple[Page, dict[str, Askable]]:
    grid: list[list[str | Entry]] = [["Test", "Result", "Units", "Reference"]]
    askable = []
    for name, unit, low, high, decimals in _TESTS:
        value = round(rng.uniform(low - (high - low) * 0.3, high + (high - low) * 0.5), decimals)
        grid.append([name, entry := Entry(f"{value:.{decimals}f}"), unit, f"{low} - {high}"])
        askable.append(Askable(number(value, working=[low, high]), entry, name.lower()))
    facts = [fact("Patient", "Dana Dummy"), _date(rng), fact("Specimen", "Venous blood")]
    page = Page("Pathology results", facts, grid, "Authorised by the duty biochemist.")
    return page, dict(zip(("one", "another"), rng.sample(askable, 2), strict=True))


def receipt(rng: Random) -> tuple[Page, dict[str, Askable]]:
    prices = dict(zip(rng.sample(_GOODS, 5), rng.sample(range(95, 900), 5), strict=True))
    due = sum(prices.values())
    cash = (due // 1000 + 1) * 1000
    amounts = prices | {"TOTAL": due, "Cash": cash, "Change": cash - due}
    lines = {name: entry_of(pence / 100, 2) for name, pence in amounts.items()}
    grid: list[list[str | Entry]] = [["Item", "Price"]]
    grid += [[name, entry] for name, entry in lines.items()]
    date, item = _date(rng), rng.choice(list(prices))
    facts = [date, fact("Receipt no", str(rng.randint(10_000, 99_999)))]
    return Page("LARKFIELD FOOD STORE", facts, grid, "Please call again", 1, till_roll=True), {
        "total": Askable(number(due / 100), lines["TOTAL"]),
        "date": Askable(text(date.entries[0].text), date.entries[0]),
        "item": Askable(number(prices[item] / 100), lines[item], item.lower()),
    }


def note(rng: Random) -> tuple[Page, dict[str, Askable]]:
    doctor, diagnosis = rng.choice(DOCTORS), rng.choice(("Cellulitis", "Pyelonephritis", "Gout", "Migraine"))
    seen, found = fact("Seen by", f"Dr {doctor}"), fact("Diagnosis", diagnosis)
    facts = [fact("Patient", "Toni Mockley"), _date(rng), seen, fact("Brought in by", "Neighbour"), found]
    facts.append(fact("Follow-up", f"Family doctor in {rng.randint(2, 6)} weeks"))
    return Page("Same-day clinic note", facts, [], "Leaflet given. Typed, not signed.", 1), {
        "doctor": Askable(text(doctor), seen.entries[0]),
        "diagnosis": Askable(text(diagnosis), found.entries[0]),
    }


DOCUMENTS = {"lab": lab, "receipt": receipt, "note": note}

"""The generator's observation sheet, with the rows, fields and notes of a ward or an intensive care unit."""

from random import Random

from evals.sheets.draw import draw_sheet
from evals.sheets.plotted import draw_plotted
from evals.sheets.sheet import Entry, Row, Sheet, invent_sheet
from evals.teaching.pages.document import Drawing
from evals.teaching.pages.fields import field_rows, number_row
from evals.teaching.wording import spell, words

_GROUPS = {
    ("intake", "output"): 0.3,
    ("urine",): 0.2,
    ("pao2", "fio2"): 0.3,
    ("plateau", "peep"): 0.3,
    ("rate",): 0.35,
}
_MOST_TIMES = 12


def draw_ward_sheet(rng: Random) -> Drawing:
    sheet, note = invent_ward_sheet(rng)
    return Drawing("sheet", draw_sheet(sheet, rng), sheet.rows + sheet.facts, sheet.minutes, note)


def invent_ward_sheet(rng: Random) -> tuple[Sheet, str]:
    """With the kind of note that it bears."""
    sheet = invent_sheet(rng)
    while not _suits(sheet, rng):
        sheet = invent_sheet(rng)
    known = words("pages")
    signs = [sign for group, chance in _GROUPS.items() if rng.random() < chance for sign in group]
    signs += rng.sample(known["other_rows"], rng.choice((0, 1, 1, 2)))
    drug = rng.choice(known["infusions"])
    for sign in signs:
        if not sheet.find(sign):
            row = number_row(sign, known["rows"][sign], len(sheet.times), rng, drug=rng.choice(drug))
            sheet.rows.insert(rng.choice((len(sheet.rows), rng.randrange(len(sheet.rows) + 1))), row)
    if (pressure := sheet.find("bp")) and rng.random() < 0.25:
        sheet.rows.insert(sheet.rows.index(pressure) + 1, _charted_map(pressure, rng))
    if rng.random() < 0.15:
        sheet.rows = [row for row in sheet.rows if row.sign in ("hr", "bp", "sbp", "dbp", "temp")]
    elif not sheet.find("fio2") and rng.random() < 0.6:
        _complete_for_news2(sheet, rng)

    sheet.facts = [fact for fact in sheet.facts if rng.random() < (0.93 if "weight" in fact.sign else 0.8)]
    extra = rng.sample(known["sheet_fields"], rng.choice((0, 1, 2))) + ["allergy"] * (rng.random() < 0.5)
    sheet.facts += field_rows(extra + ["strength"] * bool(sheet.find("rate")), rng, drug=rng.choice(drug))
    note = rng.choice(("", "", "plain", "plain", "call", "worse", "limit"))
    sheet.note = spell(known["notes"][note], rng) if note else ""
    sheet.note_label = spell(known["notes"]["label"], rng, time=rng.choice(sheet.times))
    return sheet, note


def draw_plotted_sheet(rng: Random) -> Drawing:
    chart = draw_plotted(rng.choice(("points", "pressures", "pressures")), rng)
    return Drawing("sheet", *chart.finished(), chart.minutes)


def _suits(sheet: Sheet, rng: Random) -> bool:
    """A chain of thought lists a whole row, so long ones are costly. Half-hourly charts are rare."""
    half_hourly = any(minute % 60 for minute in sheet.minutes)
    plotted = any(row.plotted for row in sheet.rows)
    return len(sheet.times) <= _MOST_TIMES and not plotted and (not half_hourly or rng.random() < 0.3)


def _charted_map(pressure: Row, rng: Random) -> Row:
    """A line's own mean, which is near the estimate but not equal to it."""
    means = [
        round((entry.values[0] + 2 * entry.values[1]) / 3) + rng.randint(2, 6) if entry.values else 80
        for entry in pressure.entries
    ]
    label = rng.choice(("MAP", "MAP", "Mean BP", "Art mean"))
    return Row("map", label, "mmHg", [Entry(str(mean), (mean,)) for mean in means])


def _complete_for_news2(sheet: Sheet, rng: Random) -> None:
    count = len(sheet.times)
    on_air = rng.randint(1, count + 2)
    oxygen = [Entry("Air" if index < on_air else "2 L") for index in range(count)]
    sheet.rows.append(Row("oxygen", rng.choice(("Air or oxygen", "O2", "Oxygen")), "", oxygen))
    if not sheet.find("acvpu"):
        sheet.rows.append(Row("acvpu", rng.choice(("ACVPU", "AVPU")), "", [Entry("A") for _ in range(count)]))

"""What an exam chart says. A ward chart has every NEWS2 input; an ICU chart is hourly, with extra rows."""

from collections.abc import Collection, Sequence
from random import Random

from evals.sheets.sheet import Entry, Row, Sheet, entry_of, spell_time

_LABELS = {
    "hr": ("Heart rate", "Pulse", "HR"),
    "bp": ("BP", "Blood pressure", "NIBP"),
    "sbp": ("Systolic BP",),
    "dbp": ("Diastolic BP",),
    "rr": ("Resp rate", "RR", "Respirations"),
    "spo2": ("SpO2", "Sats", "O2 saturation"),
    "temp": ("Temp", "Temperature"),
    "glucose": ("Glucose", "Blood glucose"),
    "oxygen": ("Air or oxygen", "Oxygen"),
    "acvpu": ("ACVPU", "Consciousness"),
    "map": ("MAP",),
    "urine": ("Urine", "Urine output"),
    "intake": ("Total intake", "Fluid in"),
    "output": ("Total output", "Fluid out"),
    "pao2": ("PaO2",),
    "fio2": ("FiO2",),
    "plateau": ("Plateau pressure", "Pplat"),
    "peep": ("PEEP",),
    "infusion": ("Noradrenaline",),
}
_WELL = {"hr": (58, 104), "sbp": (108, 158), "rr": (12, 21), "spo2": (94, 100), "temp": (36.1, 38.0)}
_UNWELL = {"hr": (78, 136), "sbp": (88, 142), "rr": (15, 30), "spo2": (88, 98), "temp": (36.6, 39.6)}
_NAMES = ("Morgan Madeup", "Pat Notreal", "Chris Invented", "Dana Dummy", "Toni Mockley", "Ali Standin")
DOCTORS = ("Okafor", "Lindqvist", "Marsh", "Banerjee", "Whitlock", "Moreau")
_NOTES = (
    "Daughter visited at lunch.",
    "Hearing aids in locker.",
    "Dressing clean and dry.",
    "Seen by physio.",
)


def invent_chart(rng: Random, extras: Collection[str]) -> Sheet:
    """With no extras it is a ward chart."""
    count = rng.choice((6, 7, 8, 8, 9, 10))
    step = 60 if extras else rng.choice((60, 120, 120))
    start = rng.choice((5, 6, 7, 8, 9, 13, 19)) * 60
    minutes = [(start + step * index) % 1440 for index in range(count)]
    rows = _vitals(rng, count)
    rows += _intensive(rng, count, extras, rows) if extras else _ward(rng, count)
    title = rng.choice(("Critical care hourly chart", "ICU day sheet") if extras else ("Adult vital signs",))
    times = [spell_time(minute, "{H:02}:{M:02}") for minute in minutes]
    across = len(rows) > 9 or rng.random() < 0.55
    return Sheet(title, minutes, times, rows, _facts(rng, extras), rng.choice(_NOTES), across)


def _row(rng: Random, sign: str, unit: str, values: Sequence[float], decimals: int = 0) -> Row:
    return Row(sign, rng.choice(_LABELS[sign]), unit, [entry_of(value, decimals) for value in values])


def _vitals(rng: Random, count: int) -> list[Row]:
    limits = rng.choice((_WELL, _UNWELL))
    rows = {}
    for sign, unit in (("rr", "/min"), ("spo2", "%"), ("hr", "bpm"), ("sbp", "mmHg"), ("temp", "°C")):
        values = [rng.uniform(*limits[sign]) for _ in range(count)]
        trend = rng.choice(("rising", "falling", "", "", "", "", "", ""))
        if trend:
            values.sort(reverse=trend == "falling")
        if sign == "temp" and rng.random() < 0.2:
            values, unit = [value * 1.8 + 32 for value in values], "°F"
        rows[sign] = _row(rng, sign, unit, values, int(sign == "temp"))
        rows[sign].trend = trend
    top = rows.pop("sbp")
    bottom = _row(rng, "dbp", "mmHg", [entry.values[0] * rng.uniform(0.52, 0.66) for entry in top.entries])
    pairs = zip(top.entries, bottom.entries, strict=True)
    both = Row("bp", rng.choice(_LABELS["bp"]), "mmHg", [], top.trend)
    both.entries = [Entry(f"{a.text}/{b.text}", a.values + b.values) for a, b in pairs]
    groups = [[row] for row in rows.values()] + [[top, bottom] if rng.random() < 0.2 else [both]]
    rng.shuffle(groups)
    return [row for group in groups for row in group]


def _ward(rng: Random, count: int) -> list[Row]:
    on_air = rng.choice((count, count, rng.randrange(count)))
    oxygen = [Entry("Air", (0,)) if index < on_air else Entry("2 L/min", (2,)) for index in range(count)]
    rows = [
        Row("oxygen", rng.choice(_LABELS["oxygen"]), "", oxygen),
        Row("acvpu", rng.choice(_LABELS["acvpu"]), "", [Entry("Alert") for _ in range(count)]),
    ]
    if rng.random() < 0.4:
        glucose = _row(rng, "glucose", "mmol/L", [rng.uniform(4.2, 13) for _ in range(count)], 1)
        glucose.entries[rng.randrange(1, count - 1)] = Entry("")
        rows.append(glucose)
    return rows


def _intensive(rng: Random, count: int, extras: Collection[str], vitals: list[Row]) -> list[Row]:
    def row(sign: str, unit: str, low: int, high: int, step: int = 1) -> Row:
        return _row(rng, sign, unit, [rng.randrange(low, high + 1, step) for _ in range(count)])

    rows, urine = [], row("urine", "mL", 20, 130, 5)
    if "map" in extras:
        # A measured mean differs from the estimate, so the answer shows which was used.
        pressures = [row for row in vitals if row.sign in ("bp", "sbp", "dbp")]
        pairs = [[value for row in pressures for value in row.entries[i].values] for i in range(count)]
        rows.append(_row(rng, "map", "mmHg", [(s + 2 * d) / 3 + rng.choice((-4, 3, 5)) for s, d in pairs]))
    if "gas" in extras:
        fio2 = row("fio2", "%", 30, 70, 5)
        if rng.random() < 0.5:
            fio2 = _row(rng, "fio2", "", [entry.values[0] / 100 for entry in fio2.entries], 2)
        rows += [fio2, row("pao2", "mmHg", 62, 118)]
    if "ventilator" in extras:
        rows += [row("peep", "cmH2O", 5, 12), row("plateau", "cmH2O", 19, 31)]
    if "infusion" in extras:
        rows.append(row("infusion", "mL/h", 4, 22))
    if "urine" in extras:
        rows.append(urine)
    if "fluids" in extras:
        output = [entry.values[0] + rng.randrange(0, 35, 5) for entry in urine.entries]
        rows += [row("intake", "mL", 80, 220, 5), _row(rng, "output", "mL", output)]
    return rows


def fact(label: str, value: str | int, unit: str = "") -> Row:
    return Row(label.lower(), label, unit, [Entry(value) if isinstance(value, str) else entry_of(value)])


def _facts(rng: Random, extras: Collection[str]) -> list[Row]:
    height = rng.randint(152, 193)
    facts = [
        fact("Patient", rng.choice(_NAMES)),
        fact("Age", rng.randint(24, 89)),
        fact("Bed", rng.randint(3, 32)),
        fact("Height", height, "cm"),
        fact("Weight", round(rng.uniform(19, 36) * (height / 100) ** 2), "kg"),
        fact("Consultant", f"Dr {rng.choice(DOCTORS)}"),
        fact("Allergy", rng.choice(("Penicillin", "Codeine", "Ibuprofen", "Gentamicin"))),
    ]
    if "infusion" in extras:
        mg, ml = rng.choice(((4, 50), (8, 50), (8, 100), (16, 250)))
        facts.append(Row("strength", "Noradrenaline strength", "", [Entry(f"{mg} mg in {ml} mL", (mg, ml))]))
    return facts

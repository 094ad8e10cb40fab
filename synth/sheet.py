"""What a generated sheet says: its times, its rows of readings, and the facts in its heading."""

from dataclasses import dataclass, field
from random import Random
from typing import NamedTuple

from tools.page.box import Box

POUND = 0.45359237  # kilograms


class Sign(NamedTuple):
    labels: tuple[str, ...]
    unit: str
    low: float
    high: float
    swing: float  # the least change that makes a clear trend
    decimals: int = 0


SIGNS = {
    "hr": Sign(("HR", "Pulse", "P", "Heart rate", "Pulse rate", "Heart Rate", "PR"), "bpm", 52, 138, 20),
    "sbp": Sign(("SBP", "Systolic", "BP sys", "Systolic BP", "Sys"), "mmHg", 92, 182, 24),
    "rr": Sign(("RR", "Resps", "Resp rate", "Respirations", "Resp.", "Respiratory rate"), "/min", 10, 32, 8),
    "spo2": Sign(("SpO2", "Sats", "O2 sat", "SaO2", "Oxygen saturation", "O2 Sats"), "%", 86, 100, 6),
    "temp": Sign(("Temp", "T", "Temperature", "Temp.", "Body temp"), "°C", 35.6, 39.8, 1.3, 1),
    "glucose": Sign(("Glucose", "BGL", "CBG", "Blood sugar", "BM"), "mmol/L", 3.8, 15.5, 3.5, 1),
    "pain": Sign(("Pain", "Pain score"), "", 0, 9, 4),
    "urine": Sign(("Urine", "UO", "Urine output"), "mL", 15, 180, 55),
}
_DIASTOLIC = {
    "SBP": "DBP",
    "Systolic": "Diastolic",
    "BP sys": "BP dia",
    "Systolic BP": "Diastolic BP",
    "Sys": "Dia",
}
_PRESSURE = ("BP", "NIBP", "ABP", "Blood pressure", "B/P")
_CHANCE = {"rr": 0.85, "spo2": 0.85, "temp": 0.9, "glucose": 0.25, "pain": 0.25, "urine": 0.2}
_CLOCKS = ("{H:02}:{M:02}",) * 4 + ("{H:02}{M:02}", "{H}:{M:02}", "{h}{mm} {half}", "{H:02}h{M:02}")
_TITLES = (
    "Observation chart",
    "ICU flowsheet",
    "Vital signs record",
    "Ward observations",
    "HDU nursing record",
)
_NAMES = ("Alex Sample", "Robin Example", "Sam Placeholder", "Jo Specimen", "Kim Testcase", "Lee Fictive")
_NOTES = (
    "Family updated by phone.",
    "Review on the ward round.",
    "Cannula resited, day 2.",
    "Fluids at 80 mL/h.",
)


@dataclass
class Entry:
    """One cell. `box` is set when the sheet is drawn."""

    text: str  # as written: a value, a dash, a ditto mark or nothing
    values: tuple[float, ...] = ()  # what it means; two numbers for a pressure, none for a gap
    struck: str = ""  # a crossed-out value beside it
    box: Box = Box(0, 0, 0, 0)


@dataclass
class Row:
    sign: str
    label: str
    unit: str
    entries: list[Entry]  # one for each time; a single one for a fact in the heading
    trend: str = ""  # empty if it wanders
    plotted: bool = False  # dots on bands instead of numbers


@dataclass
class Sheet:
    title: str
    minutes: list[int]  # since midnight
    times: list[str]  # as printed
    rows: list[Row]
    facts: list[Row]
    note: str = ""
    across: bool = True  # time runs across the columns
    look: dict[str, object] = field(default_factory=dict)  # how it was drawn, for sorting failures

    def find(self, sign: str) -> Row | None:
        return next((row for row in self.rows + self.facts if row.sign == sign), None)


def spell_time(minutes: int, form: str) -> str:
    hour, minute = divmod(minutes, 60)
    half = "am" if hour < 12 else "pm"
    period = "in the morning" if hour < 12 else "in the afternoon" if hour < 18 else "in the evening"
    mm = f":{minute:02}" if minute else ""
    return form.format(
        H=hour, M=minute, h=hour % 12 or 12, mm=mm, half=half, HALF=half.upper(), ap=half[0], period=period
    )


def invent_sheet(rng: Random) -> Sheet:
    count = rng.choice((4, 4, 5, 6, 6, 7, 8, 8, 10, 12, 12, 16, 24))
    step = rng.choice([step for step in (30, 60, 60, 120, 120, 180, 240) if step * count <= 1440])
    start = rng.choice((0, 6, 6, 7, 8, 8, 9, 12, 14, 18, 20, 22)) * 60
    minutes = [(start + step * index) % 1440 for index in range(count)]
    clock, across = rng.choice(_CLOCKS), rng.random() < 0.65
    imperial = rng.random() < 0.25
    rows = _rows(rng, count, imperial)
    if across and rng.random() < 0.1:
        rng.choice([row for row in rows if row.sign in ("hr", "temp", "rr")]).plotted = True
    _roughen(rng, [row for row in rows if not row.plotted])
    facts = _facts(rng, imperial)
    if not imperial and rng.random() < 0.2:
        for entry in (entry for row in rows + facts for entry in row.entries if entry.values):
            entry.text, entry.struck = entry.text.replace(".", ","), entry.struck.replace(".", ",")
    times = [spell_time(minute, clock) for minute in minutes]
    note = rng.choice(_NOTES) if rng.random() < 0.5 else ""
    return Sheet(rng.choice(_TITLES), minutes, times, rows, facts, note, across)


def _series(rng: Random, sign: Sign, count: int) -> tuple[list[float], str]:
    trend = rng.choice(("rising", "rising", "falling", "falling", "stable", "", "", ""))
    swing = min(sign.swing * rng.uniform(1, 1.8), sign.high - sign.low)
    base = rng.uniform(sign.low, sign.high - swing)
    if trend == "stable":
        # It ends where it began and barely moves, so no other word would be fair.
        level, wobble = round(base + swing / 2, sign.decimals), 10**-sign.decimals * (sign.high > 10)
        values = [
            level + wobble * rng.choice((-1, 0, 0, 1)) * (0 < index < count - 1) for index in range(count)
        ]
    elif trend:
        shares = [
            (index + rng.uniform(-0.4, 0.4) * (0 < index < count - 1)) / (count - 1) for index in range(count)
        ]
        values = [base + swing * (share if trend == "rising" else 1 - share) for share in shares]
    else:
        values = [base + swing * rng.random() for _ in range(count)]
    return [round(value, sign.decimals) for value in values], trend


def entry_of(value: float, decimals: int = 0) -> Entry:
    return Entry(f"{value:.{decimals}f}", (round(value, decimals),))


def _rows(rng: Random, count: int, imperial: bool) -> list[Row]:
    groups: list[list[Row]] = []
    for name, sign in SIGNS.items():
        if rng.random() > _CHANCE.get(name, 1):
            continue
        values, trend = _series(rng, sign, count)
        unit = sign.unit
        if name == "temp" and imperial:
            values, unit = [value * 1.8 + 32 for value in values], "°F"
        entries = [entry_of(value, sign.decimals) for value in values]
        row = Row(name, rng.choice(sign.labels), unit, entries, trend)
        groups.append(_pressure(rng, row) if name == "sbp" else [row])
    if rng.random() < 0.3:
        texts = ["A"] + [rng.choice(("A", "A", '"')) for _ in range(count - 1)]
        groups.append([Row("acvpu", rng.choice(("AVPU", "ACVPU")), "", [Entry(text) for text in texts])])
    rng.shuffle(groups)
    if rng.random() < 0.15:  # a written total, which owes nothing to the readings above it
        groups.append([Row("total", "EWS total", "", [entry_of(rng.randint(0, 6)) for _ in range(count)])])
    return [row for group in groups for row in group]


def _pressure(rng: Random, systolic: Row) -> list[Row]:
    ratio, noise = rng.uniform(0.55, 0.66), 0 if systolic.trend else 4
    lower = [entry_of(entry.values[0] * ratio + rng.uniform(-noise, noise)) for entry in systolic.entries]
    if rng.random() < 0.25:
        return [systolic, Row("dbp", _DIASTOLIC[systolic.label], "mmHg", lower)]
    pairs = zip(systolic.entries, lower, strict=True)
    entries = [Entry(f"{top.text}/{bottom.text}", top.values + bottom.values) for top, bottom in pairs]
    return [Row("bp", rng.choice(_PRESSURE), "mmHg", entries, systolic.trend)]


def _roughen(rng: Random, rows: list[Row]) -> None:
    """Gaps, ditto marks and corrections, as a real shift leaves them."""
    gap, gaps = rng.choice(("", "", "-", "–")), rng.choice((0, 0.05, 0.1))
    dittos, corrections = rng.random() < 0.15, rng.random() < 0.25
    for row in (row for row in rows if row.sign in SIGNS or row.sign == "bp"):
        inner = range(1, len(row.entries) - 1)
        for index in [index for index in inner if rng.random() < gaps][: len(row.entries) // 4]:
            row.entries[index] = Entry(gap)
        for before, entry in zip(row.entries, row.entries[1:], strict=False):
            if dittos and entry.values and entry.values == before.values and rng.random() < 0.5:
                entry.text = '"'
    if corrections and len(rows[0].entries) <= 8:
        row = rng.choice([row for row in rows if row.sign in SIGNS])
        entry = rng.choice([entry for entry in row.entries if entry.values and entry.text != '"'])
        sign = SIGNS[row.sign]
        entry.struck = entry_of(entry.values[0] + sign.swing / 2, sign.decimals).text


def _facts(rng: Random, imperial: bool) -> list[Row]:
    def fact(sign: str, labels: tuple[str, ...], entry: Entry, unit: str = "") -> Row:
        return Row(sign, rng.choice(labels), unit, [entry])

    centimetres = rng.randint(150, 196)
    kilograms = rng.uniform(17.5, 38) * (centimetres / 100) ** 2
    if imperial:
        inches = round(centimetres / 2.54)
        written = rng.choice(("{} ft {} in", "{}'{}\"")).format(*divmod(inches, 12))
        height, height_unit = Entry(written, (inches * 2.54,)), ""
    elif rng.random() < 0.25:
        height, height_unit = Entry(f"{centimetres / 100:.2f}", (centimetres,)), "m"
    else:
        height, height_unit = entry_of(centimetres), "cm"
    weight, unit = (kilograms / POUND, "lb") if imperial else (kilograms, "kg")
    decimals = 0 if imperial else rng.choice((0, 1))
    facts = [
        fact("name", ("Name", "Patient"), Entry(rng.choice(_NAMES))),
        fact("record", ("MRN", "Hospital no."), Entry(str(rng.randint(1_000_000, 9_999_999)))),
        fact("bed", ("Bed", "Room"), Entry(str(rng.randint(1, 28)))),
        fact("age", ("Age",), Entry(str(rng.randint(19, 92)))),
        fact("height", ("Height", "Ht", "Ht.", "HEIGHT"), height, height_unit),
    ]
    if rng.random() < 0.15:
        earlier = entry_of(weight + rng.choice((-5, -3, 3, 4)), decimals)
        facts.append(fact("earlier_weight", ("Admission weight", "Adm. wt"), earlier, unit))
        return [*facts, fact("weight", ("Weight today", "Current wt"), entry_of(weight, decimals), unit)]
    return [*facts, fact("weight", ("Weight", "Wt", "Wt.", "Body weight"), entry_of(weight, decimals), unit)]

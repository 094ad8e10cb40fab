"""Pages of signs: flowsheets, ward charts, fluid charts, serial gases and monitors."""

from random import Random

from teach.pages.mockup import Mockup, Row
from teach.pages.words import DRUGS, FIELDS, SIGNS, decimals, made_up, spell

Course = list[float]  # how ill the patient is at each time, from 0 to 1


def flowsheet(rng: Random) -> Mockup:
    mockup, times = _headed("flowsheet", rng), _times(rng)
    infusions = [_infusion(mockup, len(times), drug) for drug in _running(rng)]
    rows = _rows(mockup, "flowsheet", len(times), 7 - len(infusions), 14 - len(infusions))
    return _tabled(mockup, times, rows + infusions, is_annotated=True)


def ward(rng: Random) -> Mockup:
    mockup, times = _headed("ward", rng), _times(rng, most=12)
    rows = _rows(mockup, "news" if rng.random() < 0.6 else "ward", len(times), 3, 8)
    return _tabled(mockup, times, rows, is_annotated=True)


def fluid(rng: Random) -> Mockup:
    mockup, times = _headed("fluid", rng), _times(rng)
    keys = rng.sample(SIGNS["inputs"], rng.randint(2, 3)) + ["urine"]
    keys += rng.sample(SIGNS["outputs"], rng.randint(0, 2))
    rows = [_row(mockup, key, _course(rng, len(times)))._replace(unit="mL") for key in keys]
    if rng.random() < 0.25:
        sides = ["INTAKE" if key in SIGNS["inputs"] else "OUTPUT" for key in keys]
        rows = [
            row._replace(label=f"{row.label} ({side})", names=f"{row.label}|{row.names}".strip("|"))
            for row, side in zip(rows, sides, strict=True)
        ]
    mockup.fields([key for key in ("restriction", "carried") if rng.random() < 0.3])
    return _tabled(mockup, times, rows)


def gas(rng: Random) -> Mockup:
    mockup, times = _headed("gas", rng), _times(rng, most=6)
    rows = _rows(mockup, "gas", len(times), 5, 11)
    if rng.random() < 0.6:  # any range will do that some readings fall outside
        times = [*times, spell("Range|Reference|Ref range|Normal", rng)]
        ends = [sorted(rng.sample(row.texts, 2), key=float) if row.role == "row" else [] for row in rows]
        rows = [
            row._replace(texts=[*row.texts, "-".join(pair)]) for row, pair in zip(rows, ends, strict=True)
        ]
    return _tabled(mockup, times, rows)


def monitor(rng: Random) -> Mockup:
    mockup = Mockup(FIELDS["titles"]["monitor"], rng)
    mockup.field("Time", f"{rng.randrange(24):02}:{rng.randrange(60):02}")
    for row in _rows(mockup, "monitor", 4, 4, 8):
        mockup.field(row.label, f"{row.texts[-1]} {row.unit}".strip(), row.names, "amount")
    return mockup


def _headed(kind: str, rng: Random) -> Mockup:
    mockup = Mockup(FIELDS["titles"][kind], rng)
    mockup.fields(patient_fields(rng))
    return mockup


def patient_fields(rng: Random, *needed: str) -> list[str]:
    keys = [*needed, *(key for key, chance in FIELDS["patient"].items() if rng.random() < chance)]
    keys = list(dict.fromkeys(keys))[:5]
    keys += rng.sample(FIELDS["further"], max(3 - len(keys), rng.randint(0, len(keys) < 5)))
    if rng.random() < 1 / 3:  # real pages are crowded with fields that nobody asks about
        keys += rng.sample([key for key in FIELDS["crowding"] if key not in keys], rng.randint(5, 9))
    return rng.sample(keys, len(keys))


def _times(rng: Random, most: int = 24) -> list[str]:
    step = rng.choice((1, 1, 1, 2, 2, 2, 3, 4, 4))
    count = min(rng.choice((4, 5, 6, 6, 7, 8, 8, 10, 12, 12, 16, 24)), 24 // step, most)
    start = rng.choice((0, 6, 7, 8, 8, 18, 19, 20, 20, 22, rng.randrange(24), rng.randrange(24)))
    minutes = rng.choice(["00"] * 9 + ["30"])
    return [f"{(start + step * place) % 24:02}:{minutes}" for place in range(count)]


def _course(rng: Random, count: int) -> Course:
    """Steady, worsening, mending, or a crisis and a recovery."""
    well, ill = rng.uniform(0, 0.3), rng.uniform(0.55, 1)
    steady = rng.uniform(0.05, 0.6)
    shapes = ((steady,) * 3, (well, steady, ill), (well, well, ill), (ill, steady, well), (well, ill, steady))
    first, middle, last = rng.choice(shapes)
    turn = rng.randint(1, count - 2)
    before = [first + (middle - first) * place / turn for place in range(turn)]
    return before + [middle + (last - middle) * place / (count - 1 - turn) for place in range(count - turn)]


def _numbers(rng: Random, course: Course, well: float, ill: float, step: float, held: bool) -> list[str]:
    """A setting that is `held` changes only now and then."""
    texts: list[str] = []
    for level in course:
        value = well + (ill - well) * min(1, max(0, level + rng.uniform(-0.09, 0.09)))
        text = f"{round(value / step) * step:.{decimals(step)}f}"
        texts.append(texts[-1] if held and texts and rng.random() < 0.5 else text)
    return texts


def _row(mockup: Mockup, key: str, course: Course) -> Row:
    rng = mockup.rng
    if sign := SIGNS["words"].get(key):
        usual, *others = rng.choice(sign["words"]).split("|")
        changed = rng.sample(others, 2) if len(others) > 1 else others * 2
        texts = [usual if level < 0.45 else changed[level > 0.8] for level in course]
        return Row("words", spell(sign["labels"], rng), sign["names"], "", texts)
    sign = SIGNS["rows"][key]
    unit, well, ill, step = rng.choice(sign.get("american" if mockup.is_american else "", sign["scales"]))
    texts = _numbers(rng, course, well, ill, step, sign.get("held", False))
    return Row("row", spell(sign["labels"], rng), sign["names"], spell(unit, rng), texts)


def _pressures(mockup: Mockup, keys: list[str], course: Course) -> dict[str, Row]:
    """Rows of blood pressure that agree with each other."""
    rng = mockup.rng
    well, ill = rng.choice(((135, 80), (128, 84), (118, 185)))
    systolic = list(map(int, _numbers(rng, course, well, ill, 1, False)))
    pairs = [(top, round(top * rng.uniform(0.53, 0.63))) for top in systolic]
    texts = {
        "bp": [f"{top}/{bottom}" for top, bottom in pairs],
        "sbp": [str(top) for top, _ in pairs],
        "dbp": [str(bottom) for _, bottom in pairs],
        "map": [str(round((top + 2 * bottom) / 3)) for top, bottom in pairs],
    }
    return {key: _row(mockup, key, [])._replace(texts=texts[key]) for key in keys if key in texts}


def _rows(mockup: Mockup, plan: str, count: int, fewest: int, most: int) -> list[Row]:
    """The plan's core, then such of its groups as chance picks and as fit, whole."""
    rng, layout = mockup.rng, SIGNS["plans"][plan]
    groups = [spell(layout["core"], rng).split()]
    odd = int(rng.random() < layout["odd"])
    for group, chance in rng.sample(layout["groups"], len(layout["groups"])):
        keys = spell(group, rng).split()
        if rng.random() < chance and sum(map(len, groups)) + len(keys) + odd <= most:
            groups.append(keys)
    taken = [key for group in groups for key in group]
    spare = [key for key in layout["spare"].split() if key not in taken]
    wanted = max(fewest - len(taken) - odd, min(rng.randint(0, 1), most - len(taken) - odd))
    groups += [[key] for key in rng.sample(spare, wanted)]
    shared, rows = _course(rng, count), []
    for keys in groups:
        course = shared if rng.random() < 0.7 else _course(rng, count)
        pressures = _pressures(mockup, keys, course)
        rows += [pressures.get(key) or _row(mockup, key, course) for key in keys]
    return rows + [_odd_row(rng, count) for _ in range(odd)]


def _odd_row(rng: Random, count: int) -> Row:
    label, unit, well, ill, step = rng.choice(SIGNS["unusual"])
    label = made_up(rng) if rng.random() < 0.4 else spell(label, rng)
    return Row("row", label, "", unit, _numbers(rng, _course(rng, count), well, ill, step, False))


def _running(rng: Random) -> list[list]:
    drugs = rng.choices(
        DRUGS["infused"], [drug[-1] for drug in DRUGS["infused"]], k=rng.choice((0, 0, 1, 1, 2))
    )
    return list({drug[0]: drug for drug in drugs}.values())


def _infusion(mockup: Mockup, count: int, drug: list) -> Row:
    rng = mockup.rng
    labels, names, strengths, fastest, (unit, highest, step), _ = drug
    label, strength, style = spell(labels, rng), spell(strengths, rng), rng.random()
    names = f"{label}|{label.lower()}|{names}"
    if style > 0.15:
        unit, highest, step = spell("mL/h|mL/h|ml/hr|ml/h", rng), fastest, rng.choice((1, 1, 0.5, 0.1))
        if style < 0.6:
            label += " " + strength.replace(" in ", rng.choice(("/", "/", " in ")))
        else:
            mockup.field(label, strength, role="")
    texts = _numbers(rng, _course(rng, count), highest / 8, highest, step, True)
    return Row("infusion", label, names, unit, texts)


def _tabled(mockup: Mockup, times: list[str], rows: list[Row], is_annotated: bool = False) -> Mockup:
    rng, gaps = mockup.rng, mockup.rng.choice((0, 0, 0.03, 0.08))
    for row in rows:
        for place in rng.sample(range(len(times)), len(times) // 3):
            row.texts[place] = "" if rng.random() < 3 * gaps else row.texts[place]
    aims = {
        row.label: spell(aim, rng)
        for row in rows
        for name, aim in SIGNS["targets"].items()
        if is_annotated and name in row.names.split("|")
    }
    style = rng.random()
    if aims and style < 0.12:
        times = [*times, spell("Target|Target|Goal", rng)]
        rows = [row._replace(texts=[*row.texts, aims.get(row.label, "")]) for row in rows]
    elif style < 0.5:
        for label in rng.sample(list(aims), min(len(aims), rng.randint(1, 2))):
            mockup.field(
                spell("{} target|Target {}|{} target|{} goal", rng).format(label), aims[label], role=""
            )
    mockup.table("Time", times, rows)
    if is_annotated and rng.random() < 0.5:
        notes = FIELDS["notes"]
        note = spell(rng.choice(notes[rng.choice(("worse", "limit", "plain"))]), rng)
        mockup.field(spell(notes["labels"], rng), note.format(time=rng.choice(times[:-1])))
    return mockup

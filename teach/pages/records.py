"""Lab reports, drug charts and forms."""

from random import Random

from teach.pages.mockup import Mockup, Row
from teach.pages.timed import patient_fields
from teach.pages.words import DRUGS, FIELDS, TESTS, decimals, made_up, spell


def lab(rng: Random) -> Mockup:
    mockup = Mockup(FIELDS["titles"]["lab"], rng)
    mockup.fields(patient_fields(rng, *rng.choice(((), ("age", "sex", "weight")))))
    result, reference = spell("Result|Value", rng), spell(TESTS["range_headings"], rng)
    if rng.random() < 0.25:
        gap = rng.randint(1, 3)
        mockup.date_format = rng.choice(("%d/%m", "%d %b", "%d/%m/%Y", "%Y-%m-%d"))
        headings = [mockup.date(gap * place) for place in range(rng.randint(2, 4))]
    elif rng.random() < 0.2:
        mockup.date_format, gap = rng.choice(("%d-%b", "%d/%m")), rng.randint(1, 3)
        word = spell("Prev.|Prev.|Previous", rng)
        headings = [result, f"{word} {mockup.date(-gap)}", f"{word} {mockup.date(-2 * gap)}"]
    else:
        headings = [result, spell(TESTS["earlier_headings"], rng)][: rng.randint(1, 2)]
    place = rng.choice((1, len(headings))) if result in headings else len(headings)
    rows = [_test_row(mockup, test, len(headings), place) for test in _tests(rng)]
    mockup.table("Test", [*headings[:place], reference, *headings[place:]], rows, unnamed=result)
    return mockup


def _tests(rng: Random) -> list[list]:
    panels, count = TESTS["panels"], rng.randint(6, 11)
    tests = [
        test for name, chance in TESTS["whole"].items() if rng.random() < chance for test in panels[name]
    ]
    others = [name for name in panels if name not in TESTS["whole"]]
    while len(tests) < count:
        panel = panels[others.pop(int(len(others) * rng.random() ** 2))]  # the first are the commonest
        tests += rng.sample(panel, min(len(panel), rng.randint(2, 4), count - len(tests)))
    if rng.random() < 0.6:
        tests.append([made_up(rng), *rng.choice(panels[rng.choice(others)])[1:]])
    return tests


def _test_row(mockup: Mockup, test: list, count: int, range_place: int) -> Row:
    rng, (names, *scales) = mockup.rng, test
    unit, low, high = scales[-1 if mockup.is_american else 0]
    places, span = max(decimals(low), decimals(high)), high - low
    level = rng.choice((rng.random(), rng.random(), rng.uniform(1.05, 2.2), rng.uniform(-0.7, 0.5)))
    texts = []
    for _ in range(count):
        value = max(low + span * level, low * rng.uniform(0.5, 0.8), span * 0.1)
        texts.append(f"{min(value, 100) if unit == '%' else value:.{places}f}")
        level += rng.uniform(-0.5, 0.5)
    limits = f"<{high}" if not low and rng.random() < 0.6 else f"{low:.{places}f}-{high:.{places}f}"
    texts.insert(range_place, limits)
    label = spell(names, rng)
    return Row("test", label[0].upper() + label[1:] if label.islower() else label, names, unit, texts)


def drugs(rng: Random) -> Mockup:
    mockup = Mockup(FIELDS["titles"]["drugs"], rng)
    mockup.fields(patient_fields(rng, "allergies"))
    headings = {
        key: spell(words, rng) for key, (words, chance) in DRUGS["columns"].items() if rng.random() < chance
    }
    rounds = ["06:00", "12:00", "18:00", "22:00"] if rng.random() < 0.15 else []
    style, has_forms, rows = rng.randrange(4), rng.random() < 0.25, []
    common = rng.sample(DRUGS["charted"][:25], 2)
    for names, doses, routes, frequencies in common + rng.sample(DRUGS["charted"], rng.randint(2, 7)):
        is_stopped, frequency = rng.random() < 0.2, spell(frequencies, rng)
        remark = spell(DRUGS["stopped" if is_stopped else "remarks"], rng).format(day=f"{mockup.day:%d/%m}")
        record = {
            "dose": spell(doses, rng),
            "route": spell(routes, rng),
            "frequency": DRUGS["frequencies"][frequency][style],
            "start": mockup.date(-rng.randint(1, 12)),
            "notes": remark,
        }
        given = DRUGS["rounds"].get(frequency, []) if not (is_stopped and "notes" in headings) else []
        texts = [record[key] for key in headings] + [
            spell(DRUGS["initials"], rng) * (t in given) for t in rounds
        ]
        names = (
            made_up(rng).split()[0].title() + spell(DRUGS["endings"], rng) if rng.random() < 0.06 else names
        )
        label = names.split("|")[0]
        if has_forms:
            label = spell(DRUGS["forms"].get(record["route"], "{}"), rng).format(label)
        rows.append(Row("drug", label, names.lower(), "", texts))
    rng.shuffle(rows)
    mockup.table(spell("Drug|Medicine|Medication", rng), [*headings.values(), *rounds], rows)
    return mockup


def form(rng: Random) -> Mockup:
    title, keys = rng.choice(list(FIELDS["forms"].items()))
    mockup, keys = Mockup(title, rng), keys.split()
    kept = rng.sample(keys, rng.randint(6, min(11, len(keys))))
    mockup.fields([key for key in keys if key in kept])
    return mockup

"""Receipts and charts."""

from random import Random

from teach.pages.mockup import Mockup, Row
from teach.pages.words import EVERYDAY, made_up, spell


def receipt(rng: Random) -> Mockup:
    shop, (dearest, goods) = rng.choice(list(EVERYDAY["shops"].items()))
    mockup = Mockup(f"[{EVERYDAY['owners']}] {shop}", rng)
    mockup.fields(["date", *rng.sample(EVERYDAY["receipt_fields"], rng.randint(0, 2))])
    currency, is_shouted = spell("|||$|£|€|RM", rng), rng.random() < 0.25
    is_tabled = not currency and rng.random() < 0.7

    def charge(label: str, names: str, cents: int, role: str = "amount") -> int:
        mockup.field(label.upper() if is_shouted else label, f"{currency}{cents / 100:.2f}", names, role)
        return cents

    def add(key: str, cents: int) -> int:
        labels, names = EVERYDAY["totals"][key]
        return charge(spell(labels, rng), names, cents)

    bought = rng.sample(goods.split("|"), rng.randint(2, 8)) + [made_up(rng)] * (rng.random() < 0.3)
    prices = {item: rng.randrange(60, dearest * 100, rng.choice((1, 5, 10))) for item in bought}
    if is_tabled:
        total = _by_quantity(mockup, prices)
    else:
        total = sum(charge(item, item, cents, "item") for item, cents in prices.items())
    if rng.random() < 0.7:
        add("subtotal", total)
        if rng.random() < 0.2:
            total += add("discount", -(total // 10))
        if rng.random() < 0.2:
            total += add("service", total // 10)
        total += add("tax", round(total * rng.choice((0.05, 0.06, 0.08, 0.1, 0.2))))
    add("total", total)
    if rng.random() < 0.6:
        note = rng.choice((500, 1000, 5000))
        add("change", add("cash", total - total % note + note) - total)
    return mockup


def _by_quantity(mockup: Mockup, prices: dict[str, int]) -> int:
    """Tables the goods with their quantities and unit prices, and gives their sum in cents."""
    counts = {item: mockup.rng.choice((1, 1, 2, 2, 3, 4, 6)) for item in prices}
    rows = [
        Row(
            "item",
            item,
            "",
            "",
            [str(counts[item]), f"{cents / 100:.2f}", f"{counts[item] * cents / 100:.2f}"],
        )
        for item, cents in prices.items()
    ]
    mockup.table("Item", ["Qty", spell("Rate|Rate|Unit price", mockup.rng), "Amount"], rows, unnamed="Amount")
    return sum(counts[item] * cents for item, cents in prices.items())


def chart(rng: Random) -> Mockup:
    subject, unit, size, kinds = rng.choice(EVERYDAY["subjects"])
    kind, count = rng.choice(kinds.split()), rng.randint(3, 8)
    if kind == "years":
        first = rng.randint(1995, 2017)
        categories = [str(first + place) for place in range(count)]
    else:
        names = EVERYDAY["categories"][kind].split("|")
        categories = (
            names[:count] if kind in EVERYDAY["ordered"] else rng.sample(names, min(count, len(names)))
        )
    series = spell(subject, rng)
    mockup = Mockup(series, rng)
    labels = rng.choice(EVERYDAY["series"]) if rng.random() < 0.35 else [series]
    places, rows = rng.randint(1, 2) if size < 20 else rng.randint(0, size <= 100), []
    for label in labels:
        values = [size * rng.uniform(0.15, 1) for _ in categories]
        if kind == "years" and rng.random() < 0.5:
            values.sort(reverse=rng.random() < 0.3)
        rows.append(Row("series", label, "", unit, [f"{value:.{places}f}" for value in values]))
    mockup.bars(categories, rows)
    return mockup

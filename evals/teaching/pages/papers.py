"""Pages that are no observation sheet: laboratory reports, typed forms and receipts."""

from random import Random

from evals.sheets.paper import TYPEFACES, Paper, font
from evals.sheets.sheet import Entry, Row
from evals.teaching.pages.charts import draw_bar_chart as draw_bar_chart  # released from here
from evals.teaching.pages.document import Drawing
from evals.teaching.pages.fields import field_rows, some_day
from evals.teaching.wording import spell, words

_SIZE, _PITCH, _MARGIN = 22, 40, 40


class _Typist:
    """Writes a page line by line."""

    def __init__(self, width: int, lines: int, title: str, rng: Random) -> None:
        self.paper, self.y = Paper(width, _PITCH * (lines + 3)), _PITCH
        self.typeface = rng.choice(list(TYPEFACES))
        self.line((_MARGIN, title), style="bold")

    def line(self, *pieces: tuple[float, str | Entry], style: str = "regular") -> None:
        for x, piece in pieces:
            text = piece if isinstance(piece, str) else piece.text
            box = self.paper.write(x, self.y, text, font(self.typeface, _SIZE, style))
            if isinstance(piece, Entry):
                piece.box = box
        self.y += _PITCH

    def fields(self, rows: list[Row]) -> None:
        for row in rows:
            gap = font(self.typeface, _SIZE).getlength(f"{row.label}: ")
            self.line((_MARGIN, f"{row.label}:"), (_MARGIN + gap, row.entries[0]))


def draw_lab_report(rng: Random) -> Drawing:
    tests = words("pages")["labs"]
    chosen = rng.sample(list(tests), rng.randint(6, 11))
    if rng.random() < 0.4:
        chosen = list(dict.fromkeys(["sodium", "potassium", "chloride", "bicarbonate", *chosen]))[:11]
    rows = field_rows(["name", *rng.sample(["record", "born", "collected", "ward"], 2)], rng)
    typist = _Typist(1100, len(chosen) + 4, spell("<Laboratory report|Blood results|Pathology>", rng), rng)
    typist.fields(rows)
    headings = spell("<Test|Analyte>,<Result|Value>,<Units|Unit>,<Reference|Range|Reference range>", rng)
    places = (_MARGIN, 400, 580, 800)
    typist.line(*zip(places, headings.split(","), strict=True), style="bold")
    for sign in chosen:
        label, unit, low, high, decimals = tests[sign]
        value = max(rng.uniform(low - (high - low) / 2, high + (high - low) / 2), high / 10)
        result, limits = Entry(f"{value:.{decimals}f}"), Entry(f"{low:.{decimals}f}-{high:.{decimals}f}")
        label = spell(label, rng)
        texts: tuple[str | Entry, ...] = (label, result, unit, limits)
        typist.line(*zip(places, texts, strict=True))
        rows += [Row(sign, label, unit, [result]), Row(f"{sign} limits", label, unit, [limits])]
    return Drawing("lab", typist.paper.image, rows)


def draw_form(rng: Random) -> Drawing:
    title, signs = rng.choice(list(words("pages")["forms"].items()))
    kept = [sign for sign in signs if rng.random() < 0.75]
    rows = field_rows(rng.sample(kept, len(kept)), rng)
    typist = _Typist(1100, len(rows), title, rng)
    typist.fields(rows)
    return Drawing("form", typist.paper.image, rows)


def draw_receipt(rng: Random) -> Drawing:
    known = words("pages")["receipt"]
    goods = {name: rng.randint(80, 4000) / 100 for name in rng.sample(known["goods"], rng.randint(2, 6))}
    subtotal = sum(goods.values())
    tax = round(subtotal * rng.choice((0.06, 0.1, 0.2)), 2)
    cash = (subtotal + tax) // 10 * 10 + 10
    sums = {"subtotal": subtotal, "tax": tax, "total": subtotal + tax, "cash": cash}
    sums["change"] = cash - sums["total"]
    case = rng.choice((str, str.upper))
    amounts = [(f"item {name}", name, price) for name, price in goods.items()]
    amounts += [(sign, spell(known[sign], rng), amount) for sign, amount in sums.items()]
    rows = [Row(sign, case(label), "", [Entry(f"{amount:.2f}")]) for sign, label, amount in amounts]
    day = some_day(rng).strftime(rng.choice(("%d/%m/%Y", "%d-%m-%y", "%d %b %Y", "%Y-%m-%d")))
    head = field_rows(rng.sample(known["fields"], rng.randint(1, 4)), rng)
    head.append(Row("date", "Date", "", [Entry(day)]))
    rng.shuffle(head)
    typist = _Typist(480, max(len(head) + len(rows) + 1, 22), case(spell(known["shop"], rng)), rng)
    typist.fields(head)
    for row in rows:
        typist.line((_MARGIN, row.label), (360, row.entries[0]))
    typist.line((_MARGIN, case(spell(known["farewell"], rng))))
    return Drawing("receipt", typist.paper.image, head + rows)

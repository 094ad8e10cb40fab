"""Pages that are drawn: charts that the reader measures, and pies without numbers, which it cannot."""

from itertools import accumulate, pairwise
from random import Random

from evals.sheets.charts import draw_chart
from evals.sheets.paper import TYPEFACES, Paper, font
from evals.teaching.pages.document import Drawing
from evals.teaching.wording import words

_KINDS = ("bars", "bars", "level bars", "level bars", "line", "grouped bars", "stacked bars", "lines", "pie")


def draw_bar_chart(rng: Random) -> Drawing:
    """Or a line chart, or a labelled pie."""
    kind = rng.choice(_KINDS)
    chart = draw_chart(kind, rng)
    about = f"A {kind.split()[-1].removesuffix('s')} chart of {chart.measure.lower()}"
    return Drawing("chart", chart.image, [], sights=[(words("pages.charts.asked.about"), about)], chart=chart)


def draw_pie_chart(rng: Random) -> Drawing:
    known = words("pages")["charts"]
    subject, names = rng.choice(list(known["subjects"].items()))
    names = rng.sample(names, rng.randint(3, 5))
    sizes = dict(zip(names, rng.sample(range(1, 30, 4), len(names)), strict=True))
    colours = dict(zip(names, rng.sample(("red", "blue", "green", "orange", "purple"), 5), strict=False))
    face, paper = font(rng.choice(list(TYPEFACES)), 20), Paper(760, 460)
    paper.write(40, 25, subject * (rng.random() < 0.7), face)
    edges = [360 * size / sum(sizes.values()) for size in accumulate(sizes.values(), initial=0)]
    for place, (name, (start, end)) in enumerate(zip(names, pairwise(edges), strict=True)):
        y = 120 + 50 * place
        paper.draw.pieslice((60, 60, 440, 440), start, end, colours[name])
        paper.draw.rectangle((500, y - 10, 520, y + 10), colours[name])
        paper.write(532, y, name, face)
    ranked, (a, b) = sorted(names, key=sizes.__getitem__), rng.sample(names, 2)
    found = {
        "top": ranked[-1],
        "bottom": ranked[0],
        "bars": len(names),
        "colour": colours[a].title(),
        "coloured": a,
        "higher": "Yes" if sizes[a] > sizes[b] else "No",
        "about": f"A pie chart of {subject.lower()}",
    }
    slots = {"{a}": a, "{b}": b, "{colour}": colours[a]}
    sights = [([_filled(text, slots) for text in known["asked"][key]], str(found[key])) for key in found]
    return Drawing("picture", paper.image, [], sights=sights)


def _filled(text: str, slots: dict[str, str]) -> str:
    for slot, value in slots.items():
        text = text.replace(slot, value)
    return text

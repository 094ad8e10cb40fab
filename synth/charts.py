"""Bar, line and pie charts as a spreadsheet or a news site would draw them. Needs matplotlib."""

from random import Random
from typing import Any, NamedTuple

from PIL import Image

KINDS = ("bars", "level bars", "grouped bars", "stacked bars", "line", "lines", "pie")
_CATEGORIES = (
    "France, Japan, Brazil, Kenya, Canada, India, Spain, United States, South Korea, Norway, Mexico, Poland",
    "Medical, Surgical, ICU, Maternity, Children, Oncology, Stroke unit, Emergency, Day surgery",
    "Phones, Tablets, Laptops, Watches, Cameras, Televisions, Game consoles, Printers",
    "Coffee, Tea, Bottled water, Juice, Milk, Soft drinks, Beer, Wine",
    "Football, Tennis, Swimming, Cycling, Running, Basketball, Ice hockey, Golf",
    "Leeds, Lagos, Osaka, Lyon, Denver, Perth, Porto, New Delhi, Cape Town",
)
_ORDERED = (
    "Jan, Feb, Mar, Apr, May, Jun, Jul, Aug, Sep, Oct",
    "0-14 years, 15-24 years, 25-44 years, 45-64 years, 65 and over",
    "Q1 2019, Q2 2019, Q3 2019, Q4 2019, Q1 2020, Q2 2020, Q3 2020",
)
_MEASURES = (
    "Revenue in million euros, Number of visitors, Share of respondents, Sales in thousands, Market share, "
    "Admissions, Number of employees, Price in dollars, Growth rate, Population in millions, Exports in kg"
)
_SERIES = (
    "Men, Women",
    "Urban, Rural",
    "Agriculture, Industry, Services",
    "Online, In store",
    "Europe, Asia, Africa",
    "Imports, Exports",
)
_PALETTES = (
    ("#1f77b4", "#ff7f0e", "#2ca02c"),
    ("#2f7ed8", "#12263a", "#b5b5b5"),
    ("#b13507", "#3c4e66", "#00847e"),
    ("#6a4c93", "#d1a730", "#949d48"),
)
_BARE = ("bars", "level bars")  # with their values printed, these need no axis


class Chart(NamedTuple):
    image: Image.Image
    categories: list[str]
    series: dict[str, list[float]]  # a lone series has the name ""
    step: float  # between gridlines


def draw_chart(kind: str, rng: Random) -> Chart:
    from matplotlib import rc_context
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure

    names = rng.choice(_SERIES).split(", ") if kind in ("grouped bars", "stacked bars", "lines") else [""]
    categories = _categories(rng, "line" in kind, 6 if kind == "grouped bars" else 12)
    measure, size = rng.choice(_MEASURES.split(", ")), rng.choice((8, 60, 60, 400, 5000))
    unit = "%" * (size < 100 and any(word in measure.lower() for word in ("share", "rate")))
    series = {name: _values(rng, len(categories), size, place) for place, name in enumerate(names)}
    is_labelled = rng.random() < (0.3 if kind == "lines" else 0.6)
    face = rng.choice(("DejaVu Sans", "DejaVu Serif", "STIXGeneral"))  # these come with matplotlib
    with rc_context({"font.family": face, "font.size": rng.randint(9, 12)}):
        figure = Figure((rng.uniform(7.5, 9.5), rng.uniform(4.5, 6)), 100, layout="constrained")
        plot = figure.subplots()
        if kind == "pie":
            categories, step = categories[:6], 0.0
            series = {"": _slice(plot, categories, measure, rng)}
        else:
            _draw(plot, kind, series, is_labelled, unit, rng)
            step = _dress(plot, kind, categories, measure, is_labelled, unit, rng)
        canvas = FigureCanvasAgg(figure)
        canvas.draw()
    image = Image.frombuffer("RGBA", canvas.get_width_height(), canvas.buffer_rgba()).convert("RGB")
    return Chart(image, categories, series, step)


def _categories(rng: Random, ordered: bool, most: int) -> list[str]:
    count, first = rng.randint(3 + ordered, most), rng.randint(1995, 2012)
    if rng.random() < (0.8 if ordered else 0.35):
        return [str(year) for year in range(first, first + count)]
    if ordered or rng.random() < 0.2:
        return rng.choice(_ORDERED).split(", ")[:count]
    names = rng.choice(_CATEGORIES).split(", ")
    return rng.sample(names, min(count, len(names)))


def _values(rng: Random, count: int, size: float, place: int) -> list[float]:
    decimals = rng.choice((1, 2)) if size < 10 else rng.choice((0, 1)) if size < 100 else 0
    return [round(size * rng.uniform(0.25, 1) * (1, 0.6, 1.4)[place], decimals) for _ in range(count)]


def _slice(plot: Any, names: list[str], measure: str, rng: Random) -> list[float]:
    sizes, decimals, gap = _values(rng, len(names), 60, 0), rng.choice((0, 1)), rng.choice(" \n")
    shares = [round(100 * size / sum(sizes), decimals) for size in sizes]
    labels = [f"{name}{gap}{share:g}%" for name, share in zip(names, shares, strict=True)]
    plot.pie(shares, labels=labels, startangle=90, wedgeprops={"width": rng.choice((1, 1, 0.4))})
    plot.set_title(measure)
    return shares


def _draw(
    plot: Any, kind: str, series: dict[str, list[float]], is_labelled: bool, unit: str, rng: Random
) -> None:
    palette, marker, thousands = (
        rng.choice(_PALETTES),
        rng.choice(("o", "o", "s", "")),
        rng.choice(("", ",", " ")),
    )
    width = rng.uniform(0.55, 0.85) / (len(series) if kind == "grouped bars" else 1)
    floor = [0.0] * len(next(iter(series.values())))
    for place, (name, values) in enumerate(series.items()):
        colour = palette[place] if name else rng.choice(palette)
        labels = [f"{value:,g}{unit}".replace(",", thousands) * is_labelled for value in values]
        if "line" in kind:
            plot.plot(values, color=colour, marker=marker, label=name, linewidth=rng.choice((1.5, 2.5)))
            for x, (value, label) in enumerate(zip(values, labels, strict=True)):
                plot.annotate(
                    label, (x, value), (0, 8), textcoords="offset points", ha="center", size="small"
                )
            continue
        shift = (place - (len(series) - 1) / 2) * width * (kind == "grouped bars")
        places = [index + shift for index in range(len(values))]
        bars = (plot.barh if kind == "level bars" else plot.bar)(
            places, values, width, floor, color=colour, label=name
        )
        if kind == "stacked bars":
            plot.bar_label(
                bars, labels, label_type="center", color="black" if place == 2 else "white", size="small"
            )
            floor = [below + value for below, value in zip(floor, values, strict=True)]
        else:
            plot.bar_label(bars, labels, padding=3, size="small")


def _dress(
    plot: Any, kind: str, categories: list[str], measure: str, is_labelled: bool, unit: str, rng: Random
) -> float:
    """Names, gridlines and a legend. Gives the distance between gridlines."""
    is_level = kind == "level bars"
    along, scale = (plot.yaxis, plot.xaxis) if is_level else (plot.xaxis, plot.yaxis)
    along.set_ticks(range(len(categories)), categories)
    if not is_level and (len(categories) * max(map(len, categories)) > 55 or rng.random() < 0.1):
        angle = rng.choice((45, 45, 30, 90))
        along.set_ticks(
            range(len(categories)),
            categories,
            rotation=angle,
            ha="right",
            va="center" if angle == 90 else "top",
            rotation_mode="anchor",
        )
    along.set_inverted(is_level)
    plot.margins(**{"x" if is_level else "y": 0.12})
    scale.set_major_formatter(lambda value, _: f"{value:,g}{unit}")
    (plot.set_title if rng.random() < 0.4 else scale.set_label_text)(measure)
    scale.grid(rng.random() < 0.75)
    plot.set_axisbelow(True)
    plot.spines[["top", "right"]].set_visible(rng.random() < 0.4)
    if kind in _BARE and is_labelled and rng.random() < 0.25:
        scale.set_visible(False)
        plot.set_title(measure)
    if kind not in (*_BARE, "line"):
        place, columns = rng.choice((("outside lower center", 3), ("outside right upper", 1)))
        plot.figure.legend(loc=place, ncols=columns, frameon=rng.random() < 0.5)
    ticks = scale.get_majorticklocs()
    return float(ticks[1] - ticks[0])

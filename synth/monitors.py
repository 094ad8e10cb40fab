"""Bedside monitors: large coloured numbers with small labels, alarm limits and waveforms."""

import math
from random import Random

from synth.filled import SPLIT_TYPEFACES, Drawn, readings
from synth.paper import Paper, font
from tools.page.content import Cell

# A sign's labels, unit, alarm limits and colours.
_SIGNS = {
    "hr": (("HR", "HR", "ECG"), "bpm", ("120", "50"), ("#2bf04a", "#6f6")),
    "spo2": (("SpO2",), "%", ("100", "90"), ("#2ee6f5", "#ffe933", "#48f")),
    "rr": (("RR", "RESP"), "rpm", ("30", "8"), ("#ffe933", "#fff")),
    "bp": (("NIBP", "NBP", "ABP", "ART"), "mmHg", ("160", "90"), ("#ff3b3b", "#fff", "#f7d")),
    "temp": (("Temp", "TEMP"), "°C", ("39.0", "36.0"), ("#fff", "#fa4")),
}
# Each sign's tile, in twelfths of the screen: left, top, width and height.
_LAYOUTS = {
    "column": ((8, 1, 4, 2.2), (8, 3.2, 4, 2.2), (8, 5.4, 4, 2.2), (8, 7.6, 4, 2.2), (8, 9.8, 4, 2.2)),
    "corner": ((9, 1, 3, 2.7), (9, 3.7, 3, 2.7), (9, 6.4, 3, 2.6), (0, 9, 6, 3), (7, 9, 4, 3)),
    "left": ((0, 1, 3, 2.7), (0, 3.7, 3, 2.7), (0, 6.4, 3, 2.6), (5, 9.2, 6, 2.8), (0, 9.2, 4, 2.8)),
    "tiles": ((0, 4, 4, 4), (4, 4, 4, 4), (8, 4, 4, 4), (0, 8, 7, 4), (8, 8, 4, 4)),
}
_WAVES = {
    "column": (0.2, 7.7, 10),
    "corner": (0.2, 8.7, 7.5),
    "left": (3.4, 11.8, 7.5),
    "tiles": (0.2, 11.8, 3),
}
_SPLITS = {"tune": ("column", "corner"), "test": ("column", "corner", "left", "tiles")}


def monitor(rng: Random, split: str = "tune") -> Drawn:
    values, layout = readings(rng), rng.choice(_SPLITS[split])
    width, typeface = rng.randint(900, 1300), rng.choice(SPLIT_TYPEFACES[split])
    paper = Paper(width, width * rng.uniform(0.62, 0.75), rng.choice(("#000", "#05080f", "#14161a")))
    across, down = (side / 12 for side in paper.image.size)
    small, weight = font(typeface, round(width / rng.uniform(48, 60))), rng.choice(("regular", "bold"))
    tiny, em = font(typeface, round(small.size * 0.85)), small.size
    paper.draw.rectangle((0, 0, width, 0.7 * down), fill=rng.choice(("#2a3140", "#444", "#123a6b")))
    paper.write(em, 0.35 * down, f"Bed {rng.randint(1, 24)}    Adult", small, "white")
    clock = f"{rng.randint(0, 23):02}:{rng.randint(0, 59):02}"
    paper.write(width - em, 0.35 * down, clock, small, "white", "rm")

    limits_left, ruled, with_units = (rng.random() < share for share in (0.5, 0.5, 0.7))
    cells, colours = [], []
    for (sign, (names, unit, limits, inks)), tile in zip(_SIGNS.items(), _LAYOUTS[layout], strict=True):
        left, top, wide, tall = (
            twelfths * side for twelfths, side in zip(tile, (across, down) * 2, strict=True)
        )
        label, ink, text = rng.choice(names), rng.choice(inks), values[sign]
        colours.append(ink)
        if ruled:
            paper.draw.rectangle((left, top, left + wide, top + tall), outline="#445")
        paper.write(left + em / 2, top + em, label, small, ink)
        if with_units:
            paper.write(left + 5 * em, top + em, unit, tiny, ink)
        for line, limit in enumerate(limits):
            x = left + em / 2 if limits_left else left + wide - 2.6 * em
            paper.write(x, top + (2.5 + 1.1 * line) * em, limit, tiny, ink)
        widest = {"bp": "188/188 (88)", "temp": "88.8"}.get(sign, "188")
        fits = 100 * (wide - 4.5 * em) / font(typeface, 100, weight).getlength(widest)
        size = round(min(fits, 1.05 * (tall - 2 * em)) * rng.uniform(0.85, 1))
        x, y = left + (3.6 if limits_left else 1) * em, top + 2 * em + 0.75 * size
        box = paper.write(x, y, text, font(typeface, size, weight), ink, "ls")
        cells.append(Cell(label=label.replace("ECG", "HR"), text=text, unit=unit * with_units, box=box))
        if sign == "bp":
            systolic, diastolic = map(int, text.split("/"))
            mean, face = f"({round((systolic + 2 * diastolic) / 3)})", font(typeface, size * 2 // 3, weight)
            paper.write(box.right * width + 0.2 * size, y, mean, face, ink, "ls")

    start, end, depth = _WAVES[layout]
    for line, (name, ink) in enumerate(
        zip(("II", "Pleth", "Resp")[: 1 if depth < 4 else 3], colours, strict=False)
    ):
        pitch = min(depth, max(2.5, depth / 3)) * down
        top, period = (
            down + line * pitch,
            width * (20 / int(values["rr"]) / 4 if line == 2 else 8 / int(values["hr"])),
        )
        paper.write(start * across, top + em, name, tiny, ink)
        xs = range(round(start * across), round(end * across))
        paper.draw.line([(x, top + pitch * (0.75 - 0.45 * wave(name, x / period % 1))) for x in xs], ink, 2)
    return Drawn(paper.image, cells)


def wave(name: str, phase: float) -> float:
    humps = {
        "II": ((0.15, 0.04, 0.12), (0.3, 0.012, 1), (0.335, 0.012, -0.25), (0.58, 0.06, 0.25)),
        "Pleth": ((0.3, 0.12, 0.9), (0.6, 0.14, 0.4)),
        "Resp": ((0.5, 0.22, 0.8),),
    }
    return sum(height * math.exp(-(((phase - at) / width) ** 2)) for at, width, height in humps[name])

"""Small pages that need no text recognition, for tests of cases with several."""

from PIL import Image

from agent.case import Case, CasePage
from tools.page.box import Box
from tools.page.content import Cell, Line, Page


def sheet(times, rows, **fields):
    """`rows` maps "label unit" to its readings. Every sheet has the same layout, and so the same boxes."""
    cells = [
        Cell(label=label, text=text.split(" | ")[0], unit=text.partition(" | ")[2], box=_box(at, 0))
        for at, (label, text) in enumerate(fields.items())
    ]
    for line, (heading, readings) in enumerate(rows.items(), 1):
        label, _, unit = heading.rpartition(" ")
        cells += [
            Cell(label=label, column=time, text=text, unit=unit, box=_box(at, line))
            for at, (time, text) in enumerate(zip(times.split(), readings.split(), strict=True))
        ]
    return Page(cells=cells, lines=[Line(text=cell.text, box=cell.box) for cell in cells])


def _box(place, line):
    return Box(
        *(round(edge, 2) for edge in (0.1 + place / 5, 0.1 + line / 5, 0.2 + place / 5, 0.2 + line / 5))
    )


MORNING = sheet(
    "08:00 10:00 12:00",
    {"HR bpm": "76 82 91", "RR /min": "14 15 17", "Temp °C": "36.7 37.0 37.4"},
    Name="Alex Sample",
    Weight="92 | kg",
)
EVENING = sheet(
    "14:00 16:00 18:00",
    {"Pulse bpm": "104 118 110", "RR /min": "21 24 22", "Temp °F": "100.6 101.3 100.9"},
    Name="Alex Sample",
    Height="178 | cm",
)


def case_of(*pages):
    pictures = [Image.new("RGB", (400, 400), (255, 255, 255 - at)) for at in range(len(pages))]
    return Case().adding(
        CasePage(image, turn=0, reading=page) for image, page in zip(pictures, pages, strict=True)
    )

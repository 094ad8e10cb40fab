"""Pages written as cells, and one call of a tool on them."""

from PIL import Image

from tools.page.box import Box
from tools.page.content import Cell, Page
from tools.page.text.units import split_label, split_value
from tools.tool import Context
from tools.toolbox import get_tool


def page_of(table="", **fields):
    """`table` has a line of headings and then a line for each row, with bars between cells."""
    entries = [(label.replace("_", " "), "", text) for label, text in fields.items()]
    heads, *rows = [[cell.strip() for cell in line.split("|")] for line in table.strip().splitlines() or [""]]
    entries += [(row[0], head, text) for row in rows for head, text in zip(heads[1:], row[1:], strict=True)]
    cells = []
    for place, (printed, column, value) in enumerate(entries):
        (label, unit), (text, own) = split_label(printed), split_value(value)
        box = Box(0.1, place / 200, 0.2, (place + 1) / 200)
        column = "" if column == "Result" else column
        cells.append(Cell(label=label, column=column, text=text, unit=own or unit, box=box))
    return Page(cells=cells)


def use(page, action, **context):
    tool, _, argument = action[:-1].partition("[")
    surroundings = Context(image=Image.new("1", (2000, 2000)), read_page=lambda: page, terse=True, **context)
    return get_tool(tool)(argument, surroundings)


FLOWSHEET = page_of(
    """
    Time | 22:00 | 00:00 | 02:00 | 04:00 | 06:00
    HR (bpm) | 90 | 110 | 130 | 120 | 96
    BP (mmHg) | 120/75 | 100/55 | 84/48 | 90/60 | 111/66
    RR | 18 | 22 | 26 | 24 | 20
    Temp (°C) | 37.0 | 38.2 | 39.1 | 38.5 | 37.4
    Rhythm | SR | SR | AF | AF | SR
    PaO2 (kPa) | 12 | | 8 | | 10.5
    FiO2 | 0.3 | 0.4 | 0.5 | 0.5 | 0.35
    Pplat (cmH2O) | 22 | 24 | 28 | 26 | 24
    PEEP (cmH2O) | 8 | 8 | 10 | 10 | 8
    Tidal volume (mL) | 480 | 480 | 450 | 450 | 480
    Eye opening | 4 | 3 | 3 | 3 | 4
    Verbal | 5 | 4 | T | T | T
    Motor | 6 | 6 | 5 | 5 | 6
    Noradrenaline 4 mg/50 mL (mL/h) | off | 6 | 24 | 24 | 12
    Propofol 1% (mL/h) | 10 | 10 | 16 | 16 | 8
    IV fluids (mL) | 200 | 200 | 500 | 200 | 200
    Urine (mL) | 120 | 70 | 40 | 60 | 140
    """,
    Weight="80 kg",
    Height="180 cm",
    Age="60",
    Sex="M",
    Target_MAP="> 65",
    Allergies="Penicillin",
    Note="Family updated.",
)
REPORT = page_of(
    """
    Test | Result | Previous | Range
    Sodium (mmol/L) | 138 | 141 | 135-145
    Potassium (mmol/L) | 5.8 | 4.9 | 3.5-5.0
    Chloride (mmol/L) | 101 | 104 | 98-107
    Bicarbonate (mmol/L) | 19 | 23 | 22-29
    Creatinine (µmol/L) | 176.8 | 90 | 60-110
    Haemoglobin (g/L) | 132 | 140 | 130-170
    Calcium (mmol/L) | 2.00 | 2.10 | 2.20-2.60
    Albumin (g/L) | 25 | 30 | 35-50
    """,
    Weight="72 kg",
    Age="60 years",
    Sex="Female",
)
DRUG_CHART = page_of(
    """
    Medicine | Dose | Route | Frequency | Notes
    Amikacin | 1110 mg | IV | OD |
    Paracetamol | 1 g | PO | 6 hourly |
    Furosemide | 40 mg | IV | BD |
    Bisoprolol | 2.5 mg | PO | OD | STOPPED 03/06
    """,
    Weight="74 kg",
)

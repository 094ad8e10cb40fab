"""The printed sample pictures. Every name and number on them is invented."""

from random import Random

from PIL import Image, ImageDraw

from synth.paper import font
from synth.photo import photograph
from synth.samples.form import INK, MARGIN, MUTED, PEN, RULE, Form


def _line(label: str, values: str) -> list[str]:
    return [label, *values.split()]


def icu_sheet() -> Form:
    form = Form((1280, 900), "ICU vital signs", "Example General Hospital", "#17466e", "#e3edf6")
    patient = {"Name": "Jordan Sample", "MRN": "4820571", "DOB": "14/03/1961"}
    form.facts(
        164, [patient, {"ICU bed": "7", "Height": "178 cm", "Weight": "92 kg"}], (MARGIN, 520, 900), 30
    )
    readings = [
        ["Time", "HR (bpm)", "BP (mmHg)", "Temp (°C)"],
        _line("08:00", "76 128/82 36.7"),
        _line("10:00", "82 134/85 37.1"),
        _line("12:00", "91 142/88 37.6"),
        _line("14:00", "104 156/95 38.1"),
    ]
    form.table(282, readings, 220, 80, 32)
    form.note(726, "Note at 12:00", "Escalate to the doctor if the next reading is worse.", 29)
    return form


def ward_chart() -> Form:
    form = Form((1400, 960), "Ward observation chart", "Respiratory ward", "#14604f", "#e0f1ea")
    patient = {"Name": "Robin Example", "MRN": "7315962", "DOB": "02/09/1954"}
    form.facts(160, [patient, {"Bed": "12", "Height": "164 cm", "Weight": "61 kg"}], (MARGIN, 560, 980))
    readings = [
        _line("Time", "02:00 06:00 10:00 14:00 18:00 22:00"),
        _line("Resps (/min)", "16 17 18 20 21 22"),
        _line("SpO2 (%)", "97 97 96 95 93 94"),
        _line("Air or oxygen", "Air Air Air Air Air Oxygen"),
        _line("BP (mmHg)", "132/80 128/78 124/76 118/72 112/68 104/64"),
        _line("Pulse (bpm)", "78 81 88 97 109 118"),
        _line("ACVPU", "A A A A A A"),
        _line("Temp (°C)", "36.8 36.9 37.4 37.9 38.3 38.6"),
    ]
    form.table(268, readings, 260, 76)
    return form


def flowsheet() -> Form:
    form = Form((2200, 1060), "ICU 24-hour flowsheet", "Day 2, from 07:00", "#463a82", "#eae7f6")
    facts = {"Name": "Kim Testcase", "MRN": "2906148", "Bed": "3", "Height": "171 cm", "Weight": "78 kg"}
    form.facts(162, [facts], (MARGIN, 560, 980, 1300, 1720))
    readings = [
        ["Time", *(f"{hour % 24:02}:00" for hour in range(7, 31))],
        _line(
            "HR (bpm)", "88 91 90 94 97 95 99 103 101 106 110 108 114 119 127 122 116 111 105 102 98 96 93 92"
        ),
        _line(
            "SBP (mmHg)",
            "124 121 123 118 116 119 113 110 112 107 103 105 99 94 87 93 101 106 111 114 117 115 120 122",
        ),
        _line("DBP (mmHg)", "72 70 73 69 68 70 66 64 65 62 60 61 57 54 48 53 58 61 63 66 67 66 69 71"),
        _line("RR (/min)", "16 16 17 18 17 18 19 20 19 21 22 22 24 25 27 25 23 22 20 19 18 18 17 16"),
        _line("SpO2 (%)", "98 98 97 97 98 97 96 96 97 95 95 94 94 93 91 93 94 95 96 96 97 97 98 98"),
        _line("FiO2 (%)", "28 28 28 28 28 28 28 28 28 35 35 35 35 40 50 50 40 40 35 35 35 28 28 28"),
        _line(
            "Temp (°C)", "37.0 – 37.2 – 37.5 – 37.8 – 38.1 – 38.4 – 38.8 – 39.1 – 38.6 – 38.0 – 37.6 – 37.3 –"
        ),
        _line("CVP (mmHg)", "9 9 8 8 9 8 7 7 8 7 6 6 5 5 4 7 9 10 10 9 9 10 9 9"),
        _line("Urine (mL)", "70 65 75 60 55 60 50 45 50 40 35 35 30 25 15 20 35 50 60 65 70 80 75 70"),
    ]
    form.table(218, readings, 190, 66, 22)
    form.note(912, "Note", "Fluid bolus given at 21:15. Blood cultures sent.", 26)
    return form


def phone_photo() -> Form:
    form = Form((1200, 820), "Post-op observations", "Surgical ward", "#8a3b2a", "#f7e9e2")
    patient = {"Name": "Lee Fictive", "MRN": "5518304", "Bed": "21"}
    form.facts(160, [patient, {"Ht": "183 cm", "Wt": "74 kg"}], (MARGIN, 500, 900))
    readings = [
        _line("Time", "13:00 14:00 15:00 16:00 17:00"),
        _line("Pulse", "72 75 84 79 74"),
        _line("BP", "118/74 116/72 108/66 114/70 120/76"),
        _line("Resps", "14 15 18 16 14"),
        _line("Sats (%)", "98 97 95 97 99"),
        _line("Temp (°C)", "36.2 36.5 36.8 – 36.9"),
    ]
    form.table(268, readings, 210, 78, 30, pen=True)
    form.image, move = photograph(form.image, Random(14), tilt=-5)
    form.boxes = {name: move(box) for name, box in form.boxes.items()}
    return form


def lab_report() -> Form:
    form = Form((1200, 1060), "Laboratory report", "Example Pathology", "#2d3b4d", "#e8ecf1")
    patient = {"Name": "Sam Placeholder", "MRN": "6047213"}
    form.facts(158, [patient, {"DOB": "27/11/1972", "Collected": "06:40"}], (MARGIN, 680))
    results = [
        ["Test", "Result", "Unit", "Reference"],
        _line("Sodium", "138 mmol/L 135-145"),
        _line("Potassium", "5.8 mmol/L 3.5-5.0"),
        _line("Chloride", "101 mmol/L 98-107"),
        _line("Bicarbonate", "19 mmol/L 22-29"),
        _line("Urea", "14.2 mmol/L 2.5-7.8"),
        _line("Creatinine", "186 µmol/L 60-110"),
        _line("Glucose", "6.4 mmol/L 3.9-7.8"),
        _line("Haemoglobin", "132 g/L 130-170"),
        _line("CRP", "4 mg/L 0-5"),
    ]
    form.table(262, results, 330, 71, bold=("Potassium", "Bicarbonate", "Urea", "Creatinine"))
    return form


def plotted_chart() -> Form:
    """No reading is printed as a number, so text recognition cannot help."""
    form = Form((1400, 900), "Temperature chart", "Medical ward", "#9a2f45", "#fbe9ec")
    form.facts(158, [{"Name": "Jo Specimen", "MRN": "3382740", "Bed": "5"}], (MARGIN, 560, 980))
    readings = (36.5, 37.0, 37.5, 38.5, 39.5, 39.0, 38.0, 37.0)
    left, top, bottom = 150, 260, 780
    width = (form.right - left) / len(readings)

    def height(degrees: float) -> float:
        return bottom - (degrees - 36) / 4 * (bottom - top)

    form.write(MARGIN, top - 42, "Temperature (°C)", font("sans", 26, "bold"), INK)
    form.draw.rectangle((left, height(40), form.right, height(39)), fill="#fbdcd5")
    form.draw.rectangle((left, height(39), form.right, height(38)), fill="#fff2cf")
    for degrees in (36 + half / 2 for half in range(9)):
        form.draw.line((left, height(degrees), form.right, height(degrees)), fill=RULE, width=2)
        form.write(left - 16, height(degrees), f"{degrees:.1f}", font("sans", 25), MUTED, "rm")
    points = [(left + width * (place + 0.5), height(degrees)) for place, degrees in enumerate(readings)]
    for place, (x, y) in enumerate(points):
        time = f"{place * 3:02}:00"
        form.draw.line((x, top, x, bottom), fill=RULE)
        form.write(x, bottom + 30, time, font("sans", 25), MUTED, "mm")
        form.boxes["Temperature", time] = form.box(x - 11, y - 11, x + 11, y + 11)
    # Pillow does not smooth lines, so the curve is drawn large and scaled down.
    curve = Image.new("L", (form.image.width * 3, form.image.height * 3))
    pen, large = ImageDraw.Draw(curve), [(x * 3, y * 3) for x, y in points]
    pen.line(large, fill=255, width=12)
    for point in large:
        pen.circle(point, 33, fill=255)
    form.image.paste(PEN, mask=curve.reduce(3))
    return form

"""Draws the samples, and gives each question of cases.jsonl the boxes that its cells came to have."""

import json
from pathlib import Path

from PIL import Image

from sample_images import FOLDER
from synth.samples import pictures
from synth.samples.monitor import Monitor
from synth.samples.night_chart import night_chart


def draw_samples(folder: Path) -> None:
    forms = {
        "icu_sheet.png": (icu := pictures.icu_sheet()),
        "ward_chart.png": (ward := pictures.ward_chart()),
        "flowsheet.png": (flow := pictures.flowsheet()),
        "phone_photo.jpg": (photo := pictures.phone_photo()),
        "lab_report.png": (lab := pictures.lab_report()),
        "plotted_chart.png": (plot := pictures.plotted_chart()),
        "night_chart.png": (night := night_chart()),
        "monitor.png": (monitor := Monitor()),
    }
    for name, form in forms.items():
        if name.endswith(".jpg"):
            form.image.save(folder / name, quality=80, optimize=True)
        else:
            form.image.quantize(255, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE).save(
                folder / name, optimize=True
            )

    build = icu.at("Height") + icu.at("Weight")
    boxes = {
        "icu-bmi": build,
        "icu-review": build + icu.down("HR (bpm)") + icu.down("BP (mmHg)"),
        "ward-news2": ward.down("22:00")[1:],
        "ward-change": ward.at("Pulse (bpm)", "06:00", "18:00"),
        "flowsheet-lowest": flow.along("SBP (mmHg)"),
        "flowsheet-cell": flow.at("HR (bpm)", "02:00"),
        "photo-map": photo.at("BP", "15:00"),
        "photo-gap": photo.at("Temp (°C)", "16:00"),
        "lab-potassium": lab.at("Potassium", "Result"),
        "plot-reading": plot.at("Temperature", "09:00"),
        "night-news2": night.down("04:00"),
        "monitor-shock": [monitor.boxes["HR"], monitor.boxes["NIBP"]],
    }
    cases = map(json.loads, (FOLDER / "cases.jsonl").read_text(encoding="utf-8").splitlines())
    boxed = (case | {"boxes": boxes[case["id"]]} if case["id"] in boxes else case for case in cases)
    lines = "".join(json.dumps(case, ensure_ascii=False) + "\n" for case in boxed)
    (folder / "cases.jsonl").write_text(lines, encoding="utf-8")


if __name__ == "__main__":
    draw_samples(FOLDER)

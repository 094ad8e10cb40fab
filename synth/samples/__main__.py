"""The samples' questions and answers, with the boxes that drawing them gave."""

import json
from pathlib import Path
from typing import Any

from PIL import Image

from sample_images import FOLDER
from synth.samples import pictures
from synth.samples.monitor import Monitor
from synth.samples.night_chart import night_chart

_ESCALATE = ["escalate", "escalated", "escalation"]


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

    bmi = {"answer": "29.0", "tolerance": 0.002, "working": [178, 1.78, 92, 3.1684, 3.168, 3.17]}
    build = icu.at("Height") + icu.at("Weight")
    cases = [
        _case(
            "icu-bmi",
            "BMI from the ICU sheet",
            "icu_sheet.png",
            "What is the patient's BMI?",
            boxes=build,
            **bmi,
        ),
        _case(
            "icu-review",
            "Full ICU review",
            "icu_sheet.png",
            "What is the BMI from the charted height and weight, what is the trend of the heart rate, "
            "what is the trend of the blood pressure, and should we escalate?",
            answer="BMI 29.0; heart rate rising; blood pressure rising; yes, escalate",
            parts=[bmi, {"answer": "rising"}, {"answer": "rising"}, {"answer": "yes", "also": _ESCALATE}],
            boxes=build + icu.down("HR (bpm)") + icu.down("BP (mmHg)"),
        ),
        _case(
            "linux",
            "Two facts in a chain",
            None,
            "In which country was the creator of the Linux kernel born, and what is that country's capital?",
            answer="Finland; Helsinki",
            parts=[{"answer": "Finland"}, {"answer": "Helsinki"}],
        ),
        _case(
            "interest",
            "Compound interest",
            None,
            "What does 47,500 INR grow to in 9 years at 7.25% a year, compounded yearly?",
            answer="89180",
            tolerance=0.00002,
            working=[1.0725, 0.0725],
        ),
        _case(
            "bmi-class",
            "BMI and WHO class",
            None,
            "What is the BMI of an adult who is 178 cm tall and weighs 92 kg, and which WHO class is that?",
            answer="29.0; overweight",
            parts=[bmi, {"answer": "overweight", "also": ["pre-obese", "pre-obesity"]}],
        ),
        _case(
            "ward-news2",
            "NEWS2 on a ward chart",
            "ward_chart.png",
            "What is the NEWS2 score at 22:00?",
            answer="9",
            working=[22, 94, 104, 64, 118, 38.6],
            boxes=ward.down("22:00")[1:],
        ),
        _case(
            "ward-change",
            "A change in pulse",
            "ward_chart.png",
            "By how much did the heart rate rise between 06:00 and 18:00?",
            answer="28",
            magnitude=True,
            working=[81, 109],
            boxes=ward.at("Pulse (bpm)", "06:00", "18:00"),
        ),
        _case(
            "flowsheet-lowest",
            "Lowest of 24 readings",
            "flowsheet.png",
            "What was the lowest systolic blood pressure?",
            answer="87",
            boxes=flow.along("SBP (mmHg)"),
        ),
        _case(
            "flowsheet-cell",
            "One cell among 216",
            "flowsheet.png",
            "What was the heart rate at 2 am?",
            answer="102",
            boxes=flow.at("HR (bpm)", "02:00"),
        ),
        _case(
            "photo-map",
            "MAP from a phone photo",
            "phone_photo.jpg",
            "What was the mean arterial pressure at 15:00?",
            answer="80",
            tolerance=0.005,
            working=[108, 66],
            boxes=photo.at("BP", "15:00"),
        ),
        _case(
            "photo-gap",
            "A reading that is not there",
            "phone_photo.jpg",
            "What was the temperature at 16:00?",
            answer="not recorded",
            boxes=photo.at("Temp (°C)", "16:00"),
        ),
        _case(
            "lab-potassium",
            "An easy lab value",
            "lab_report.png",
            "What is the potassium result?",
            answer="5.8",
            boxes=lab.at("Potassium", "Result"),
        ),
        _case(
            "plot-reading",
            "Dots on a plot",
            "plotted_chart.png",
            "What was the temperature at 09:00?",
            answer="38.5",
            tolerance=0.003,
            boxes=plot.at("Temperature", "09:00"),
        ),
        _case(
            "night-news2",
            "NEWS2 from plots and handwriting",
            "night_chart.png",
            "What is the NEWS2 score at 04:00?",
            answer="9",
            working=[24, 94, 105, 58, 120, 38.6, 2],
            boxes=night.down("04:00"),
        ),
        _case(
            "monitor-shock",
            "Shock index from a monitor",
            "monitor.png",
            "What is the heart rate divided by the systolic blood pressure?",
            answer="1.14",
            tolerance=0.005,
            working=[112, 98],
            boxes=[monitor.boxes["HR"], monitor.boxes["NIBP"]],
        ),
    ]
    lines = (json.dumps(case, ensure_ascii=False) + "\n" for case in cases)
    (folder / "cases.jsonl").write_text("".join(lines), encoding="utf-8")


def _case(id: str, title: str, image: str | None, question: str, **expected: Any) -> dict[str, Any]:
    return {"id": id, "title": title, "image": image, "question": question, **expected}


if __name__ == "__main__":
    draw_samples(FOLDER)

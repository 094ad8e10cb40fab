"""Laboratory reports and ICU charts as they are really printed, each with calls about it and their values."""

from collections.abc import Sequence
from random import Random
from typing import NamedTuple

from synth.paper import TYPEFACES, Paper, font

Call = tuple[str, str]  # what crop is asked for, and the value that it must give; several are joined by "; "


class Test(NamedTuple):
    printed: str  # its names, parted by bars
    asked: str
    unit: str
    low: float | None
    high: float | None
    decimals: int


_TESTS = [
    Test("Sodium|Na|Serum Sodium|Sodium (Na+)", "sodium|Na", "mmol/L", 135, 145, 0),
    Test("Potassium|K|S. Potassium|Potassium, Serum", "potassium|K", "mmol/L", 3.5, 5.1, 1),
    Test("Chloride|Cl", "chloride", "mEq/L", 98, 107, 0),
    Test("Urea|Blood Urea|BUN", "urea", "mg/dL", 17, 43, 0),
    Test("Creatinine|Creat|Serum Creatinine", "creatinine", "mg/dL", 0.67, 1.17, 2),
    Test("eGFR|Estimated GFR", "eGFR", "mL/min/1.73m2", 60, None, 0),
    Test("Haemoglobin|Hb|HGB|Hemoglobin (Hb)", "Hb|haemoglobin|hemoglobin", "g/dL", 13, 17, 1),
    Test("WBC|White Cell Count|Total Leucocyte Count", "white cells|WCC", "x10^9/L", 4, 11, 1),
    Test("Platelets|PLT|Platelet Count", "platelets", "10^3/uL", 150, 410, 0),
    Test("MCV|Mean Cell Volume", "MCV", "fL", 83, 101, 1),
    Test("MCH|Mean Corpuscular Hemoglobin", "MCH", "pg", 27, 32, 1),
    Test("Haematocrit|HCT|Packed Cell Volume", "haematocrit", "%", 40, 50, 1),
    Test("ALT|SGPT (ALT)|Alanine Aminotransferase", "ALT", "U/L", None, 40, 0),
    Test("AST|AST (SGOT)", "AST", "IU/L", None, 35, 0),
    Test("Alk Phos|ALP|Alkaline Phosphatase", "ALP|alkaline phosphatase", "U/L", 30, 130, 0),
    Test("Bilirubin, Total|Total Bilirubin", "bilirubin", "mg/dL", 0.3, 1.2, 1),
    Test("Bilirubin, Direct|Direct Bilirubin", "direct bilirubin", "mg/dL", None, 0.3, 2),
    Test("CRP|C-Reactive Protein", "CRP", "mg/L", None, 5, 0),
    Test("Vitamin B12|Vitamin B 12", "vitamin B12", "pg/mL", 211, 911, 0),
    Test("TSH", "TSH", "mIU/L", 0.27, 4.2, 2),
    Test("Lipase", "lipase", "U/L", 13, 60, 0),
    Test("Zinc", "zinc", "umol/L", 11, 24, 1),
]
_HEADINGS = {
    "name": "Test|Test Name|Investigation|Analyte|Parameter|Component",
    "result": "Result|Value|Observed Value|Results|Your Value",
    "unit": "Unit|Units",
    "range": "Reference Range|Ref. Range|Normal Range|Biological Ref. Interval|Reference Interval|"
    "Normal Values",
    "flag": "Flag",
    "method": "Method",
    "low": "Low|Lower limit",
    "high": "High|Upper limit",
    "earlier": "Previous",
}
_ORDERS = (
    "name result unit range",
    "name result range unit",
    "name result flag unit range",
    "name flag result range unit",
    "name unit range result",
    "name range result unit flag",
    "name method result unit range",
    "name result unit range method",
    "name result earlier unit range",
    "name result unit low high",
    "name result range",
)
_METHODS = ("Photometry", "ISE Indirect", "Calculated", "Enzymatic", "CLIA")
_WORDINGS = {
    "range": "{} range|normal range for {}|reference interval of {}|{} reference range|{} at Range|{} limits",
    "high": "upper limit of {}|{} upper limit|upper limit of normal for {}|top of the {} range|{} ULN",
    "low": "lower limit of {}|{} lower limit|lowest normal {}|lower reference limit for {}",
}
_DRUGS = (
    ("Norad|Noradrenaline|Norepi", "noradrenaline|norepinephrine|norad", "4mg/50ml|8 mg/50 ml|8mg in 100ml"),
    ("Propofol|Prop", "propofol", "1%|10 mg/ml"),
    ("Fent|Fentanyl", "fentanyl", "50mcg/ml|2500mcg/50ml"),
    ("Actrapid|Insulin", "insulin", "50 units/50ml"),
    ("Vaso|Vasopressin", "vasopressin", "20 units/50ml"),
    ("Esmolol", "esmolol", "10mg/ml"),
)
_SETTINGS = (
    ("PEEP|PEEP (cmH2O)", "PEEP", 5, 14),
    ("Vt|TV (ml)|Tidal vol", "tidal volume", 320, 560),
    ("Set RR|Vent rate|Set rate", "ventilator rate|set respiratory rate", 12, 26),
    ("PS|P supp", "pressure support", 6, 18),
    ("PIP|Ppeak", "peak pressure|peak inspiratory pressure", 22, 38),
    ("Pplat|Plateau", "plateau pressure", 15, 21),
)
_GAS = (
    ("pH", "pH", 7.1, 7.5, 2),
    ("pCO2|PaCO2", "PaCO2|carbon dioxide", 4, 9, 1),
    ("pO2|PaO2", "PaO2|pO2", 9.1, 16, 1),
    ("HCO3|Bicarb", "bicarbonate", 17, 32, 1),
    ("BE|Base excess", "base excess", -8, -1, 1),
    ("Lac|Lactate", "lactate", 0.6, 3.9, 1),
)


class Report:
    """One page. Each public method draws a kind of layout on it, and returns calls about it."""

    def __init__(self, seed: str) -> None:
        self.rng = rng = Random(seed)
        self.size, self.typeface = rng.randint(17, 24), rng.choice(list(TYPEFACES))
        self.paper = Paper(self.size * 110, self.size * 70)
        self.pitch, self.gap = rng.uniform(1.5, 2.1) * self.size, rng.uniform(1.5, 4) * self.size
        self.rules = rng.choice(("none", "rows", "grid"))
        self.y, self.right = 2.0 * self.size, 0.0
        self.between = rng.choice(("{} - {}", "{} - {}", "{}-{}", "{} – {}", "{} to {}"))
        self.below = rng.choice(("up to {}", "<{}", "< {}", "Upto {}"))
        start, step = rng.randint(0, 8), rng.randint(1, 3)
        self.times = [f"{start + step * place:02}:00" for place in range(5)]

    def lab_columns(self) -> list[Call]:
        self._letterhead()
        return self._panel(self.rng.sample(_TESTS, 7), self.rng.choice(_ORDERS).split())

    def lab_sections(self) -> list[Call]:
        self._letterhead()
        return self._panel(self.rng.sample(_TESTS, 6), self.rng.choice(_ORDERS).split(), remarks=True)

    def lab_two_panels(self) -> list[Call]:
        self._letterhead()
        tests, order, top = (
            self.rng.sample(_TESTS, 9),
            self.rng.choice(_ORDERS[:2] + _ORDERS[-1:]).split(),
            self.y,
        )
        is_beside, self.gap = self.rng.random() < 0.6, min(self.gap, 2.0 * self.size)
        calls = self._panel(tests[:5], order)
        self.y = top if is_beside else self.y + self.pitch
        return calls + self._panel(tests[5:], order, left=self.right + self.size if is_beside else 0)

    def lab_no_headings(self) -> list[Call]:
        self._letterhead()
        self.between, self.below = (
            self.rng.choice(("({})", "{}")).format(f) for f in (self.between, self.below)
        )
        return self._panel(self.rng.sample(_TESTS, 7), ["name", "result", "unit", "range"], headed=False)

    def lab_cumulative(self) -> list[Call]:
        self._letterhead()
        dates, calls = [f"{day:02}/03/2025" for day in sorted(self.rng.sample(range(10, 28), 3))], []
        rows = [[self._any(_HEADINGS["name"]), *dates, "Units", self._any(_HEADINGS["range"])]]
        for test in self.rng.sample(_TESTS, 5):
            results, (limits, known) = [self._result(test)[0] for _ in dates], self._limits(test)
            rows.append([self._any(test.printed), *results, test.unit, limits])
            calls += [(f"{self._any(test.asked)} at last", results[-1]), self._limit_call(test, known)]
        self._table(rows if self.rng.random() < 0.5 else [[row[0], *row[:3:-1], *row[1:4]] for row in rows])
        return calls

    def infusions(self) -> list[Call]:
        style, at = self.rng.choice(("legend", "label", "column", "dose", "list")), self.rng.randrange(5)
        self._line("ICU chart", "bold")
        rows, calls = [["Time", *["Syringe"] * (style == "column"), *self.times]], []
        rows.append(["HR", *[""] * (style == "column"), *self._numbers(60, 130)])
        rows = [["Drug", "Concentration", "Rate (ml/h)"]] if style == "list" else rows
        for printed, asked, strengths in self.rng.sample(_DRUGS, 3):
            name, strength, rates = (
                self._any(printed),
                self._any(strengths),
                self._numbers(1, 24, self.rng.randrange(2)),
            )
            said, when = self._any(asked), "" if style == "list" else f" at {self.times[at]}"
            if style == "legend":
                self._line(f"{printed.split('|')[-1]}: {strength}")
            rows += {
                "label": [[f"{name} {strength} (ml/h)", *rates]],
                "column": [[f"{name} (ml/h)", strength, *rates]],
                "dose": [[f"{name} (mcg/kg/min)", *self._numbers(0.02, 0.6, 2)], [f"{name} (ml/h)", *rates]],
                "list": [[name, strength, rates[at]]],
            }.get(style, [[self._any(f"{name}|{name} ml/h"), *rates]])
            calls.append((self._any("{} rate|rate of {}|{} infusion rate").format(said) + when, rates[at]))
            calls.append(
                (f"{said} dose{when}", rows[-2][at + 1])
                if style == "dose"
                else (f"{said} strength", strength)
            )
        self._table(rows)
        return calls

    def ventilator(self) -> list[Call]:
        self._line("Ventilation record", "bold")
        rows = [
            ["Time", *self.times],
            ["BP", *(f"{high}/{int(high) - 45}" for high in self._numbers(100, 160))],
        ]
        rows, at, calls = [*rows, ["RR", *self._numbers(27, 34)]], self.rng.randrange(5), []
        for printed, asked, low, high in self.rng.sample(_SETTINGS, 5):
            rows.append([self._any(printed), *self._numbers(low, high)])
            calls.append((f"{self._any(asked)} at {self.times[at]}", rows[-1][at + 1]))
        self._table(rows if self.rng.random() < 0.6 else [list(row) for row in zip(*rows, strict=True)])
        settings = "; ".join(value for _, value in calls)
        return [*calls, (f"{self._any('vent|ventilator')} settings at {self.times[at]}", settings)]

    def gases(self) -> list[Call]:
        self._line("ICU chart", "bold")
        pressures = [f"{high}/{int(high) - 45}" for high in self._numbers(100, 160)]
        self._table([["Time", *self.times], ["HR", *self._numbers(60, 130)], ["Blood pressure", *pressures]])
        times = [
            f"{hour:02}:{self.rng.randrange(10, 60, 5)}" for hour in sorted(self.rng.sample(range(2, 14), 3))
        ]
        rows = [["Time", *times]] + [[self._any(name), *self._numbers(*form)[:3]] for name, _, *form in _GAS]
        style, at = self.rng.choice(("across", "down", "lines")), self.rng.randrange(3)
        self.y += self.pitch
        if style == "lines":
            colon, space = self._any("|:"), self._any(",  |   ")
            for place, time in enumerate(times, 1):
                self._line(f"ABG {time}   " + space.join(f"{row[0]}{colon} {row[place]}" for row in rows[1:]))
        else:
            self._line("Arterial blood gases", "bold")
            self._table(rows if style == "across" else [list(row) for row in zip(*rows, strict=True)])
        values = [row[at + 1] for row in rows[1:]]
        calls = [
            (f"{self._any(gas[1])} at {times[at]}", value) for gas, value in zip(_GAS, values, strict=True)
        ]
        whole = self._any("the {} blood gas|ABG at {}|blood gas at {}|{} gas").format(times[at])
        return [*self.rng.sample(calls, 3), (whole, "; ".join(values)), ("pH on the last gas", rows[1][-1])]

    def _letterhead(self) -> None:
        self._line(self._any("Example Pathology|Laboratory report|Department of Biochemistry"), "bold")
        self._line("Name: Sam Placeholder      Age: 54 years      Sex: M")
        self._line("Collected: 12/03/2025 06:40      Reported: 12/03/2025 09:15")
        self.y += self.pitch / 2

    def _panel(
        self,
        tests: list[Test],
        order: list[str],
        *,
        left: float = 0,
        remarks: bool = False,
        headed: bool = True,
    ) -> list[Call]:
        rows, calls = [[self._any(_HEADINGS[role]) for role in order]] * headed, []
        flagged, method = self._any("{} {}|{} ({})|{1} {0}|{}{}"), self._any("Method: {}|({})|{}")
        for index, test in enumerate(tests):
            (result, flag), (limits, known) = self._result(test), self._limits(test)
            shown = flagged.format(result, flag) if flag and "flag" not in order else result
            row = {"name": self._any(test.printed), "unit": test.unit, "range": limits, "flag": flag, **known}
            row |= {"result": shown if "unit" in order else f"{shown} {test.unit}"}
            row |= {"method": self.rng.choice(_METHODS), "earlier": self._result(test)[0]}
            if remarks and index % 3 == 0:
                rows.append([self._any("BIOCHEMISTRY|Routine profile|Other tests|HAEMATOLOGY")])
            rows.append([row.get(role, "") for role in order])
            if remarks and "method" not in order:
                rows.append([" " + method.format(row["method"])])
            if "low" in order and len(known) < 3:
                del known["range"]
            calls += [(self._any(test.asked), result), self._limit_call(test, known)]
        self._table(rows, left, headed)
        return calls

    def _result(self, test: Test) -> tuple[str, str]:
        low, high = test.low or 0, test.high or 2 * (test.low or 0)
        value = round(
            self.rng.uniform(max(low - (high - low) / 3, high / 10), high + (high - low) / 3), test.decimals
        )
        if test.low is None and value < high / 3:
            return f"<{high / 2:.{test.decimals}f}", ""
        return f"{value:.{test.decimals}f}", "L" if value < low else "H" if test.high and value > high else ""

    def _limits(self, test: Test) -> tuple[str, dict[str, str]]:
        """The range as printed, and each thing that can be asked about it."""
        ends = {end: f"{n:.{test.decimals}f}" for end, n in (("low", test.low), ("high", test.high)) if n}
        form = self.between if len(ends) == 2 else self.below if test.high else "> {}"
        printed = form.format(*ends.values())
        return printed, {"range": printed.strip("()"), **ends}

    def _limit_call(self, test: Test, known: dict[str, str]) -> Call:
        end = self.rng.choice(list(known))
        return self._any(_WORDINGS[end]).format(self._any(test.asked)), known[end]

    def _any(self, choices: str) -> str:
        return self.rng.choice(choices.split("|"))

    def _numbers(self, low: float, high: float, decimals: int = 0) -> list[str]:
        return [f"{self.rng.uniform(low, high):.{decimals}f}" for _ in self.times]

    def _line(self, text: str, style: str = "regular") -> None:
        self._write(2 * self.size, text, style)
        self.y += self.pitch

    def _table(self, rows: Sequence[list[str]], left: float = 0, headed: bool = True) -> None:
        """A row of one text is a section's heading or, if it starts with a space, a method in small type."""
        full, face = [row for row in rows if len(row) > 1], font(self.typeface, self.size, "bold")
        widths = [max(map(face.getlength, column)) + self.gap for column in zip(*full, strict=True)]
        edges = [left + 1.5 * self.size + sum(widths[:place]) for place in range(len(widths) + 1)]
        anchors = ["lm", *(self._any("lm|lm|mm|rm") for _ in widths[1:])]
        for index, row in enumerate(rows):
            if row[0].startswith(" "):
                self.y -= self.pitch - 1.15 * self.size
                self._write(edges[0] + self.size / 2, row[0].strip(), "italic", scale=0.75)
                self.y += self.pitch
                continue
            has_method = index + 1 < len(rows) and rows[index + 1][0].startswith(" ")
            top, bottom = self.y - self.pitch / 2, self.y + self.pitch / 2 + has_method * 1.15 * self.size
            for text, anchor, start, end in zip(row, anchors, edges, edges[1:], strict=False):
                x = {"lm": start + self.size / 2, "mm": (start + end) / 2, "rm": end - self.size / 2}[anchor]
                self._write(x, text, "bold" if len(row) == 1 or (headed and not index) else "regular", anchor)
                if self.rules == "grid" and len(row) > 1:
                    self.paper.draw.rectangle((start, top, end, bottom), outline="#888")
            if self.rules == "rows":
                self.paper.draw.line((edges[0], bottom, edges[-1], bottom), fill="#aaa")
            self.y += self.pitch
        self.right = max(self.right, edges[-1])

    def _write(self, x: float, text: str, style: str, anchor: str = "lm", scale: float = 1) -> None:
        self.paper.write(x, self.y, text, font(self.typeface, round(scale * self.size), style), anchor=anchor)

"""Layouts that trip page readers, drawn with fresh values and type."""

from collections.abc import Callable, Sequence
from random import Random

from PIL import Image, ImageDraw, ImageOps

from synth.paper import Paper, font
from synth.photo import photograph
from synth.reports import Call, Report

_LAB_TESTS = (("potassium", 3, 6), ("urea", 2, 20), ("glucose", 3, 15), ("calcium", 1.8, 3))
_LANGUAGES = (
    "Analyse,Ergebnis,Einheit|Kalium,Harnstoff,Glukose,Kalzium",
    "Examen,Résultat,Unité|Potassium,Urée,Glycémie,Calcium",
    "Prueba,Resultado,Unidad|Potasio,Urea,Glucosa,Calcio",
    "Esame,Risultato,Unità|Potassio,Azotemia,Glicemia,Calcio",
    "Exame,Resultado,Unidade|Potássio,Ureia,Glicose,Cálcio",
    "Bepaling,Uitslag,Eenheid|Kalium,Ureum,Glucose,Calcium",
)


class Awkward:
    """One page. Each public method draws a kind of layout on it, and returns a call about it."""

    def __init__(self, seed: str) -> None:
        self.rng = rng = Random(seed)
        self.size = rng.randint(18, 26)
        self.typeface = rng.choice(("sans", "wide", "serif", "slab", "mono"))
        self.paper = Paper(self.size * 56, self.size * 24)
        start, step = rng.randint(0, 9), rng.randint(1, 4)
        self.times = [f"{start + step * place:02}:00" for place in range(4)]
        self.pulses = [str(pulse) for pulse in rng.sample(range(52, 140), 4)]
        self.pressures = [f"{rng.randint(100, 175)}/{rng.randint(50, 89)}" for _ in range(4)]
        self.at, self.across, self.ruled = rng.randrange(4), rng.random() < 0.6, rng.random() < 0.75
        self._write(2, 1.5, "Ward record", "lm")

    def newest_first(self) -> Call:
        self._table([[row[0], *row[:0:-1]] for row in self._vitals()])
        return "HR at last", self.pulses[-1]

    def two_days(self) -> Call:
        dates = ["Date", *["3 June"] * 2, *["4 June"] * 2]
        headings = [dates, ["Time", *self.times[:2] * 2]][:: self.rng.choice((1, -1)) if self.across else 1]
        self._table([*headings, *self._vitals()[1:]], width=6)
        return f"HR at 4 June {self.times[1]}", self.pulses[3]

    def dates_beside_times(self) -> Call:
        form = self.rng.choice(("{}-Jun-2026, {}", "{}/06/2026 {}", "2026-06-{} {}", "{} June {}"))
        stamps = [form.format(day, time) for day in (14, 15) for time in self.times[:2]]
        rows = [["Date and time", *stamps], *self._vitals()[1:]]
        rows = rows if self.rng.random() < 0.5 else [[row[0], *row[:0:-1]] for row in rows]
        self._grid(list(zip(*rows, strict=True)), width=13)
        calls = (("HR at last", 3), ("HR at first", 0), (f"HR at 15 June {self.times[0]}", 2))
        argument, place = self.rng.choice(calls)
        return argument, self.pulses[place]

    def two_levels(self) -> Call:
        rows = [[time, self.pressures[i], self.pulses[i]] for i, time in enumerate(self.times[:2] * 2)]
        self._grid([["Time", "BP", "HR", "BP", "HR"], rows[0] + rows[2][1:], rows[1] + rows[3][1:]])
        self._write(14, 5, "Sitting")
        self._write(26, 5, "Standing")
        return f"Standing BP at {self.times[1]}", self.pressures[3]

    def two_levels_across(self) -> Call:
        pulses, pressures = self.pulses, self.pressures
        if self.across:  # each time spans both postures
            self._grid([["", *["Lying", "Standing"] * 2], ["HR", *pulses], ["BP", *pressures]])
            self._write(14, 5, self.times[0])
            self._write(26, 5, self.times[1])
            return f"{('Lying', 'Standing')[self.at % 2]} HR at {self.times[self.at // 2]}", pulses[self.at]
        rows = [["BP", *pressures[:2]], ["HR", *pulses[:2]], ["BP", *pressures[2:]], ["HR", *pulses[2:]]]
        self._grid([["", *self.times[:2]], *rows], left=8)
        drop = self.rng.choice((0, 1.1))  # level with its first row, or between the two
        self._write(2, 9.3 + drop, "Lying", "lm")
        self._write(2, 13.7 + drop, "Standing", "lm")
        return f"{('Lying', 'Standing')[self.at // 2]} HR at {self.times[self.at % 2]}", pulses[self.at]

    def spanning_titles(self) -> Call:
        names, amounts = ["Oral", "IV", "Urine", "Drain"], self.rng.sample(range(20, 400, 5), 12)
        rows = [[time, *map(str, amounts[4 * i : 4 * i + 4])] for i, time in enumerate(self.times[:3])]
        self._grid([["Time", *names], *rows])
        self._write(14, 5, "Intake")
        self._write(26, 5, "Output")
        return f"{names[self.at]} {('intake', 'output')[self.at // 2]} at {self.times[1]}", rows[1][
            self.at + 1
        ]

    def side_by_side(self) -> Call:
        titles = self.rng.choice((("Bed 11", "Bed 12"), ("Patient B", "Patient A"), ("Room 2", "Room 7")))
        corner = self.rng.choice(("Time", "")) if self.across else "Time"
        for left, first, title in zip((2, 26), (0, 2), titles, strict=True):
            rows = [[row[0], *row[first + 1 : first + 3]] for row in self._vitals()[1:]]
            self._table([[corner, *self.times[:2]], *rows], left=left)
            self._write(left, 5, title, "lm")
        return f"{titles[1]} HR at {self.times[0]}", self.pulses[2]

    def rotated_headings(self) -> Call:
        self._grid([["Time", "", "", "", ""], *self._vitals()[1:]], pitch=4)
        angle = self.rng.choice((90, 90, 270, 45, 60))
        for place, time in enumerate(self.times):
            self._stamp(11 + 6 * place, 8, time, self.size, angle, 255)
        return self._a_pulse()

    def two_line_pressure(self) -> Call:
        parting = self.rng.choice(("\n", "\n", "/\n"))
        halves = [text.replace("/", parting) for text in self.pressures]
        self._table([*self._vitals()[:-1], ["BP", *halves]], pitch=3)
        return f"BP at {self.times[self.at]}", self.pressures[self.at]

    def tick_boxes(self) -> Call:
        options, draw, size = ["Normal", "Soft", "Fluids only", "Nil by mouth"], self.paper.draw, self.size
        self._write(2, 6, "Diet:", "lm")
        for place, option in enumerate(options):
            x, y = (8 + 11 * place, 6) if self.across else (3, 8 + 2 * place)
            self._write(x + 1.6, y, option, "lm")
            left, top = x * size, (y - 0.5) * size
            draw.rectangle((left, top, left + size, top + size), outline="black", width=2)
            strokes = self.rng.choice(([(0.2, 0.5), (0.45, 0.85), (1.1, -0.1)], [(0.15, 0.15), (0.85, 0.85)]))
            if place == self.at:
                draw.line([(left + a * size, top + b * size) for a, b in strokes], fill="#1a2a8a", width=3)
        return "Diet", options[self.at]

    def typed_boxes(self) -> Call:
        options, (start, end) = ["Never", "Former", "Current", "Unknown"], self.rng.choice(("[]", "()"))
        self._write(2, 6, "Smoker:", "lm")
        for place, option in enumerate(options):
            x, y = (8 + 11 * place, 6) if self.across else (3, 8 + 2 * place)
            self._write(
                x, y, f"{start}{self.rng.choice('xX') if place == self.at else ' '}{end} {option}", "lm"
            )
        return "Smoker", options[self.at]

    def dipstick_over_time(self) -> Call:
        rows = [[name, *self.rng.sample(["+", "++", "+++", "−"], 4)] for name in ("Protein", "Ketones")]
        self._grid([["Time", *self.times], *rows, ["pH", "6", "6.5", "7", "5.5"]])
        return f"Ketones at {self.times[self.at]}", rows[1][self.at + 1]

    def plus_and_minus(self) -> Call:
        tests, results = (
            ["Protein", "Ketones", "Nitrites", "Blood"],
            self.rng.sample(["+", "++", "+++", "−"], 4),
        )
        self._grid([["Test", "Result"], *zip(tests, results, strict=True)], width=8)
        return tests[self.at], results[self.at]

    def signed(self) -> Call:
        minus, amounts = self.rng.choice("-−–"), [self.rng.randrange(10, 990, 10) for _ in self.times]
        signs = [minus if place == self.at else self.rng.choice(("+", minus)) for place in range(4)]
        gap = self.rng.choice(("", "", " "))
        balances = [f"{sign}{gap}{amount}" for sign, amount in zip(signs, amounts, strict=True)]
        self._table([*self._vitals()[:2], ["Balance", *balances]])
        return f"Balance at {self.times[self.at]}", f"-{amounts[self.at]}"

    def arrows(self) -> Call:
        rows, self.typeface = self._vitals(), self.rng.choice(("sans", "wide", "serif", "mono"))
        rows[1][self.at + 1] = self.rng.choice(("{} ↑", "{}↑", "{} ↓", "{}↓", "↑{}", "↓ {}")).format(
            self.pulses[self.at]
        )
        self._table(rows)
        if self.rng.random() < 0.5:  # a dark screen
            self.paper.image = ImageOps.invert(self.paper.image).point(lambda level: 30 + level * 0.8)
        return self._a_pulse()

    def footnotes(self) -> Call:
        self._grid(self._vitals())
        mark = self.rng.choice("112234ab*†")
        reach = font(self.typeface, self.size).getlength(self.pulses[self.at]) / 2 / self.size
        x, y = 11 + 6 * self.at + reach + self.rng.uniform(0, 0.12), 9.3 - self.rng.uniform(0.25, 0.45)
        self._write(x, y, mark, "lm", self.rng.uniform(0.58, 0.72))
        self._write(2, 16.5, f"{mark} counted by hand", "lm", 0.7)
        return self._a_pulse()

    def other_language(self) -> Call:
        headings, names = (part.split(",") for part in self.rng.choice(_LANGUAGES).split("|"))
        results = [f"{self.rng.uniform(low, high):.1f}" for _, low, high in _LAB_TESTS]
        rows = [[n, text.replace(".", ","), "mmol/l"] for n, text in zip(names, results, strict=True)]
        self._grid([headings, *rows], width=9)
        return _LAB_TESTS[self.at][0], results[self.at]

    def oxygen_codes(self) -> Call:
        codes = self.rng.sample(("A", "N", "N 2L", "SM", "V28", "V40", "RM", "TM", "CP", "H35", "NIV"), 4)
        self._table([*self._vitals(), ["O2 device", *codes]], width=7)
        return f"oxygen at {self.times[self.at]}", codes[self.at]

    def struck_out(self) -> Call:
        self._grid(self._vitals())
        x, y = (11 + 6 * self.at) * self.size, 9.3 * self.size
        reach = font(self.typeface, self.size).getlength(self.pulses[self.at]) / 2 + 0.4 * self.size
        rise = self.rng.choice((0, self.rng.uniform(0.2, 0.5))) * self.size
        ends = (x - reach, y + rise, x + reach, y - rise)
        self.paper.draw.line(ends, fill="black", width=self.rng.randint(1, 2))
        return self._a_pulse()[0], "not recorded"

    def watermark(self) -> Call:
        self._table(self._vitals())
        words, angle = self.rng.choice(("DRAFT COPY", "DO NOT FILE", "SAMPLE")), self.rng.randint(8, 35)
        self._stamp(17, 10, words, self.rng.randint(3, 6) * self.size, angle, self.rng.randint(40, 110))
        return self._a_pulse()

    def result_cards(self) -> Call:
        for left, name, result in ((2, "Sodium", self.pulses[0]), (26, "Creatinine", self.pulses[1])):
            self._write(left, 5, name, "lm", 1.3)
            self._write(left, 7, "Reference range: 70 - 120 mmol/L", "lm", 0.9)
            self._write(left + self.rng.randint(2, 15), 9.5, result, scale=1.4)
            self.paper.draw.rectangle(
                [edge * self.size for edge in (left, 10.8, left + 18, 11.3)], fill="#4a9"
            )
            self._write(left + 4, 12.3, "70", scale=0.8)
            self._write(left + 14, 12.3, "120", scale=0.8)
        return ("Sodium", "Creatinine")[self.at % 2], self.pulses[self.at % 2]

    def _vitals(self) -> list[list[str]]:
        breaths = [str(self.rng.randint(12, 28)) for _ in self.times]
        return [["Time", *self.times], ["HR", *self.pulses], ["RR", *breaths], ["BP", *self.pressures]]

    def _a_pulse(self) -> Call:
        return f"HR at {self.times[self.at]}", self.pulses[self.at]

    def _table(self, rows: list[list[str]], **sizes: float) -> None:
        self._grid(rows if self.across else list(zip(*rows, strict=True)), **sizes)

    def _grid(
        self, rows: Sequence[Sequence[str]], left: float = 2, width: float = 6, pitch: float = 2.2
    ) -> None:
        """All places are in units of the type's size."""
        for line, row in enumerate(rows):
            for place, text in enumerate(row):
                x, y = left + place * width, 6 + line * pitch
                self._write(x + width / 2, y + pitch / 2, text)
                if self.ruled:
                    edges = [edge * self.size for edge in (x, y, x + width, y + pitch)]
                    self.paper.draw.rectangle(edges, outline="#999")

    def _write(self, x: float, y: float, text: str, anchor: str = "mm", scale: float = 1) -> None:
        self.paper.write(
            x * self.size, y * self.size, text, font(self.typeface, round(scale * self.size)), anchor=anchor
        )

    def _stamp(self, x: float, y: float, text: str, size: int, angle: int, strength: int) -> None:
        mask, centre = Image.new("L", self.paper.image.size), (x * self.size, y * self.size)
        ImageDraw.Draw(mask).text(centre, text, strength, font(self.typeface, size), "mm")
        self.paper.image.paste("black", mask=mask.rotate(angle, Image.Resampling.BICUBIC, center=centre))


KINDS: dict[str, Callable[[Awkward], Call]] = {
    name: draw for name, draw in vars(Awkward).items() if not name.startswith("_")
}
REPORTS: dict[str, Callable[[Report], list[Call]]] = {
    name: draw for name, draw in vars(Report).items() if not name.startswith("_")
}


def drawn(kind: str, seed: str, *, photo: bool = False) -> tuple[Image.Image, list[Call]]:
    """A page of any kind, and the calls about it."""
    if kind in KINDS:
        page = Awkward(f"{kind}-{seed}")
        call = KINDS[kind](page)
        return page.paper.image, [call]
    report = Report(f"{kind}-{seed}")
    calls, image = REPORTS[kind](report), report.paper.image
    _, _, right, bottom = ImageOps.invert(image).getbbox() or (0, 0, *image.size)
    image = image.crop((0, 0, min(right + 30, image.width), bottom + 30))
    return (photograph(image, report.rng, report.rng.uniform(-5, 5))[0] if photo else image), calls

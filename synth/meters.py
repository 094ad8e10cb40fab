"""Seven-segment meters: a blood-pressure cuff, a thermometer, an oximeter and a scale."""

from random import Random

from PIL import Image

from synth.filled import SPLIT_TYPEFACES, Drawn, readings
from synth.paper import Paper, font
from synth.pen import Glyphs
from synth.segments import Segments
from tools.page.box import Box
from tools.page.content import Cell

_CRYSTALS = (("#aab5a0", "#1c211d"), ("#c3c8c2", "#2a2d30"), ("#8f9a86", "#23281f"), ("#9fd4f0", "#10243a"))
_LAMPS = (("#120808", "#ff3524"), ("#05070a", "#58d8ff"), ("#0a0a0a", "#f2f2f2"), ("#060a06", "#56f05a"))
_CASES = (("#f1f1ee", "#222"), ("#dfe3e8", "#1c3b7a"), ("#2b3140", "#eee"))
_MAKERS = ("Veltor", "Cardimet", "HomeWell", "Nuvia M3")


class Meter:
    """One device. Places are in hundredths of its width."""

    def __init__(self, rng: Random, split: str, digits: Glyphs | None) -> None:
        self.rng, self.values, self.unit = rng, readings(rng), rng.uniform(5, 9)
        self.segments, self.typeface = Segments.at_random(rng, digits), rng.choice(SPLIT_TYPEFACES[split])
        (self.case, self.print), (self.glass, self.ink) = rng.choice(_CASES), rng.choice(_CRYSTALS)
        self.is_test = split == "test"

    def cuff(self) -> Drawn:
        side = self.rng.choice(("left", "right", "above") if self.is_test else ("left", "right"))
        left = {"left": 28, "right": 8, "above": 18}[side]
        self._body(125, (left, 14, left + 64, 102))
        names = self.rng.choice((("SYS", "DIA", "PULSE"), ("SYS.", "DIA.", "PUL."), ("SYS", "DIA", "Pulse")))
        texts, boxes = [*self.values["bp"].split("/"), self.values["hr"]], []
        tall = 19 if side == "above" else self.rng.uniform(21, 25)
        if side != "above" and self.rng.random() < 0.5:
            self._write(left + 3, 18, f"{self.rng.randint(1, 12)}:{self.rng.randint(10, 59)} AM", 4, self.ink)
        for name, text, y, height in zip(names, texts, (34, 62, 89), (tall, tall, 0.68 * tall), strict=True):
            boxes.append(self._show(text.rjust(3), left + 62, y, height))
            unit = "/min" if y > 80 else "mmHg"
            if side == "above":
                self._write(left + 22, y - height / 2 - 3.5, f"{name} {unit}", 3.6, self.ink)
            else:
                self._write(7 if side == "left" else 76, y - 3, name, 5.5, self.print)
                self._write(7 if side == "left" else 76, y + 3.5, unit, 3.8, self.print)
        self._write(35, 113, "START / STOP", 4.5, self.print)
        pressure = Cell(label="BP", text=self.values["bp"], unit="mmHg", box=Box.around(boxes[:2]))
        return Drawn(self.paper.image, [pressure, Cell(label="Pulse", text=texts[2], box=boxes[2])])

    def thermometer(self) -> Drawn:
        celsius, fahrenheit = self.values["temp"], f"{float(self.values['temp']) * 1.8 + 32:.1f}"
        return self._one("Temp", *self.rng.choice(((celsius, "°C"), (celsius, "°C"), (fahrenheit, "°F"))))

    def scale(self) -> Drawn:
        return self._one("Weight", f"{self.rng.uniform(42, 130):.1f}", "kg")

    def oximeter(self) -> Drawn:
        self.glass, self.ink = self.rng.choice(_LAMPS)
        stacked, cells = self.rng.random() < 0.5, []
        self._body(100 if stacked else 62, (20, 13, 80, 92) if stacked else (5, 13, 95, 55))
        shown = (("SpO2", self.rng.choice(("%SpO2", "SpO2%")), "spo2"), ("Pulse", "PR bpm", "hr"))
        for place, (label, printed, sign) in enumerate(shown):
            right, y = (72, 35 + 38 * place) if stacked else (48 + 44 * place, 38)
            self._write(right - 28, y - 15, printed, 5, self.ink)
            box = self._show(self.values[sign].rjust(3), right, y, 22 if stacked else 16)
            cells.append(Cell(label=label, text=self.values[sign], box=box))
        return Drawn(self.paper.image, cells)

    def _one(self, label: str, text: str, unit: str) -> Drawn:
        self.glass, self.ink = self.rng.choice(_CRYSTALS + _LAMPS[:2])
        self._body(58, (8, 14, 92, 50))
        box = self._show(text, 77, 32, self.rng.uniform(15, 20))
        self._write(78, self.rng.choice((26, 37)), unit, self.rng.uniform(6, 8), self.ink)
        return Drawn(self.paper.image, [Cell(label=label, text=text, unit=unit, box=box)])

    def _body(self, height: float, window: tuple[float, ...]) -> None:
        self.paper = Paper(100 * self.unit, height * self.unit, self.case)
        edges = [edge * self.unit for edge in window]
        self.paper.draw.rounded_rectangle(edges, 2 * self.unit, self.glass, "#555", self.rng.randint(1, 5))
        self._write(36, 7, self.rng.choice(_MAKERS), 6, self.print)

    def _write(self, x: float, y: float, text: str, size: float, ink: str) -> None:
        face = font(self.typeface, round(size * self.unit), "bold")
        self.paper.write(x * self.unit, y * self.unit, text, face, ink)

    def _show(self, text: str, right: float, y: float, height: float) -> Box:
        mask = self.segments.ink_of(text, self.rng)
        size = (round(mask.width / mask.height * height * self.unit), round(height * self.unit))
        mask = mask.resize(size, Image.Resampling.LANCZOS)
        x, y = round(right * self.unit) - mask.width, round(y * self.unit - mask.height / 2)
        self.paper.image.paste(self.ink, (x, y), mask)
        left, top, right, bottom = mask.point(lambda value: 255 * (value > 128)).getbbox() or (0, 0, 0, 0)
        return self.paper.box(x + left, y + top, x + right, y + bottom)


def meter(rng: Random, split: str = "tune", digits: Glyphs | None = None) -> Drawn:
    kind = rng.choice(("cuff", "cuff", "cuff", "thermometer", "thermometer", "oximeter", "oximeter", "scale"))
    return getattr(Meter(rng, split, digits), kind)()

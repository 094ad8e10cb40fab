"""A bedside monitor's screen. Every number on it is invented."""

from synth.monitors import wave
from synth.paper import Paper, font
from synth.samples.form import MARGIN
from tools.page.box import Box

_GREEN, _CYAN, _YELLOW, _RED, _WHITE = "#3df06a", "#3fdcf5", "#ffe14d", "#ff6b6b", "#eef2f6"


class Monitor(Paper):
    def __init__(self) -> None:
        super().__init__(1280, 860, "#070b12")
        self.boxes: dict[str, Box] = {}
        self.draw.rectangle((0, 0, 1280, 64), fill="#1d2939")
        self.write(MARGIN, 33, "Bed 4", font("sans", 28, "bold"), _WHITE)
        self.write(1280 - MARGIN, 33, "14:32", font("sans", 28, "bold"), _WHITE, "rm")
        self.write(MARGIN, 832, "Synthetic example. Not a real patient.", font("sans", 19), "#8a97a8")
        traces = (("II", 75, _GREEN), ("Pleth", 75, _CYAN), ("Resp", 350, _YELLOW))
        for line, (name, period, ink) in enumerate(traces):
            self._trace(80 + 180 * line, name, period, ink)
        self._tile(900, 80, "HR", "bpm", "112", ("120", "50"), _GREEN)
        self._tile(900, 260, "SpO2", "%", "93", ("100", "90"), _CYAN)
        self._tile(900, 440, "RESP", "rpm", "24", ("30", "8"), _YELLOW)
        self._tile(900, 620, "Temp", "°C", "38.4", ("39.0", "36.0"), _WHITE)
        self._tile(MARGIN, 620, "NIBP", "mmHg", "98/56", ("160", "90"), _RED)
        self.write(490, 766, "(70)", font("sans", 72, "bold"), _RED, "ls")

    def _trace(self, top: int, name: str, period: int, ink: str) -> None:
        self.write(MARGIN, top + 20, name, font("sans", 22), ink)
        points = [(x, top + 135 - 90 * wave(name, x / period % 1)) for x in range(MARGIN, 840)]
        self.draw.line(points, ink, 3, "curve")

    def _tile(
        self, x: int, top: int, label: str, unit: str, text: str, limits: tuple[str, str], ink: str
    ) -> None:
        self.draw.line((0, top + 176, 1280, top + 176), "#1d2939", 2)
        self.write(x, top + 22, label, font("sans", 28, "bold"), ink)
        self.write(x + 110, top + 22, unit, font("sans", 22), ink)
        for line, limit in enumerate(limits):
            self.write(x, top + 85 + 32 * line, limit, font("sans", 22), ink)
        self.boxes[label] = self.write(x + 100, top + 160, text, font("sans", 120, "bold"), ink, "ls")

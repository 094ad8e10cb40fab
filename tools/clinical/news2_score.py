"""The NEWS2 table: National Early Warning Score (NEWS) 2, Royal College of Physicians, London, 2017."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from math import inf

from tools.page.content import Cell

INPUTS = ("rr", "spo2", "oxygen", "sbp", "hr", "acvpu", "temp")
NAMES = {
    "rr": "respirations",
    "spo2": "SpO2",
    "oxygen": "oxygen",
    "sbp": "systolic pressure",
    "hr": "pulse",
    "acvpu": "consciousness",
    "temp": "temperature",
}

# (highest value, points), in rising order
_POINTS: dict[str, tuple[tuple[float, int], ...]] = {
    "rr": ((8, 3), (11, 1), (20, 0), (24, 2), (inf, 3)),
    "spo2": ((91, 3), (93, 2), (95, 1), (inf, 0)),
    "spo2, scale 2": ((83, 3), (85, 2), (87, 1), (inf, 0)),
    "spo2, scale 2, on oxygen": ((83, 3), (85, 2), (87, 1), (92, 0), (94, 1), (96, 2), (inf, 3)),
    "sbp": ((90, 3), (100, 2), (110, 1), (219, 0), (inf, 3)),
    "hr": ((40, 3), (50, 1), (90, 0), (110, 1), (130, 2), (inf, 3)),
    "temp": ((35.0, 3), (36.0, 1), (38.0, 0), (39.0, 1), (inf, 2)),
    "oxygen": ((0, 0), (inf, 2)),  # 0 is air
    "acvpu": ((0, 0), (inf, 3)),  # 0 is alert
}


@dataclass(frozen=True)
class Score:
    parts: dict[str, int]  # points for each recorded input
    notes: tuple[str, ...] = ()  # conversions, and values that could not be used
    not_applicable: str = ""  # why, if NEWS2 is not for this patient
    cells: list[Cell] = field(default_factory=list)  # where the inputs were read, for a sheet
    inputs: dict[str, Cell] = field(default_factory=dict)  # the cell behind each of `parts`, for a sheet

    @property
    def total(self) -> int:
        """A lower bound while inputs are missing."""
        return sum(self.parts.values())

    @property
    def missing(self) -> list[str]:
        return [name for sign, name in NAMES.items() if sign not in self.parts]

    @property
    def band(self) -> str:
        """low, low-medium, medium or high; or incomplete, or not applicable."""
        if self.not_applicable:
            return "not applicable"
        return "incomplete" if self.missing else self._lowest_band

    @property
    def finding(self) -> str:
        if self.not_applicable:
            return "not applicable"
        return f"at least {self.total}" if self.missing else f"{self.total} ({self.band} risk)"

    @property
    def summary(self) -> str:
        if self.not_applicable:
            return f"not applicable ({self.not_applicable})"
        line = self.finding
        if self.missing:
            line += f", {len(self.parts)} of 7 recorded (missing: {', '.join(self.missing)})"
            if self._lowest_band in ("medium", "high"):
                line += f"; already {self._lowest_band} risk"
            elif 3 in self.parts.values():
                line += "; one sign alone scores 3"
        return "; ".join([line, *self.notes])

    @property
    def _lowest_band(self) -> str:
        if self.total >= 5:
            return "high" if self.total >= 7 else "medium"
        return "low-medium" if 3 in self.parts.values() else "low"


def points_for(readings: Mapping[str, Decimal], scale: int) -> dict[str, int]:
    """Unknown oxygen on scale 2 takes the lower of its two scores, so the total stays a lower bound."""
    spo2_row = "spo2" if scale == 1 else "spo2, scale 2" + (", on oxygen" if readings.get("oxygen") else "")
    return {
        sign: next(
            points
            for highest, points in _POINTS[spo2_row if sign == "spo2" else sign]
            if readings[sign] <= highest
        )
        for sign in INPUTS
        if sign in readings
    }

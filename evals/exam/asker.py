"""A chart as a questioner sees it: series of numbers, times, thresholds and windows."""

from dataclasses import dataclass
from typing import NamedTuple

from evals.exam.asking import Voice
from evals.sheets.questions import require
from evals.sheets.sheet import Entry, Row, Sheet, spell_time

VITALS = ("hr", "hr", "sbp", "rr", "spo2", "temp")
_ROUND = {"hr": 5, "sbp": 10, "rr": 2, "spo2": 1, "temp": 0.5}  # people ask about round thresholds


class Series(NamedTuple):
    sign: str
    name: str  # what the question calls it
    values: list[float]
    entries: list[Entry]
    row: Row

    @property
    def rounding(self) -> float:
        """How far a mean moves when rounded as the row is written."""
        return 0.051 if self.sign == "temp" else 0.5

    def only(self, value: float) -> int:
        require(self.values.count(value) == 1)
        return self.values.index(value)


class Threshold(NamedTuple):
    limit: float
    words: str  # such as "above 100"
    passing: list[int]


@dataclass
class Asker(Voice):
    sheet: Sheet

    @property
    def count(self) -> int:
        return len(self.sheet.times)

    def row(self, sign: str) -> Row:
        return self.pick([row for row in self.sheet.rows + self.sheet.facts if row.sign == sign])

    def fact(self, sign: str) -> tuple[float, Entry]:
        entry = self.row(sign).entries[0]
        return entry.values[0], entry

    def series(self, *signs: str) -> Series:
        sign = self.pick(signs or VITALS)
        paired = sign in ("sbp", "dbp") and self.sheet.find("bp")
        row, place = (self.row("bp"), int(sign == "dbp")) if paired else (self.row(sign), 0)
        name = self.word(sign) if sign in VITALS else row.label
        return Series(sign, name, [entry.values[place] for entry in row.entries], row.entries, row)

    def two_series(self) -> tuple[Series, Series]:
        first = self.series()
        return first, self.series(*(sign for sign in VITALS if sign != first.sign))

    def index(self) -> int:
        return self.rng.randrange(self.count)

    def clock(self, index: int) -> str:
        return self.clocks(index)[0]

    def clocks(self, *indices: int) -> list[str]:
        form = self.word("clock")
        return [spell_time(self.sheet.minutes[index], form) for index in indices]

    def hours(self, steps: int) -> int:
        return steps * ((self.sheet.minutes[1] - self.sheet.minutes[0]) % 1440) // 60

    def window(self) -> tuple[slice, dict[str, str]]:
        length = self.rng.randint(3, self.count - 2)
        first = self.rng.randint(0, self.count - length)
        start, end = self.clocks(first, first + length - 1)
        return slice(first, first + length), {"start": start, "end": end}

    def threshold(self, series: Series, side: str = "") -> Threshold:
        """No reading equals the limit, so "above" and "at or above" agree."""
        usual = {"spo2": ("below",), "sbp": ("above", "below"), "hr": ("above", "above", "below")}
        side = side or self.pick(usual.get(series.sign, ("above",)))
        step, values = _ROUND[series.sign], series.values
        limits = [step * n for n in range(int(min(values) / step) - 1, int(max(values) / step) + 3)]
        limits = [limit for limit in limits if series.sign != "spo2" or limit < 100]
        limit = self.pick([limit for limit in limits if limit not in values])
        passing = [index for index, value in enumerate(values) if (value > limit) == (side == "above")]
        return Threshold(limit, f"{self.word(side)} {limit:g}", passing)

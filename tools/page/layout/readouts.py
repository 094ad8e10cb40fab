"""A monitor's or a meter's large numbers, each named by the small label nearest to it."""

import re
from statistics import median
from typing import NamedTuple

from tools.page.layout.grid import Table
from tools.page.ocr.rows import phrases_in
from tools.page.ocr.tokens import Found, Rect, Run, Token, around, is_legible, text_of, written
from tools.page.text.signs import sign_of
from tools.page.text.units import is_unit, split_value

_VITALS = {"hr", "bp", "sbp", "dbp", "map", "rr", "spo2", "temp", "weight", "glucose"}
_VITALS |= {"etco2", "cvp", "icp", "peep", "fio2"}
_DEVICE_NAMES = {
    r"ecg|ekg": "HR",
    r"pul|pr(?:bpm)?": "Pulse",
    r"sp[o0][2z₂]?": "SpO2",
    r"awrr": "RR",
    r"t1": "Temp",
}
_UNITS = {"temp": "°C °F", "weight": "kg lb", "spo2": "%", "glucose": "mmol/L mg/dL"}
_UNITS |= {"hr": "bpm /min", "rr": "rpm /min"}
_BY_UNIT = {"°C": "Temp", "°F": "Temp", "kg": "Weight", "lb": "Weight", "bpm": "Pulse"}
_NUMBER = re.compile(r"\d{2,3}(?:[./]\d{1,3})?")
_WAVE = re.compile(r"(?i)[wmvnhlu]+")  # what a trace is read as
_FARTHEST = 2.0  # from a number to its label, in the number's heights
NO_NUMBER = "No large number could be read beside its label."


class Label(NamedTuple):
    name: str
    words: Run

    @property
    def rect(self) -> Rect:
        return around(self.words)


def vital_named(word: str) -> str:
    """The label that a word on a device stands for, or nothing."""
    word = re.sub(r"(?i)(?:/min|mmhg|\(.*)$", "", word).strip("%.:/ ")
    name = next((name for form, name in _DEVICE_NAMES.items() if re.fullmatch(form, word, re.I)), word)
    return name if len(name) > 1 and not is_unit(name) and sign_of(name) in _VITALS else ""


def readouts(rows: list[Run]) -> Table | None:
    words = [word for row in rows for word in written(row)]
    numbers = [word for word in words if word.medium in ("screen", "segments")]
    if not numbers:
        return None
    line = median([word.rect.height for word in words if word not in numbers] or [0])
    large = [word for word in words if word.rect.height > 1.4 * line and _NUMBER.fullmatch(word.text)]
    numbers += [word for word in large if word not in numbers]
    means = [word for word in words if any(_is_mean(word, number) for number in numbers)]
    numbers = [number for number in numbers if number not in means]
    small = [[word for word in written(row) if word not in numbers + means] for row in rows]
    labels = list(filter(None, map(_label, phrases_in(small))))
    _, named = min((_paired(numbers, labels, below) for below in (False, True)), key=lambda way: way[0])
    cells, used = [], [word for label in named.values() for word in label.words]
    for number in sorted(numbers, key=lambda number: number.rect.y):
        label = named.get(number)
        unit = _unit(number, label, [word for row in small for word in row])
        name = label.name if label else "BP" if "/" in number.text else ""
        if number.medium == "segments":
            name = name or _BY_UNIT.get(unit, "Display")
        if name := name or ("Display" if named else ""):
            cells.append(Found(name, "", number.text, unit, number.rect, is_legible([number])))
            used.append(number)
    cells += [Found("MAP", "", one.text.strip("()"), "mmHg", one.rect, is_legible([one])) for one in means]
    used += means
    if len(cells) > 1:
        # What small numbers are left are alarm limits, which must never pass for readings.
        shown = {sign_of(cell.label) for cell in cells}
        for row in (row for row in small if sum(word.text[0].isdigit() for word in row) < 5):
            for label in (label for label in labels if label.words[0] in row and label not in named.values()):
                used += label.words
                if sign_of(label.name) not in shown:
                    cells.append(Found(label.name, "", "", "", label.rect, False, NO_NUMBER))
            near = [w for w in row if any(_apart(w.rect, n.rect) < 3 * n.rect.height for n in numbers)]
            used += [word for word in near if is_unit(word.text) or re.fullmatch(r"[\d./()-]+", word.text)]
    return Table(cells, used) if cells else None


def _is_mean(word: Token, pressure: Token) -> bool:
    """As in 120/80 (93). A large number has lost its brackets; a small one with none is an alarm limit."""
    halves, mean = re.fullmatch(r"(\d+)/(\d+)", pressure.text), re.fullmatch(r"\(?(\d+)\)?", word.text)
    if not halves or not mean or not int(halves[2]) < int(mean[1]) < int(halves[1]):
        return False
    follows = word.rect.left > pressure.rect.x and word.rect.height < pressure.rect.height
    is_bracketed = "(" in word.text or (follows and word.medium == "screen")
    return is_bracketed and _apart(word.rect, pressure.rect) < pressure.rect.height


def _label(phrase: Run) -> Label | None:
    words = [word for word in phrase if re.search(r"[^\W\d]", word.text) and not is_unit(word.text)]
    words = [word for word in words if not _WAVE.fullmatch(word.text)]
    name = vital_named(text_of(words)) or (vital_named(words[0].text) if 0 < len(words) < 3 else "")
    return Label(name, words) if name else None


def _paired(numbers: Run, labels: list[Label], below: bool) -> tuple[float, dict[Token, Label]]:
    """The nearest pairs first, and their cost in all. A device has labels above or below, not both."""
    options = [(_cost(number, label, below), number, label) for number in numbers for label in labels]
    total = _FARTHEST * len(numbers) + 0.3 * below
    named: dict[Token, Label] = {}
    for cost, number, label in sorted(options, key=lambda option: option[0]):
        if cost < _FARTHEST and number not in named and label not in named.values():
            total, named[number] = total + cost - _FARTHEST, label
    return total, named


def _cost(number: Token, label: Label, below: bool) -> float:
    large, small = number.rect, label.rect
    if ("/" in number.text) != (sign_of(label.name) == "bp") or small.height > large.height:
        return _FARTHEST
    aside = max(0, small.left - large.right, large.left - small.right) / large.height
    over, under = (large.top - small.y) / large.height, (small.y - large.bottom) / large.height
    usual, unusual = (under, over) if below else (over, under)
    return 0.3 * aside + 0.7 * max(0, usual) + (1 + unusual if unusual > 0 else 0)


def _unit(number: Token, label: Label | None, words: Run) -> str:
    """The nearest unit that suits the sign. A meter with no label has only its unit to say what it is."""
    allowed = _UNITS.get(sign_of(label.name) or "", "mmHg kPa %").split() if label else None
    near = []
    for word in words:
        unit = split_value("1 " + word.text.strip("()").replace("℃", "°C").replace("℉", "°F"))[1]
        apart = min(_apart(word.rect, place) for place in (number.rect, *([label.rect] if label else [])))
        if unit and apart < number.rect.height and (allowed is None or unit in allowed):
            near.append((apart, unit))
    return min(near)[1] if near else ""


def _apart(one: Rect, other: Rect) -> float:
    across = max(one.left - other.right, other.left - one.right)
    return max(0, across, one.top - other.bottom, other.top - one.bottom)

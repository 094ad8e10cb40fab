"""Questions about a generated sheet, worded from a split's own file of phrases."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files
from random import Random
from typing import Any, TypeVar

from evals.cases import EvalCase, Expected
from evals.scoring.rules import ABSENT
from synth.sheet import POUND, SIGNS, Entry, Row, Sheet, spell_time

KINDS = ("read", "change", "bmi", "trend", "missing", "extreme", "map", "many-part", "convert")
T = TypeVar("T")


class Unsuitable(Exception):
    """This sheet has nothing to ask a question of that kind about."""


@dataclass
class Question:
    text: str
    parts: list[Expected]
    needs: list[Entry]
    phrase: str = ""  # the same as a noun phrase, to be joined with others

    def as_case(self, id: str, kind: str, image: str) -> EvalCase:
        """Once the page is drawn, and its entries know their boxes."""
        expected = self.parts[0].model_dump()
        if len(self.parts) > 1:
            answer = "; ".join(part.answer for part in self.parts)
            expected = {"answer": answer, "match": "text", "parts": self.parts}
        boxes = list(dict.fromkeys(entry.box for entry in self.needs))
        box = boxes[0] if len(boxes) == 1 else None
        return EvalCase(id=id, kind=kind, image=image, question=self.text, box=box, boxes=boxes, **expected)


def load_wordings(split: str) -> dict[str, Any]:
    return json.loads((files("evals.generate") / "wordings" / f"{split}.json").read_text(encoding="utf-8"))


def _number(
    value: float, within: float = 0, working: Sequence[float] = (), magnitude: bool = False
) -> Expected:
    value = round(value, 1)
    tolerance = round(within / abs(value), 5) if within else 0
    return Expected(
        answer=f"{value:g}", match="number", tolerance=tolerance, working=list(working), magnitude=magnitude
    )


def _text(answer: str) -> Expected:
    return Expected(answer=answer, match="text")


class Asker:
    def __init__(self, sheet: Sheet, wordings: dict[str, Any], rng: Random) -> None:
        self.sheet, self.wordings, self.rng = sheet, wordings, rng
        self.printed = [
            row for row in sheet.rows if (row.sign in SIGNS or row.sign == "bp") and not row.plotted
        ]

    def pick(self, choices: Sequence[T]) -> T:
        if not choices:
            raise Unsuitable
        return self.rng.choice(choices)

    def ask(self, kind: str) -> Question:
        return getattr(self, kind.replace("-", "_"))()

    def read(self) -> Question:
        row = self.pick(self.printed)
        index = self.pick(self._filled(row))
        entry = row.entries[index]
        expected = _text("{:g}/{:g}".format(*entry.values)) if row.sign == "bp" else _number(entry.values[0])
        return self._worded("read", expected, [entry], sign=self._name(row), time=self._time(index))

    def change(self) -> Question:
        row = self.pick(self.printed)
        filled = [(index, row.entries[index]) for index in self._filled(row)]
        pairs = [(a, b) for a in filled for b in filled if a[0] < b[0] and a[1].values[0] != b[1].values[0]]
        (start, first), (end, last) = self.pick(pairs)
        change = last.values[0] - first.values[0]
        return self._worded(
            "change",
            _number(change, working=first.values + last.values, magnitude=True),
            [first, last],
            sign=self._name(row, one_number=True),
            start=self._time(start, form := self.rng.choice(self.wordings["clocks"])),
            end=self._time(end, form),
            **self.wordings["up" if change > 0 else "down"],
        )

    def extreme(self) -> Question:
        row = self.pick([row for row in self.printed if row.trend != "stable"])
        entries = [row.entries[index] for index in self._filled(row)]
        which, choose = self.rng.choice((("highest", max), ("lowest", min)))
        expected = _number(choose(entry.values[0] for entry in entries))
        most = self.rng.choice(self.wordings[which])
        return self._worded("extreme", expected, entries, sign=self._name(row, one_number=True), most=most)

    def trend(self) -> Question:
        row = self.pick([row for row in self.sheet.rows if row.trend])
        entries = [row.entries[index] for index in self._filled(row)]
        return self._worded("trend", _text(row.trend), entries, sign=self._name(row))

    def bmi(self) -> Question:
        height, weight = self._row("height").entries[0], self._row("weight")
        centimetres, written = height.values[0], weight.entries[0].values[0]
        kilograms = written * POUND if weight.unit == "lb" else written
        working = [centimetres, centimetres / 100, written]
        if weight.unit == "lb":
            inches = round(centimetres / 2.54)
            working += [inches, *divmod(inches, 12), round(kilograms, 1), round(centimetres, 1)]
        expected = _number(kilograms / (centimetres / 100) ** 2, 0.11, [round(value, 3) for value in working])
        return self._worded("bmi", expected, [height, *weight.entries], which=self._which_weight())

    def map(self) -> Question:
        rows = [row for row in self.sheet.rows if row.sign in ("bp", "sbp", "dbp")]
        index = self.pick(self._filled(rows[0]))
        entries = [row.entries[index] for row in rows]
        systolic, diastolic = (value for entry in entries for value in entry.values)
        expected = _number((systolic + 2 * diastolic) / 3, 0.5, (systolic, diastolic))
        return self._worded("map", expected, entries, time=self._time(index))

    def convert(self) -> Question:
        row = self.pick(
            [row for row in [*self.printed, self._row("weight")] if row.sign in ("temp", "weight")]
        )
        index = self.pick(self._filled(row))
        entry = row.entries[index]
        value = entry.values[0]
        unit, converted, within = {
            "°C": ("°F", value * 1.8 + 32, 0.11),
            "°F": ("°C", (value - 32) / 1.8, 0.11),
            "kg": ("lb", value / POUND, 0.6),
            "lb": ("kg", value * POUND, 0.5),
        }[row.unit]
        words = {"unit": self.rng.choice(self.wordings["units"][unit]), "which": self._which_weight()}
        expected = _number(converted, within, [value])
        return self._worded(f"convert_{row.sign}", expected, [entry], time=self._time(index), **words)

    def missing(self) -> Question:
        """Worded exactly like a question that has an answer: a gap, or a sign that was never charted."""
        gaps = [(row, i) for row in self.printed for i, entry in enumerate(row.entries) if not entry.values]
        if gaps and self.rng.random() < 0.7:
            row, index = self.rng.choice(gaps)
            name, needs = self._name(row), [row.entries[index]]
        else:
            uncharted = [sign for sign in self.wordings["signs"] if not self.sheet.find(sign)]
            sign = self.pick([sign for sign in uncharted if sign not in ("bp", "sbp")])
            name, needs = self.rng.choice(self.wordings["signs"][sign]), []
            index = self.rng.randrange(len(self.sheet.times))
        return self._worded("read", _text(ABSENT), needs, sign=name, time=self._time(index))

    def many_part(self) -> Question:
        kinds = self.rng.sample(
            ("read", "change", "extreme", "trend", "bmi", "map"), self.rng.choice((2, 2, 3))
        )
        asked = [self.ask(kind) for kind in kinds]
        form = self.rng.choice(self.wordings[f"join_{len(asked)}"])
        text = form.format(*(question.phrase for question in asked), q=[question.text for question in asked])
        return Question(text, [q.parts[0] for q in asked], [entry for q in asked for entry in q.needs])

    def _worded(self, kind: str, expected: Expected, needs: list[Entry], **words: str) -> Question:
        text, phrase = (
            self.rng.choice(self.wordings[form][kind]).format(**words) for form in ("questions", "phrases")
        )
        text = text.replace("..", ".")  # a time may end in a full stop
        return Question(text[0].upper() + text[1:], [expected], needs, phrase)

    def _name(self, row: Row, one_number: bool = False) -> str:
        """Mostly not the name that is printed."""
        names = self.wordings["signs"]["sbp" if row.sign == "bp" and one_number else row.sign]
        others = [name for name in names if name.lower() != row.label.lower()]
        return self.rng.choice(others if others and self.rng.random() < 0.8 else names)

    def _time(self, index: int, form: str = "") -> str:
        minutes, form = self.sheet.minutes[index], form or self.rng.choice(self.wordings["clocks"])
        named = self.wordings["named_times"].get(str(minutes))
        return named if named and ("{h}" in form or self.rng.random() < 0.3) else spell_time(minutes, form)

    def _which_weight(self) -> str:
        return self.wordings["todays_weight"] if self.sheet.find("earlier_weight") else ""

    def _row(self, sign: str) -> Row:
        return self.pick([row for row in [self.sheet.find(sign)] if row])

    def _filled(self, row: Row) -> list[int]:
        return [index for index, entry in enumerate(row.entries) if entry.values]

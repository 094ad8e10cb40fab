"""Fills a kind's slots from an invented page: its labels as people say them, its times, a likely limit."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from decimal import Decimal

from teach.pages import Specimen, Topic, absent_name, any_drug
from teach.pages.words import FIELDS
from teach.wording import spell
from teach.work import Unsuitable, Work, require
from tools.clinical.measures import built_in
from tools.maths.charted import reading_of
from tools.page.content import Cell
from tools.page.text.times import minutes, time_of

_ROLES = {"row": ("row",), "words": ("words",), "field": ("field", "amount"), "series": ("series",)}
_ROLES |= {role: (role,) for role in ("infusion", "test", "drug", "amount", "item")}
_OTHER_UNITS = {
    "°C": "<F|°F|Fahrenheit>",
    "°F": "<C|°C|Celsius>",
    "kg": "<lb|pounds|lbs|g|stone>",
    "lb": "<kg|kilos|kilograms>",
    "cm": "<m|inches|metres|feet>",
    "kPa": "<mmHg>",
    "mmHg": "<kPa>",
    "mL": "<L|litres>",
    "g/L": "<g/dL>",
    "g/dL": "<g/L>",
    "mg/L": "<mg/dL>",
    "mmol/L": "<mg/dL>",
    "µmol/L": "<mg/dL>",
    "mg/dL": "<mmol/L|umol/L|µmol/L>",
}
_WORDS = {
    "pt": "<he|she|the patient|this patient|the pt|our patient|bed 4|this lady|this gentleman|my patient>",
    "his": "<his|her|the|the patient's|their|the pt's>",
    "h": "<2|3|4|4|6|6|8|12|12>",
    "perkg": "<0.1|0.15|0.5|1|1.5|2|2.5|3|4|5|6|7|7.5|8|10|12|15|20|25|30|40|50> <mg|mg|mg|mg|mcg|units>/kg",
}
_WINDOWS = (
    "<since|since|after|after|from> {a}",
    "<before|before|until|up to> {b}",
    "<between {a} and {b}|from {a} to {b}>",
    "<between {a} and {b}|from {a} to {b}>",
    "<in|over|for|during> the <last|last|past> <2|3|4|6|8|12|four|six|three|twelve> <hours|hours|h|hrs>",
    "<overnight|overnight|this morning|this afternoon|this evening|<in|over> the first <3|4|6> hours>",
)


@dataclass
class Slots(dict[str, str]):
    """Each is filled when it is first asked for, and keeps its value through a thread."""

    specimen: Specimen | None
    work: Work
    own: dict[str, str] = field(default_factory=dict)
    topics: dict[str, Topic] = field(default_factory=dict)
    unmatched: dict[str, str] = field(
        default_factory=dict
    )  # names that the tools do not know, and their labels
    _times: list[str] = field(default_factory=list)

    def __missing__(self, slot: str) -> str:
        name, place = slot.rstrip("23"), int(slot[-1]) if slot[-1] in "23" else 1
        if slot in self.own:
            value = self._own(self.own[slot])
        elif name in _WORDS:
            value = spell(_WORDS[name], self.work.rng)
        elif name.startswith("printed_"):
            value = self._printed(name.removeprefix("printed_").replace("_", " "))
        elif name in _ROLES:
            value = self._named(slot, _ROLES[name])
        else:
            fill: Callable[[int], str] = getattr(self, f"_{name}")
            value = fill(place)
        require(place == 1 or value not in (self.get(name), self.get(f"{name}2")), "Two slots are alike.")
        return self.setdefault(slot, value)

    def fill(self, template: str) -> str:
        for slot in sorted(
            re.findall(r"\{([a-z]\w*)\}", template), key=lambda s: s.rstrip("23") not in _FIRST
        ):
            self[slot]
        return re.sub(r"\{([a-z]\w*)\}", lambda slot: self[slot[1]], template)

    @property
    def page(self) -> Specimen:
        if self.specimen is None:
            raise Unsuitable("It needs a page.")
        return self.specimen

    def _own(self, spread: str) -> str:
        """One value of "2..99", "0.5..9/0.5" or "2..9 or 10..90/10"; or else a choice of words."""
        if not re.match(r"-?[\d.]+\.\.", spread):
            return self.fill(spell(spread, self.work.rng))
        bounds, _, written_step = self.work.pick(spread.split(" or ")).partition("/")
        low, high = map(Decimal, bounds.split(".."))
        step = Decimal(written_step or f"1e{low.as_tuple().exponent}")
        return f"{(low + step * self.work.rng.randint(0, int((high - low) / step))).normalize():f}"

    def _named(self, slot: str, roles: tuple[str, ...]) -> str:
        free = [topic for topic in self.page.topics if topic not in self.topics.values()]
        is_gas = self.page.kind == "gas" and roles == ("test",)
        topic = self.topics[slot] = self.work.pick([t for t in free if t.role in roles + ("row",) * is_gas])
        name = self.work.pick(topic.names)
        return self._as_the_tools_know(name, topic)

    def _printed(self, name: str) -> str:
        """What a question only implies, such as the tax or a chart's one series. The index has its label."""
        topics = [topic for topic in self.page.topics if name in (topic.role, *topic.names)]
        require(len(topics) == 1, f"The page has no one {name}.")
        return topics[0].label if name == topics[0].role else self._as_the_tools_know(name, topics[0])

    def _as_the_tools_know(self, name: str, topic: Topic) -> str:
        found = self.work.tools["crop"](name, self.work.context)
        if found.cells and found.cells[0].label == topic.label and not found.caveat:
            return name
        if found.ok:
            return topic.label
        self.unmatched[name] = topic.label
        return name

    def _cells(self, *slots: str) -> list[Cell]:
        topic = next((self.topics[slot] for slot in slots if slot in self.topics), None)
        return [cell for cell in self.page.page.row(topic.label) if cell.text] if topic else []

    def _clock(self) -> list[str]:
        columns = dict.fromkeys(cell.column for cell in self.page.page.cells)
        return [column for column in columns if re.fullmatch(r"\d\d:\d\d", column)]

    def _t(self, place: int) -> str:
        if not self._times:
            clock = self._clock()
            require(len(clock) > 2, "The page has too few times.")
            places = sorted(self.work.rng.sample(range(len(clock)), 3))
            if self.work.chance(0.5) and places[2] - places[0] > 1:  # so that the second is as often the last
                places[1] = places[2]
            self._times = self._spelt([clock[at] for at in places])
        return self._times[place - 1]

    def _odd(self, place: int) -> str:
        time = minutes(self.work.pick(self._clock()[:-1])) + self.work.pick((10, 15, 20, 25, 30, 40, 45))
        return self._spelt(["{:02}:{:02}".format(*divmod(time % 1440, 60))])[0]

    def _window(self, place: int) -> str:
        clock = self._clock()
        require(len(clock) > 3, "The page has too few times.")
        start = self.work.rng.randrange(len(clock) - 2)
        a, b = self._spelt([clock[start], self.work.pick(clock[start + 2 :])])
        return spell(_WINDOWS, self.work.rng).format(a=a, b=b)

    def _spelt(self, times: list[str]) -> list[str]:
        style, spelt = self.work.pick(("clock",) * 6 + ("bare", "bare", "", "", " ", " ")), []
        for time in times:
            hour, minute = int(time[:2]), time[2:].replace(":00", "")
            spoken = f"{hour % 12 or 12}{minute}{style}{'ap'[hour > 11]}m"
            if time in ("00:00", "12:00") and len(style) < 2:
                spoken = "midnight" if hour == 0 else self.work.pick(("noon", "midday"))
            spelt.append({"clock": time, "bare": time.replace(":", "")}.get(style, spoken))
        return spelt

    def _n(self, place: int) -> str:
        names = [
            f"{name}{place if place > 1 else ''}"
            for name in ("row", "test", "series", "amount", "infusion", "item")
        ]
        cells = [
            cell
            for cell in self._cells(*names)
            if time_of(cell.column) or not cell.column or "series" in self
        ]
        numbers = [
            item.number for cell in cells or self._cells(*names) if not (item := reading_of(cell)).is_word
        ]
        for name in ("measure", "score") if not numbers else ():
            if name in self:
                found = self.work.tools["calc"](f"mean({self[name]})", self.work.context)
                numbers = [
                    Decimal(f"{found.value or 0:.{1 if 2 < (found.value or 0) < 10 else 2}g}").normalize()
                ]
        # Mostly a round figure within the readings, so that some meet it and some do not.
        step = _finest_step(self.work.pick(numbers))
        low, high = min(numbers), max(numbers)
        if low == high or self.work.chance(0.12):
            low, high = low - abs(low) / 12, high + abs(high) / 12
        number = low + (high - low) * Decimal(self.work.rng.random())
        step *= self.work.pick([size for size in (1, 5, 5, 10, 10) if size * step <= high - low] or [1])
        return f"{(round(number / step) * step).normalize():f}"

    def _word(self, place: int) -> str:
        self["words"]
        word = self.work.pick(sorted({cell.text for cell in self._cells("words") if time_of(cell.column)}))
        return word.lower() if len(word) > 4 or self.work.chance(0.15) else word

    def _category(self, place: int) -> str:
        return self.work.pick([cell.column for cell in self.page.page.cells if cell.column])

    def _bar(self, place: int) -> str:
        """A category on a chart of one series, where its name alone tells which value is meant."""
        self["printed_series"]
        return self["category" if place == 1 else f"category{place}"]

    def _period(self, place: int) -> str:
        """A year, a month or the like; the second is later than the first."""
        columns = list(dict.fromkeys(cell.column for cell in self.page.page.cells))
        require(columns[0].isdigit() or columns[0] in ("Jan", "Q1", "Monday"), "It does not run over time.")
        return self._in_order("period", columns, place)

    def _day(self, place: int) -> str:
        """A date that heads a column of results."""
        columns = dict.fromkeys(cell.column for cell in self.page.page.cells)
        return self._in_order("day", [column for column in columns if column[:1].isdigit()], place)

    def _in_order(self, slot: str, columns: list[str], place: int) -> str:
        return self.work.pick(columns[:-1] if place == 1 else columns[columns.index(self[slot]) + 1 :])

    def _noted(self, place: int) -> str:
        """Something that the page speaks of only in a sentence."""
        prose = " ".join(cell.text for cell in self.page.page.cells if cell.text.endswith("."))
        found = self.work.pick(re.findall(rf"(?i)\b(?:{FIELDS['notes']['subjects']})\b", prose))
        return found if found[1].isupper() else found.lower()

    def _unit(self, place: int) -> str:
        cells = self._cells("row", "test", "amount", "field")
        unit = reading_of(cells[0]).unit if cells else ""
        require(unit in _OTHER_UNITS, "There is no other unit.")
        return self.work.pick(_OTHER_UNITS[unit].strip("<>").split("|"))

    def _measure(self, place: int, over_time: bool = True) -> str:
        measures = [
            m
            for m in built_in()
            if "flows" not in m.formula[0] and m.title not in ("Age", "Altered mentation")
        ]
        for measure in self.work.rng.sample(measures, len(measures)):
            name = self.work.pick([measure.title, measure.title, *measure.names])
            name = name if name[1:2].isupper() or "/" in name else name.lower()
            with suppress(Unsuitable):
                found = self.work.tools["crop"](name, self.work.context)
                require(found.ok and found.source and (found.value is None) == over_time)
                return name
        raise Unsuitable("The page allows no measure.")

    def _score(self, place: int) -> str:
        return self._measure(place, over_time=False)

    def _doseunit(self, place: int) -> str:
        strength = self.work.tools["crop"](f"{self['infusion']} strength", self.work.context).text
        if re.search(r"(?i)units?\b|\biu\b", strength):
            return spell("<units/h|units/hr|units/min|units/kg/h>", self.work.rng)
        return spell(
            "<mcg/kg/min|mcg/kg/min|mcg/kg/min|mg/h|mg/kg/h|mcg/min|mcg/h|mcg/kg/h|mg/hr>", self.work.rng
        )

    def _rate(self, place: int) -> str:
        return f"{self._own('0.05..0.5/0.05 or 1..12')} {self['doseunit']}"

    def _anydrug(self, place: int) -> str:
        is_charted = self.specimen and self.specimen.kind == "drugs" and self.work.chance(0.5)
        return self._named("anydrug", ("drug",)) if is_charted else any_drug(self.work.rng)

    def _absent(self, place: int) -> str:
        return absent_name(self.page, self.work.rng)


_FIRST = {*_ROLES, "measure", "score"}  # other slots depend on these


def _finest_step(number: Decimal) -> Decimal:
    return Decimal(1).scaleb(min(int(number.as_tuple().exponent), 0))

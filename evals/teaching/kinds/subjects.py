"""What a question is about, in the asker's words and under the name that the tools are given."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from evals.sheets.questions import Unsuitable, require
from evals.teaching.pages.document import Document
from evals.teaching.wording import capitalised, spell, with_unit, words
from evals.teaching.work import Work
from tools.page.content import Cell
from tools.page.lookup.find import cells_named
from tools.page.lookup.telling import number_in
from tools.routing import PAGE_PREFIX
from tools.tool import Result

# The tools find these under any label, so the model learns one name for each. All else goes by its label.
USUAL_NAMES = {"hr": "HR", "bp": "BP", "sbp": "systolic", "dbp": "diastolic", "rr": "RR", "spo2": "SpO2"}
USUAL_NAMES |= {"temp": "Temp", "glucose": "Glucose", "urine": "Urine", "pain": "Pain", "map": "MAP"}
USUAL_NAMES |= {"weight": "Weight", "height": "Height", "total": "Total", "date": "Date"}
_NOT_NUMBERS = ("oxygen", "acvpu", "total")
_ABSENT = 0.05


@dataclass
class Subject:
    sign: str
    name: str
    words: str
    cells: list[Cell]  # none if the page lacks it

    @property
    def numbers(self) -> list[float]:
        return [number for cell in self.cells if (number := number_in(cell)) is not None]

    @property
    def unit(self) -> str:
        return next((cell.unit for cell in self.cells if cell.unit), "")


class Limit(NamedTuple):
    """A threshold, such as "over 100 bpm"."""

    words: str
    test: str  # "> 100"
    passes: str  # as a verb: "exceed 100"


def page_of(work: Work, *kinds: str) -> Document:
    if work.document is None or (kinds and work.document.drawing.kind not in kinds):
        raise Unsuitable
    return work.document


def subject(work: Work, sign: str, *, may_lack: float = 1.0) -> Subject:
    document = page_of(work)
    topics, spoken = document.topics, words("signs")
    pressures = [part for part in ("bp", "sbp", "dbp") if not document.lacks(part)]
    sources = pressures if sign in ("bp", "sbp", "dbp") else [] if document.lacks(sign) else [sign]
    require(all(source in topics for source in sources) if sources else work.chance(may_lack))
    label = topics[sign][0].label if sign in topics else ""
    as_printed = len(label) > 1 and (sign not in spoken or work.chance(0.25))
    said = work.pick([label, label.lower()]) if as_printed else spell(spoken.get(sign, label), work.rng)
    name = USUAL_NAMES.get(sign) or label or said
    cells = cells_named(document.page, name)
    own = [cell for source in sources for cell in topics[source]]
    if sign in topics and sign not in USUAL_NAMES:
        cells = own  # one label may stand over a row and over a field
    require(any(cells[0].box.holds(cell.box) for cell in own) if cells else not own)
    return Subject(sign, name, said, cells)


def some_row(work: Work, *, whole_pressure: bool = False, besides: Sequence[Subject] = ()) -> Subject:
    """Mostly a vital sign; now and then a row that the page lacks."""
    document = page_of(work, "sheet")
    if not besides and work.chance(_ABSENT):
        return subject(work, work.pick([sign for sign in words("signs")["rows"] if document.lacks(sign)]))
    signs = [sign for sign, cells in document.topics.items() if cells[0].column and sign not in _NOT_NUMBERS]
    signs += [sign for sign in signs if sign in ("hr", "bp", "rr", "spo2", "temp")] * 2 + ["sbp", "dbp"]
    sign = work.pick([sign for sign in signs if sign not in [other.sign for other in besides]])
    if sign != "bp" or whole_pressure:
        return subject(work, sign)
    systolic = subject(work, "sbp")
    if work.chance(0.4):
        systolic.words = spell(words("signs")["bp"], work.rng)
    require(all(other.sign != "sbp" for other in besides))
    return systolic


def some_limit(work: Work, about: Subject) -> Limit:
    """Near the readings, so that it falls on either side of them."""
    numbers = about.numbers or [work.rng.randint(2, 20)]
    near = work.pick(numbers) + work.rng.uniform(-0.2, 0.2) * (max(numbers) - min(numbers) or numbers[0] / 3)
    usual = 0.05 if near < 1 else 0.5 if near < 8 else work.pick([1, 5] if near < 60 else [1, 5, 10])
    step = {"temp": work.pick([0.1, 0.5, 0.5]), "spo2": 1}.get(about.sign, usual)
    number = f"{round(round(near / step) * step, 2):g}"
    amount = with_unit(number, about.unit if work.chance(0.3) else "")
    key = work.pick([">"] * 5 + ["<"] * 4 + [">=", "<="])
    said, passes = (work.say(f"limit.{key}.{form}", n=amount) for form in ("words", "passes"))
    return Limit(said, f"{key} {number}", passes)


def crop(work: Work, about: Subject, time: str = "") -> Result:
    """Read one value."""
    wanted = f"{about.name} at {time}" if time else about.name
    if about.cells and time in ("", "first", "last") and not work.tools["crop"](wanted, work.context).cells:
        raise Unsuitable  # the tool's miss, not the page's
    result = work.do(wanted, "crop", wanted)
    require(len(result.cells) == 1 and not result.seen_by_model)
    require(any(cell.box == result.cells[0].box for cell in about.cells))
    is_short = len(result.cells[0].text) < 12
    work.known = f"{capitalised(about.name)} is {result.cells[0].text}." if is_short else "I have that."
    work.reasoning.append(f"{capitalised(wanted)} is {result.answers[0].rstrip('.')}.")
    return result


def number(result: Result) -> str:
    """A cropped value as it goes into a sum."""
    require(result.value is not None)
    return result.cells[0].text


def read_row(work: Work, about: Subject, window: str = "") -> tuple[str, Result]:
    """Read a row, and give the name that the tool gave it."""
    wanted = f"{about.name} {window}".strip()
    result = work.do(f"the row {wanted}", "row", wanted)
    name, is_named, _ = PAGE_PREFIX.sub("", result.text).partition(" = ")
    require(is_named and len(name) <= 1)
    require({cell.box for cell in result.cells} <= {cell.box for cell in about.cells})
    work.known = f"{name} is {about.name}."
    work.reasoning.append(f"{capitalised(wanted)}: {', '.join(c.text for c in result.cells if c.text)}.")
    return name, result

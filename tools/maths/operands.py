"""What the names in a sum stand for: named rows, the page's labels, printed limits, and measures."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import partial
from itertools import pairwise
from textwrap import shorten

from tools.clinical.derived import Derived, derive
from tools.clinical.fluids import is_charted_flow, is_running, rows_by_route, running_balance
from tools.clinical.measures import Measure, built_in, measure_named
from tools.maths.charted import (
    BILL_HEADING,
    column_named,
    earlier_results,
    is_qualified,
    limit_of,
    reading_of,
    readings_of,
    texts_on,
)
from tools.maths.comparing import is_word
from tools.maths.converting import Link, convert
from tools.maths.readings import ROW_NAMES, Reading, Row, Value, as_row, each, named_rows
from tools.page.content import Page, columns_of
from tools.page.lookup.cropping import read_off
from tools.page.lookup.find import cells_at, label_spelt
from tools.page.lookup.labels import qualifiers_of, signs_on
from tools.page.lookup.limits import limit_asked
from tools.page.lookup.medicines import drugs_listed, infusion_named, medicine_named, medicines_on, stop_of
from tools.page.lookup.series import Request, Series, request_in, row_saying, series_named
from tools.page.lookup.telling import NOT_RECORDED, statement
from tools.page.text.ranges import role_of
from tools.page.text.signs import sign_of, signs_in
from tools.page.text.times import MEAL, is_date, is_timed
from tools.tool import Context, ToolError

_BARE_LIMIT = r"(?:the |its )?(?:(?:normal |reference )?range|target(?: range)?|(?:upper|lower) limit)"
_ON_A_PAGE = re.compile(r"(?i) on page ?(\d{1,4})\b")
_DEEPEST = 6  # measures within measures


@dataclass
class Operands:
    context: Context
    asked: list[str] = field(default_factory=list)  # every name that was read from the page, in order
    remarks: list[str] = field(default_factory=list)  # what the result rests on or leaves out
    caveats: list[str] = field(default_factory=list)
    working: list[str] = field(default_factory=list)
    depth: int = 0
    subject: str = ""  # the latest name, whose range a bare "range" means

    @property
    def page(self) -> Page:
        return self.context.read_page() if self.context.image else Page()

    def known(self) -> Iterable[str]:
        page, measures = self.page, (*self.context.measures, *built_in())
        names = [name for measure in measures for name in (measure.title, *measure.names)]
        names += [re.sub("[()]", "", label) for label in page.labels if "/" in label]  # Wind km/h
        return [*page.labels, *columns_of(page.cells), *names] if page.cells else []

    def texts(self) -> list[str]:
        return texts_on(self.page)

    def read(self, name: str, *, words: bool = False) -> Value:
        if name.lower() in (rows := named_rows(self.context.memory)):
            row, gaps = rows[name.lower()]
            self.subject = next((cell.label for cell in row[0].cells), "")
            self._leave_out(gaps)
            return row
        if name.lower() == "today":
            return Reading(Decimal(0), time=str(self.context.today), is_time=True)
        if name in ROW_NAMES:
            raise ToolError(f"No row is named {name}. Read it first, like row[HR].")
        if self.context.image is None or not re.search(r"[^\W\d]", name) and name not in self.known():
            stray = "quoted text" if name[0] in "'\"" else f"'{name[:30]}'"
            raise ToolError(f"calc takes only numbers here, not {stray}.")
        if re.fullmatch(_BARE_LIMIT, name, re.IGNORECASE) and self.subject:
            return self._on_the_page(f"{self.subject} {name}", words=False)
        self.asked.append(name)
        self.subject = request_in(name, self.page).label
        return self._on_the_page(name, words=words)

    def convert(self, value: Value, unit: str) -> Value:
        def converted(reading: Reading) -> Reading:
            if not reading.unit and len({cell.label for cell in reading.cells}) == 1 and unit != "%":
                own = _scale_of(reading)
                self.remarks.append(f"taking {reading.cells[0].label} to be in {own or unit}")
                reading = replace(reading, unit=own)
            result, used = convert(reading, unit, self._links(reading, unit))
            self.remarks += [
                f"{n} {link.amount()}" for _, n, link in used if n and (reading is value or n != "over")
            ]
            if reading is value and result.number != reading.number:
                steps = "".join(f" {sign} {link.amount()}" for sign, _, link in used)
                self.working.append(f"{reading.amount()}{steps} = {result.amount()}")
            return result

        return each(converted, value)

    def measure_for(self, label: str) -> Measure | None:
        """The measure that a label names, unless the page prints it."""
        measure, page = measure_named(label, self.context.measures), self.page
        if not measure:
            rows = [] if label in page.labels else rows_by_route(page, label)
            is_a_sum = rows[1:] or rows and rows[0] != label_spelt(page, label)
            return Measure(title=label, formula=["routeflows"]) if is_a_sum else None
        if "flows" in measure.formula[0]:  # written totals are often wrong
            return None if is_charted_flow(page, label_spelt(page, label)) else measure
        printed = [label_spelt(page, name) for name in (measure.title, *measure.names)]
        for start, end, sign in signs_in(measure.title):
            if end - start == len(measure.title):  # corrected calcium is no calcium
                printed += [label for label, its in signs_on(page).items() if its == sign]
        printed = [name for name in printed if name and not re.search(r"(?i)\b(?:aim|target|goal)", name)]
        return None if any(cell.text for name in printed if name for cell in page.row(name)) else measure

    def derived(self, measure: Measure, request: Request) -> Derived:
        if self.depth > _DEEPEST:
            raise ToolError(f"The formula of {measure.title} goes round in a circle.")
        if measure.title == "Fluid balance" and request.column and (label := running_balance(self.page)):
            self.remarks.append("a running total")
            return Derived(label, self._on_the_page(f"{label} at {request.column}", words=False), [])
        inner = Operands(self.context, caveats=self.caveats, working=self.working, depth=self.depth + 1)
        found = derive(measure, request, inner)
        self.remarks += found.remarks
        return found

    def _on_the_page(self, name: str, *, words: bool) -> Value:
        page, context = self.page, replace(self.context, look=None)
        if one := _ON_A_PAGE.search(name):
            name = name.replace(one[0], "")
            page = page.model_copy(update={"cells": [c for c in page.cells if c.page == int(one[1])]})
            context = replace(context, read_page=lambda: page)
        request = request_in(name, page)
        if measure := self.measure_for(request.label):
            return self.derived(measure, request).value
        if not any(is_timed(c.column) for c in page.row(name)) and (listed := drugs_listed(page, name)):
            current = [page.row(drug)[0] for drug in listed[0]]
            return [Reading(Decimal(0), cells=(cell,), text=cell.label, is_word=True) for cell in current]
        if column := column_named(page, name):
            return column
        if medicine_named(page, name)[0] and not medicine_named(page, name)[1]:
            name += " dose"
        if label := row_saying(page, request.label):  # "AF" alone is "rhythm is AF"
            row = self._on_the_page(name.replace(request.label, label, 1), words=True)
            return each(partial(is_word, word=request.label), row)
        is_a_field = _is_a_field(page, name)  # "Heparin bolus" is not the pump's row
        if not is_a_field and (series := series_named(page, request, name)):
            if series.twins and _is_of_every_meal(series, request):
                return self._across_meals([series.whole[0].label, *series.twins], request)
            if series.twins:
                raise ToolError(
                    f"Several rows fit {request.label}: {series.title}, {', '.join(series.twins)}."
                )
            self.caveats += filter(None, [series.caveat])
            row, gaps = readings_of(series, words=words)
            if _is_a_bare_pump(row):
                self.remarks.append(f"taking {series.title} to be in mL/h")
                row = [replace(item, unit="mL/h", text="") for item in row]
            if is_running(page, series.whole[0].label):
                whole, _ = readings_of(series._replace(cells=series.whole))
                nothing = [Reading(Decimal(0), item.unit) for item in whole[:1]]
                before = {b.cells[0].box: a for a, b in pairwise(nothing + whole) if not b.is_word}
                row = [replace(item, before=before.get(item.cells[0].box)) for item in row]
            if not request.column:
                self._leave_out(gaps + [column for column in series.untimed if re.search(r"\d", column)])
                return row or _absent(series.title)
            boxes = [cell.box for cell in cells_at(series.whole, request.column)]
            if len(at := [item for item in row if item.cells[0].box in boxes]) == 1:
                return at[0]
            if at and is_date(request.column):  # that day's readings
                self._leave_out([c.column for c in series.whole if c.box in boxes and c.column in gaps])
                return at
        return self._one_value(name, page, context)

    def _across_meals(self, labels: list[str], request: Request) -> Row:
        """A diary's rows as one, day by day."""
        cells = [cell for cell in self.page.cells if cell.label in labels]
        days, window = columns_of(cells), f" {request.window.text}" if request.window else ""
        wanted = cells_at(cells, request.column) if request.column else cells
        row = [
            replace(item, time=f"{item.time} {label.partition(' ')[2]}")
            for label in sorted(labels, key=self.page.labels.index)
            for item in as_row(self._on_the_page(label + window, words=False))
            if item.cells[0] in wanted
        ]
        return sorted(row, key=lambda item: days.index(item.cells[0].column)) or _absent(request.label)

    def _one_value(self, name: str, page: Page, context: Context) -> Reading:
        found = read_off(name, context)
        if not found.ok:
            raise ToolError(found.text)
        cells = [cell for cell in found.cells if cell.text]
        if limit_asked(name) and cells[1:] and not found.ambiguous:
            _absent(name)
        if len(found.cells) == 1 and not cells:
            raise ToolError(statement(found.cells[0]))
        if len(cells) != 1 or found.ambiguous:
            raise ToolError(f"{name} is not one value. {shorten(found.text, 240, placeholder=' …')}")
        self.caveats += filter(None, [found.caveat])
        [cell] = cells
        if is_qualified(cell):
            self.remarks.append(f"charted as {cell.text}")
        if limit_asked(name) or role_of(cell.column) == "range":
            return limit_of(cell)
        if stop := stop_of(page, cell.label):
            self.remarks.append(f"{cell.label}: {stop.text}")
            self.caveats.append(f"{cell.label} is stopped.")
        reading, earlier = reading_of(cell), () if cell.column else earlier_results(page, cell.label)
        is_in_time = not role_of(cell.column) and cell.label not in medicines_on(page)
        is_in_time &= not BILL_HEADING.fullmatch(cell.column)
        return replace(reading, time=reading.time * is_in_time, earlier=earlier)

    def _links(self, reading: Reading, unit: str) -> list[Link]:
        def needed(name: str) -> Reading:
            said = self.remarks if "frequency" in name else []
            try:
                value = Operands(self.context, caveats=self.caveats, remarks=said).read(name)
            except ToolError as refusal:
                raise ToolError(f"That needs the {name}. {refusal}") from None
            return value if isinstance(value, Reading) else value[-1]

        if self.context.image is None:
            return []
        # Where neither unit names a weight, it would only cancel a drug's mass.
        links = [Link("weight", ("kg",), lambda: needed("weight"))] * bool(
            re.search("kg|lb", reading.unit + unit)
        )
        labels = [cell.label for cell in reading.cells] or [reading.substance]
        drugs = [label for label in labels if label and infusion_named(self.page, f"{label} rate")]
        if drugs and not any("strength" in name for name in self.asked):
            drug = re.sub(r"\s*\(?\d.*| rate$| dose$", "", drugs[0])
            links.append(
                Link("strength", ("mg/mL", "units/mL", "mmol/mL"), lambda: needed(f"{drug} strength"))
            )
        prescribed = [label for label in labels if label in medicines_on(self.page)]
        if prescribed and not any("freq" in name for name in self.asked):
            links.append(Link("frequency", ("/day",), lambda: needed(f"{prescribed[0]} frequency")))
        return links

    def _leave_out(self, gaps: list[str]) -> None:
        if gaps:
            self.remarks.append(f"leaves out {', '.join(gaps)}")
            self.caveats.append(f"What is written at {', '.join(gaps)} is left out.")


def _scale_of(reading: Reading) -> str:
    """Of a temperature that is charted with none, and is no change of one."""
    if sign_of(reading.cells[0].label) == "temp" and reading.number > 20:
        return "°F" if reading.number > 50 else "°C"
    return ""


def _is_a_bare_pump(row: Row) -> bool:
    """Timed numbers with no unit, under a label that gives a strength."""
    if not row or any(item.unit or item.is_word for item in row):
        return False
    cell = row[0].cells[0]
    return is_timed(cell.column) and bool(re.search(r"(?i)\d ?[a-zµμ]+ ?(?:/|in) ?[\d.]* ?ml\b", cell.label))


def _is_of_every_meal(series: Series, request: Request) -> bool:
    is_diary = sign_of(series.whole[0].label) == "glucose" and is_date(series.whole[0].column)
    is_diary &= all(MEAL.search(label) for label in (series.whole[0].label, *series.twins))
    is_diary &= " " not in request.label or qualifiers_of(request.label) <= {"reading", "level", "value"}
    return is_diary and (not request.column or is_date(request.column))


def _is_a_field(page: Page, name: str) -> bool:
    """Whether a name of several words is the label of one value."""
    label = label_spelt(page, name) if " " in name else None
    return bool(label) and not any(cell.column for cell in page.row(label or ""))


def _absent(name: str) -> Row:
    raise ToolError(f"{name} is {NOT_RECORDED} on this page.")

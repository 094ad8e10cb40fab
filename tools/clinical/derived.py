"""Works out a measure from a page: at every time that has its inputs, or at the one that is asked for."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from decimal import Decimal
from typing import NamedTuple, Protocol

from tools.clinical.fluids import flows_on, rows_by_route, total_above
from tools.clinical.measures import Measure
from tools.clinical.news2_sheet import scores_by_time
from tools.clinical.patient import age_on
from tools.maths.arithmetic import combine
from tools.maths.readings import Reading, Row, Value, as_row, each
from tools.maths.row_functions import gained
from tools.maths.sums import Names, Sum
from tools.page.box import WHOLE_PICTURE
from tools.page.content import Cell, Page, columns_of
from tools.page.lookup.find import cells_at
from tools.page.lookup.limits import female_on
from tools.page.lookup.series import Request, elapsed, hours_covered
from tools.page.lookup.telling import NOT_RECORDED
from tools.page.text.times import is_timed, time_of
from tools.tool import Context, ToolError


class OnAPage(Names, Protocol):
    context: Context

    @property
    def page(self) -> Page: ...


class Derived(NamedTuple):
    title: str
    value: Value
    remarks: list[str]


def derive(measure: Measure, request: Request, names: OnAPage) -> Derived:
    age, _ = age_on(names.page, names.context.today) or (None, None)
    if age is not None and age < measure.from_age and not measure.classes:
        raise ToolError(f"{measure.title} is not applicable under {measure.from_age}.")
    inputs = _Inputs(measure, names)
    value = _worked(inputs)
    if measure.unit_of and (unit := as_row(names.read(measure.unit_of))[0].unit):
        value = names.convert(each(lambda item: replace(item, substance=measure.unit_of), value), unit)
    value = each(lambda item: _shown(item, measure, age), value)
    title = measure.title
    if isinstance(value, list):
        title, value = _chosen(value, request, inputs)
    if isinstance(value, Reading):
        names.working.append(f"{measure.title} = {inputs.filled_in(value)} = {value.amount()}")
    return Derived(title, value, [*filter(None, [measure.remark]), *names.remarks])


@dataclass
class _Inputs:
    """The names in a formula: bare numbers in the units that it states, and a few words of its own."""

    measure: Measure
    names: OnAPage
    formula: str = ""
    found: dict[str, Value] = field(default_factory=dict)
    working: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    caveats: list[str] = field(default_factory=list)  # none is passed on: a formula may use a reading twice

    def texts(self) -> list[str]:
        return []

    def known(self) -> Iterable[str]:
        return self.names.known()

    def convert(self, value: Value, unit: str) -> Value:
        return self.names.convert(value, unit)

    def read(self, name: str, *, words: bool = False) -> Value:
        value = self._own(name) or self.names.read(name, words=words)
        if unit := self.measure.inputs.get(name):
            is_plain = unit in ("bpm", "/min", "mmHg", "cmH2O", "%")  # charted without a unit as a rule
            said = len(self.names.remarks)
            value = each(lambda item: replace(item, unit="", text=""), self.convert(value, unit))
            del self.names.remarks[said if is_plain else len(self.names.remarks) :]
        self.found[name] = value
        return value

    def filled_in(self, result: Reading) -> str:
        formula = self.formula
        for name in sorted(self.found, key=len, reverse=True):
            row = as_row(self.found[name])
            item = next((item for item in row if item.time == result.time), row[0])
            formula = formula.replace(name, item.amount())
        return formula

    def _own(self, name: str) -> Value | None:
        page = self.names.page
        if name == "news2":
            return _news2(page)
        if name in ("inflows", "outflows"):
            return self._flows(name == "inflows")
        if name == "routeflows":
            labels = rows_by_route(page, self.measure.title)
            self.names.remarks.append(", ".join(labels))
            return [item for item in self._added_up(labels) if item.cells]
        if name in ("age", "female"):
            found = age_on(page, self.names.context.today) if name == "age" else female_on(page)
            if not found:
                raise ToolError(f"The {'age' if name == 'age' else 'sex'} is {NOT_RECORDED} on this page.")
            return Reading(Decimal(found[0]), "years" * (name == "age"), cells=(found[1],))
        return None

    def _flows(self, inwards: bool) -> Row:
        going_in, out, others = flows_on(self.names.page)
        way, labels = ("in", going_in) if inwards else ("out", out)
        if not labels:
            raise ToolError(f"Fluid {way} is {NOT_RECORDED} on this page.")
        self.names.remarks.append(f"{way}: {', '.join(labels)}")
        self.names.remarks += [f"not counted: {', '.join(others)}"] * bool(others)
        row = self._added_up(labels)
        if total := total_above(self.names.page, way, [float(item.number) for item in row]):
            self.names.caveats.append(f"{total} is more than its rows add up to, so a row may be missed.")
        return row

    def _added_up(self, labels: list[str]) -> Row:
        """Where one row is blank, nothing flowed that way."""
        page = self.names.page
        totals = {item.time: item for item in _at_each_time(page.row(labels[0]), "mL")}
        for label in labels:
            if any(cell.text for cell in page.row(label)):
                for item in map(gained, as_row(self.names.read(label))):
                    volume = (
                        combine("*", item, Reading(item.hours or Decimal(1), "h"))
                        if "/" in item.unit
                        else item
                    )
                    if item.time in totals:
                        totals[item.time] = combine("+", totals[item.time], volume)
        return list(totals.values())


def _worked(inputs: _Inputs) -> Value:
    measure, refusals = inputs.measure, []
    for inputs.formula in measure.formula:
        try:
            inputs.found.clear()
            value = Sum(inputs.formula, inputs).value()
            return each(lambda item: replace(item, unit=measure.unit or item.unit), value)
        except ToolError as refusal:
            refusals.append(re.sub(r" (?:Labels|Times): .*", "", str(refusal)))
    raise ToolError(f"{measure.title} cannot be worked out: {refusals[0]}")


def _shown(item: Reading, measure: Measure, age: Decimal | None) -> Reading:
    if item.text and measure.places is None:
        return item
    name = measure.class_at(item.number, age)
    return replace(item, text=f"{measure.shown(item.number)} {item.unit}".strip() + f" ({name})" * bool(name))


def _chosen(row: Row, request: Request, inputs: _Inputs) -> tuple[str, Value]:
    title, page = inputs.measure.title, inputs.names.page
    by_time = {item.time: item for item in row}
    labels = {cell.label for item in row for cell in item.cells}
    columns = columns_of([c for c in page.cells if is_timed(c.column) and c.label in labels]) or [*by_time]
    # Stand-ins for the measure's cells, so that times and windows mean what they mean for a printed row.
    cells = [
        Cell(label=title, column=c, text="1" * ((time_of(c) or c) in by_time), box=WHOLE_PICTURE)
        for c in columns
    ]
    if request.window:
        cells = request.window.of(cells)
        title = f"{title} {request.window.said(cells)}"
    cells = cells_at(cells, request.column) if request.column else cells
    found = [by_time[time_of(cell.column) or cell.column] for cell in cells if cell.text]
    if found:
        return title, found[0] if len(found) == 1 else found
    time = time_of(cells[0].column) if cells else None
    missing = [n for n, v in inputs.found.items() if isinstance(v, list) and time not in [i.time for i in v]]
    name = f"{title} at {request.column}" if request.column else title
    raise ToolError(
        f"{name} cannot be worked out: {' and '.join(missing) or 'an input'} is {NOT_RECORDED} then."
    )


def _at_each_time(cells: list[Cell], unit: str = "") -> Row:
    cells = [cell for cell in cells if is_timed(cell.column)]
    columns = [cell.column for cell in cells]
    hours, clock = hours_covered(cells), dict(zip(columns, elapsed(columns), strict=False))
    return [Reading(Decimal(0), unit, time_of(c) or c, (), hours.get(c), clock.get(c)) for c in columns]


def _news2(page: Page) -> Value:
    scores = scores_by_time(page)
    if not scores:
        raise ToolError(f"A set of observations is {NOT_RECORDED} on this page.")
    if reason := scores[-1][1].not_applicable:
        raise ToolError(f"it is {reason}.")
    stand_ins = [Cell(label="NEWS2", column=column, text="", box=WHOLE_PICTURE) for column, _ in scores]
    places = {item.time: item for item in _at_each_time(stand_ins)}
    row = [
        replace(
            places.get(time_of(column) or column, Reading(Decimal(0), time=column)),
            number=Decimal(score.total),
            cells=tuple(score.cells),
            text=score.finding + f" ({len(score.parts)} of 7 recorded)" * bool(score.missing),
            is_at_least=bool(score.missing),
        )
        for column, score in scores
    ]
    return row if len(row) > 1 else row[0]

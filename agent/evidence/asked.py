"""What a question names on the page, worked out by code so that an answer can be held against it.

Nothing here ever reaches a prompt. When in doubt it names nothing, and no flag follows.
"""

import re
from dataclasses import dataclass, field
from itertools import combinations
from typing import Literal

from agent.evidence.facts import Fact, calculated, facts_in, facts_of, in_unit
from agent.evidence.points import points_of
from agent.questions.question import Question
from agent.text.numbers import numbers_in
from tools.clinical.news2_sheet import scores_by_time
from tools.convert import units_in
from tools.page.content import Cell, Page
from tools.page.lookup.find import cells_at, cells_named, columns_of
from tools.page.lookup.labels import labels_for
from tools.page.lookup.trend import trend_of
from tools.page.text.signs import sign_of, signs_in, terms_of
from tools.page.text.times import is_timed, times_in
from tools.page.text.vocabulary import INPUTS
from tools.tool import Context
from tools.toolbox import get_tool

Kind = Literal["", "value", "derived", "highest", "lowest", "trend"]


@dataclass
class Asked:
    kind: Kind = ""
    name: str = ""  # in words: "HR at 12:00"
    cells: list[Cell] = field(default_factory=list)  # those that bear on the question
    answers: list[Fact] = field(default_factory=list)  # the numbers that the page gives for it
    derivable: list[Fact] = field(default_factory=list)  # what follows from `cells` in one step
    trend: str = ""
    absent: bool = False  # the page has no such value


def asked_in(question: str, page: Page | None) -> Asked:
    said = Question(question, page or Page())
    measures, mentions, times = said.measures, said.sure, said.times
    if page is None or (measures == ["bmi"] and _from_the_question(question, measures).derivable):
        return _from_the_question(question, measures)
    if not page.cells:
        return Asked()
    if measures and not (measures[0] == "map" and cells_named(page, "MAP")):
        return _measure(said)
    rows = [
        _row(page, question, question[mention.start : mention.end], mention.label) for mention in mentions
    ]
    if any(sign_of(mention.label) in ("sbp", "dbp") for mention in mentions):
        rows = rows[:1] if len({mention[:2] for mention in mentions}) == 1 else rows
    if len(rows) != 1:
        cells = [cell for row in rows for cell in _in_columns(row, times) or row]
        return Asked(cells=cells, derivable=_differences(cells) if len(cells) == 2 else [])
    if not rows[0]:
        # A graph, or a label that was misread, is on the page without being one of its rows.
        sign = sign_of(mentions[0].label)
        printed = any(sign == found.sign for line in page.lines for found in signs_in(line.text))
        return Asked("value", mentions[0].label, absent=not printed)
    return _in_row(rows[0], said)


def _row(page: Page, question: str, words: str, label: str) -> list[Cell]:
    """By the question's own words where they say more: "systolic" is half of a BP row."""
    sign = sign_of(words) or ""
    row = cells_named(page, words if sign in ("bp", "sbp", "dbp") else label)
    if len({cell.label for cell in row}) > 1:  # a bill's totals, the likeliest first
        return [cell for cell in row if cell.label == row[0].label]
    labels = labels_for(page, sign)
    if len(labels) < 2 or not row or row[0].column:
        return row
    # Of several weights on a page any may be meant, unless the question has a word of its label.
    telling = {term.text for term in terms_of(question) if len(term.text) > 3 and not sign_of(term.text)}
    meant = [other for other in labels if any(term.text in telling for term in terms_of(other))]
    return [cell for other in meant or labels for cell in page.row(other)]


def _in_columns(row: list[Cell], times: list[str]) -> list[Cell]:
    found = [cells_at(row, time) or cells_at(row, times_in(f"at {time}")[0].time) for time in times]
    return [cell for cells in found for cell in cells]


def _in_row(row: list[Cell], said: Question) -> Asked:
    label, times, question, cues = row[0].label, said.times, said.text, said.cues
    timed = [cell for cell in row if is_timed(cell.column)]
    filled = [cell for cell in timed if numbers_in(cell.text)]
    cells = _in_columns(row, times)
    if not times:
        cells = [cell for cell in row if cell.column in said.spelt_out(columns_of(row))]
    span = cells if len(cells) == 2 else [*filled[:1], *filled[1:][-1:]]
    asked = Asked(name=label, cells=cells or row, derivable=_differences(span))
    if "other" in cues or "=" in question or ("limit" in cues and not times):
        return asked
    if not all(cell.legible or cell.corrected_from is not None for cell in asked.cells):
        return asked
    if len(times) > 1 or len(cells) > 1:
        if len(cells) == 2 and "change" in cues and not cues & {"highest", "lowest", "trend"}:
            asked.kind = "derived"
            cells.sort(key=row.index)
            asked.name = f"the change in {label} from {cells[0].column} to {cells[1].column}"
            asked.answers = _differences(cells)
            if asked.answers and asked.answers[0].value:
                asked.trend = "rising" if asked.answers[0].value > 0 else "falling"
        return asked
    if times or cells:
        if cues & {"highest", "lowest", "trend"} or re.search(r"\b(?:since|until|from|than)\b", question):
            return Asked(name=label, cells=[*cells, *row])
        asked.name = cells[0].name if cells else f"{label} at {times[0]}"
        asked.absent = bool(timed) and not any(cell.text for cell in cells)
        return _value(asked, cells, question)
    if len(filled) > 1:
        return _of_series(asked, filled, question, cues)
    return _value(asked, row, question)


def _value(asked: Asked, cells: list[Cell], question: str) -> Asked:
    numeric = [cell for cell in cells if numbers_in(cell.text)]
    asked.kind, asked.answers = "value", [fact for cell in numeric for fact in facts_of(cell)]
    wanted = units_in(question)
    in_units = [other for fact in asked.answers for unit in wanted if (other := in_unit(fact, unit))]
    if in_units and (len(wanted) > 1 or not any(fact.unit in wanted for fact in asked.answers)):
        asked.kind, asked.name = "derived", f"{asked.name} in {in_units[-1].unit}"
        asked.answers = in_units
        asked.derivable += in_units
    return asked


def _of_series(asked: Asked, filled: list[Cell], question: str, cues: set[str]) -> Asked:
    values = [numbers_in(cell.text)[0].value for cell in filled]
    extreme: list[Kind] = [kind for kind in ("highest", "lowest") if kind in cues]
    if len(extreme) == 1:
        best = max(values) if extreme == ["highest"] else min(values)
        cells = [cell for cell, value in zip(filled, values, strict=True) if value == best]
        asked.cells = [*cells, *filled]
        asked = _value(asked, cells, question)
        asked.kind, asked.name = extreme[0], f"the {extreme[0]} {asked.name}"
    elif "trend" in cues or "change" in cues:
        asked.kind, asked.trend = "trend", trend_of(values, sign_of(filled[0].label, filled[0].text))
    elif len(cues & {"first", "last"}) == 1:
        cell = filled[0 if "first" in cues else -1]
        asked.name, asked.cells = cell.name, [cell]
        return _value(asked, [cell], question)
    return asked


def _differences(cells: list[Cell]) -> list[Fact]:
    found = []
    for earlier, later in combinations(cells, 2):
        for a, b in zip(facts_of(earlier), facts_of(later), strict=False):
            detail = f"{b.evidence.text} - {a.evidence.text}"
            found.append(Fact(calculated(round(b.value - a.value, 9), detail, [b.evidence, a.evidence])))
    return found


def _measure(said: Question) -> Asked:
    """A measure is worked out by its own tool, from each set of cells that could be meant."""
    name, times, page, question = said.measures[0], said.times, said.page, said.text
    title = "the " + (name.replace("_", " ") if "_" in name else name.upper())
    asked = Asked(name=title + (f" at {times[0]}" if len(times) == 1 else ""))
    if name == "news2":
        for _, score in scores_by_time(page):
            if not times or _in_columns([cell for cell in score.cells if cell.column], times):
                asked.derivable.insert(0, Fact(calculated(score.total, "NEWS2", points_of(score))))
                asked.cells += score.cells
    else:
        rows = [_row(page, question, sign, sign) for sign in INPUTS[name]]
        rows = [[cell for cell in (_in_columns(row, times) if times else row) if cell.text] for row in rows]
        asked.cells = [cell for row in rows for cell in row]
        sets = [[cell] for cell in rows[0]]
        for row in rows[1:]:
            sets = [[a, b] for [a] in sets for b in row if a.column == b.column or name == "bmi"]
        for cells in sets if name == "bmi" else sets[::-1]:
            argument = ", ".join(
                f"{cell.text} {cell.unit if name == 'bmi' else ''}".strip() for cell in cells
            )
            asked.derivable += _worked_out(
                name, argument, [fact for cell in cells for fact in facts_of(cell)]
            )
    if asked.derivable and len(times) < 2 and not said.cues - {"first", "last"}:
        asked.kind, asked.answers = "derived", asked.derivable
    return asked


def _from_the_question(question: str, measures: list[str]) -> Asked:
    given = facts_in(question, "question")
    pressure = re.search(r"\d+/\d+", question)
    if measures == ["bmi"]:
        given = [fact for fact in given if fact.unit and fact.unit != "years"]
        argument = ", ".join(f"{fact.evidence.text} {fact.unit}" for fact in given)
        return Asked(derivable=_worked_out("bmi", argument, given))
    if measures == ["map"] and pressure:
        return Asked(derivable=_worked_out("map", pressure[0], facts_in(pressure[0], "question")))
    return Asked()


def _worked_out(tool: str, argument: str, inputs: list[Fact]) -> list[Fact]:
    call = ("calc", argument.replace("/", " - ")) if tool == "pulse_pressure" else (tool, argument)
    value = get_tool(call[0])(call[1], Context()).value
    operands = [fact.evidence for fact in inputs]
    return [] if value is None else [Fact(calculated(value, f"{call[0]}[{call[1]}]", operands))]

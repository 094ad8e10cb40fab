"""Cuts a region from the page and says what is written there."""

import re
from collections.abc import Sequence
from dataclasses import replace

from tools.page.box import Box
from tools.page.content import BLOTTED, MASKED, PLOTTED, UNSURE, Cell, Line, Page, columns_of
from tools.page.lookup import choosing, medicines, telling
from tools.page.lookup.coordinates import named_region, parse_box
from tools.page.lookup.find import (
    QUANTITY,
    UNIT_PRICE,
    categories_like,
    cells_at,
    cells_named,
    label_spelt,
    look_up,
    panel_named,
    wanted_in,
)
from tools.page.lookup.labels import (
    has_number,
    is_prose,
    joined,
    looks_back,
    more_unread,
    qualifiers_of,
    row_from,
    rows_naming,
    sentences_with,
    stems_in,
    whole_rows,
)
from tools.page.lookup.limits import limit_among, limit_asked, target_of
from tools.page.lookup.series import Series
from tools.page.lookup.telling import NOT_RECORDED, cut, is_empty, looked_at, needs_a_look, statement
from tools.page.text.drugs import drug_in
from tools.page.text.ranges import bounds_in, role_of
from tools.page.text.signs import sign_of
from tools.page.text.times import DATE, columns_at, is_date, is_timed, time_of
from tools.page.text.totals import asks_for_total, items_on, totals_on
from tools.page.text.vocabulary import LETTERHEAD
from tools.tool import Context, Result, ToolError

_MOST_CHARACTERS = 1500
_ABNORMAL = re.compile(
    r"(?i)(?:the |any |all )?(?:abnormal(?:ities)?|flagged|critical|out.of.range)"
    r"(?: (?:result|value|test|lab)s?)?"
)
_CUT_SHORT = " … (cut short: crop a smaller region for the rest)"


def read_off(argument: str, context: Context) -> Result:
    if context.image is None:
        raise ToolError("There is no image.")
    page = context.read_page()
    if prescribed := _prescribed(context, page, argument):
        return prescribed
    label, column = wanted_in(argument, page)
    if label not in page.labels:
        box = label and parse_box(argument, context.image.size, context.box_convention, context.shown_size)
        if box := box or named_region(argument):
            return _region(context, page, box)
    if re.fullmatch(r"(?i)(?:at )?(?:last|latest|now|first)", argument):
        timed = [cell for cell in page.cells if is_timed(cell.column)]
        label, column = "", next((cell.column for cell in cells_at(timed, argument.split()[-1])), argument)
    if not label:
        return _column(context, page, column)

    found = _one_of(context, page, choosing.options_named(page, argument)) or _limit(context, page, argument)
    return found or _panel(context, page, label, column) or _named(context, page, argument, label, column)


def stretch_of(series: Series, context: Context) -> Result:
    if not series.cells:
        return Result(f"{series.title} is {NOT_RECORDED} on this page.", ok=False, answers=[NOT_RECORDED])
    result = _row(context, context.read_page(), series.cells)
    return replace(result, caveat=series.caveat, ambiguous=bool(series.twins))


def _prescribed(context: Context, page: Page, argument: str) -> Result | None:
    """A drug chart's list, one drug's record, or one part of it. Whatever is stopped says so."""
    drugs = medicines.medicines_on(page)
    stops = {drug: stop for drug in drugs if (stop := medicines.stop_of(page, drug))}
    if listed := medicines.drugs_listed(page, argument):
        finding = (", ".join(listed[0]) or "none") + f". Stopped: {', '.join(listed[1])}" * bool(listed[1])
        drugs = [drug for drug in drugs if drug in listed[0] + listed[1]] or drugs
        cells = [cell for drug in drugs for cell in medicines.record_of(page, drug)[:1]]
        cells += [stops[drug] for drug in drugs if drug in stops]
        box = Box.around(cell.box for drug in drugs for cell in page.row(drug))
        title = (
            "Drugs" if listed == medicines.drugs_listed(page, "drugs") else argument[0].upper() + argument[1:]
        )
        return replace(_several(context, f"{title}: {finding}", cells, box), answers=[finding])
    named, aspect = medicines.medicine_named(page, argument)
    if not named:
        return None
    named = [drug for drug in named if drug not in stops] or named
    label, stop = named[0], stops.get(named[0])
    if not aspect or re.match(r"(?:is )?(?:stop|status|current|active|last|latest|now)", aspect):
        cells = [cell for drug in named for cell in medicines.record_of(page, drug)]
        finding = ", ".join(map(telling.reading, cells))
        result = _several(context, f"{label}: {finding}", cells, Box.around(c.box for c in page.row(label)))
        result = replace(result, answers=[finding], ambiguous=len(named) > 1)
    elif cells := [cell for drug in named for cell in medicines.cells_about(page, drug, aspect, argument)]:
        result = _cell(context, page, cells[0]) if len(cells) == 1 else _candidates(context, cells)
    elif not is_timed(aspect) and (lines := sentences_with(page, argument)) and is_prose(lines[0]):
        result = _passage(context, page, lines)
    else:
        return telling.no_column(context, page, page.row(label), aspect, f"{label} at {aspect}")
    if not stop or stop in result.cells:
        return result
    text = f"{result.text.rstrip('.')} (stopped: {stop.text})"
    return replace(result, text=text, regions=[*result.regions, stop.box])


def _named(context: Context, page: Page, argument: str, label: str, column: str) -> Result:
    if (
        asks_for_total(label)
        and not stems_in(label)
        and items_on(page)
        and not (totals_on(page) or label_spelt(page, label))
    ):
        rows = [row for row in map(joined, whole_rows(page)) if asks_for_total(row.text)]  # never Total Qty
        return telling.quoted(context, rows[0]) if rows else telling.not_found(label)
    if cells := choosing.cells_for(page, label, timed=is_timed(column)):
        return _among(context, page, argument, cells, column)
    if _ABNORMAL.fullmatch(label) and not sentences_with(page, label):
        raise ToolError("For what is outside its printed range, use review[limits].")
    for shape in (LETTERHEAD[asked] for asked in LETTERHEAD if re.fullmatch(asked, label, re.IGNORECASE)):
        for line in map(joined, whole_rows(page)[:5] if totals_on(page) or "title" in label else ()):
            if re.search(shape, line.text, re.IGNORECASE):
                return _passage(context, page, [line])
    for bar in categories_like(columns_of(page.cells), column or label):  # alone, or after a chart's title
        if not column or (sentences_with(page, label) and not look_up(page, label)):
            return _column(context, page, bar)
    if not (column and sign_of(label)) and (lines := sentences_with(page, argument)):
        row = row_from(page, lines[0])
        is_a_value = sign_of(label) and not qualifiers_of(label) and has_number(row)
        if is_prose(lines[0]) and row.text.endswith(".") and not is_a_value:
            return _passage(context, page, lines)
        if sign_of(label) or drug_in(label) or (has_number(row) and not is_prose(lines[0])):
            return telling.quoted(context, row)
        passage = _passage(context, page, lines)
        # A label whose value was missed, or a number that the asker may take for one.
        is_bare = re.search(rf"(?i)^{re.escape(label)}\W*(?:\(.*\))?$|{re.escape(label)}\W+\d", lines[0].text)
        return replace(passage, caveat=telling.NO_CELL) if is_bare else passage
    if cells := look_up(page, label):
        result = _among(context, page, argument, cells, column)
        return replace(result, caveat=choosing.nearest(page, label, cells) or result.caveat)
    return telling.no_label(context, page, label, f"{label} at {column}" if column else label)


def _among(context: Context, page: Page, argument: str, cells: list[Cell], column: str) -> Result:
    if re.fullmatch(f"{QUANTITY}|{UNIT_PRICE}", column) and not cells_at(cells, column):
        cells = cells + choosing.counted(page, cells[0])
    rows = choosing.rows_fitting(page, cells, argument)
    is_a_test = any(role_of(cell.column) == "range" for cell in rows[0])
    is_dated = sum(bool(is_date(c.column) or (is_a_test and DATE.match(c.column))) for c in rows[0]) > 1
    if context.terse and is_dated and not column and not looks_back(argument):
        column = "last"  # of a report's results on several days; a small model would copy any of a list
    chosen = choosing.cells_fitting(rows, column, argument)
    if choosing.is_ambiguous(chosen):
        return _candidates(context, chosen)
    if not chosen and re.fullmatch(UNIT_PRICE, column):
        for count in (cell.text for cell in cells_at(cells, "quantity") if cell.text not in ("", "1")):
            advice = f"{cells[0].label} is for {count}: use calc[{cells[0].label} / {count}]."
            raise ToolError(f"The price of one is not printed. {advice}")
        chosen = [cell for cell in cells if not cell.column]
    if chosen:
        result = _cell(context, page, chosen[0], chosen[1:])
        is_an_end = chosen[0].column and not columns_at([chosen[0].column], column)  # "last"
        unsaid = choosing.unconfirmed(page, chosen[0], argument, column)
        return replace(result, caveat=result.caveat or unsaid or (more_unread(page) if is_an_end else None))
    if re.fullmatch(QUANTITY, column):  # a number on its line may be one, as in "Eggs 12"
        for line in map(joined, whole_rows(page)):
            if cells[0].label in line.text and re.search(r"\d", line.text.replace(cells[0].text, "", 1)):
                return telling.quoted(context, line)
    if near := choosing.minutes_from(rows[0], column):
        return replace(_cell(context, page, near), caveat=f"It is from {near.column}, not {column}.")
    if column:
        return telling.no_column(context, page, cells, column, f"{cells[0].label} at {column}")
    return _row(context, page, rows[0])


def _one_of(context: Context, page: Page, cells: list[Cell]) -> Result | None:
    if len({cell.text for cell in cells}) > 1:
        return _candidates(context, cells)
    return _cell(context, page, cells[0]) if cells else None


def _candidates(context: Context, cells: list[Cell]) -> Result:
    return replace(_several(context, f"Several cells fit: {_statements(cells)}", cells), ambiguous=True)


def _limit(context: Context, page: Page, argument: str) -> Result | None:
    asked = None if label_spelt(page, argument) else limit_asked(argument)
    if not asked:
        return None
    if not (cells := cells_named(page, asked.test)):  # a measure may have a target, and no row
        return _target(context, page, asked.test, asked.end)
    label = cells[0].label
    rows = choosing.rows_fitting(page, page.row(label), asked.test)
    limits = [limit for row in rows if (limit := limit_among(row, asked.end, page))]
    if found := _one_of(context, page, limits) or _target(context, page, label, asked.end):
        return found
    if not sign_of(label) or (cells[0].column and not re.search(r"(?i)norm|ref|limit|[ul]ln|targ", argument)):
        return None  # "QT interval" is a name, and "HR range" may be its spread
    for line in rows_naming(page, label):
        if bounds_in(line.text) or (limit_asked(line.text) and has_number(line)):
            return telling.quoted(context, line)
    return telling.no_column(context, page, cells, asked.end, f"{label} at {asked.end}")


def _target(context: Context, page: Page, label: str, end: str) -> Result | None:
    target = target_of(page, label)
    return _cell(context, page, limit_among([target], end, page) or target) if target else None


def _panel(context: Context, page: Page, label: str, column: str) -> Result | None:
    if not (cells := panel_named(page, label)):
        return None
    if not (chosen := choosing.panel_at(cells, column)):
        return telling.no_column(context, page, cells, column, f"{label} at {column}")
    if len({cell.label for cell in chosen}) < len(chosen):
        return _candidates(context, chosen)
    result = _several(context, _statements(chosen), chosen)
    return replace(result, caveat=choosing.unconfirmed(page, chosen[0], column))


def _cell(context: Context, page: Page, cell: Cell, others: Sequence[Cell] = ()) -> Result:
    if cell.doubt == PLOTTED and needs_a_look(cell) and is_empty(context, cell.box):
        cell = cell.model_copy(update={"doubt": None})
    doubt = cell.doubt if needs_a_look(cell) else None
    row = page.row(cell.label)
    is_plot = _is_unread(row)
    is_worth_a_look = doubt == PLOTTED or (doubt == UNSURE and cell.text and context.look)
    if is_worth_a_look or (is_plot and doubt not in (None, MASKED)):
        return looked_at(context, cell.box, cell.name, telling.plot_around(page, row) if is_plot else None)
    text = statement(cell)
    if doubt and cell.text:
        text += " (hard to read)" if doubt == UNSURE else f" (in doubt: {doubt[0].lower()}{doubt[1:-1]})"
    rivals = any(other.text != cell.text and other.label.lower() in cell.label.lower() for other in others)
    result = _several(context, text + (" (one of several on the page)" if rivals else ""), [cell], cell.box)
    return replace(result, value=None if "/" in cell.text else telling.number_in(cell), ambiguous=rivals)


def _is_unread(row: list[Cell]) -> bool:
    """Ink with no text may be a plot. One blot among numbers is not, and a model would invent its value."""
    if len(row) == 1 and row[0].doubt == BLOTTED:
        return False
    return not any(cell.text for cell in row) and any(needs_a_look(c) and c.doubt != MASKED for c in row)


def _row(context: Context, page: Page, cells: list[Cell]) -> Result:
    if len(cells) == 1:
        return _cell(context, page, cells[0])
    box = Box.around(cell.box for cell in cells)
    if all(cell.doubt == PLOTTED and needs_a_look(cell) for cell in cells) and is_empty(context, box):
        return Result(f"{cells[0].label} is {NOT_RECORDED}.", regions=[box], answers=[NOT_RECORDED])
    if _is_unread(cells):
        return looked_at(context, box, cells[0].label, telling.plot_around(page, cells))
    readings = [f"{c.column} = {telling.reading(c)}" if c.text else statement(c)[:-1] for c in cells]
    return _several(context, f"{cells[0].label}: " + "; ".join(readings), cells, box)


def _column(context: Context, page: Page, column: str) -> Result:
    found = columns_at(columns_of(page.cells), column)
    cells = [cell for cell in page.cells if cell.column in found]
    if len(found) > 1:
        return _candidates(context, cells)
    if cells:
        return _several(context, _statements(cells), cells)
    lines = sentences_with(page, column)
    if lines and not time_of(lines[0].text):
        return _passage(context, page, lines)
    return telling.no_column(context, page, page.cells, column, column)


def _region(context: Context, page: Page, box: Box) -> Result:
    cells = [cell for cell in page.cells if box.holds(cell.box)]
    loose = []
    for line in page.lines:
        free = (word for word in line.words if not any(cell.box.holds(word.box) for cell in cells))
        text = " ".join(word.text for word in free if box.holds(word.box))
        if text and not any(text.startswith(cell.label) or text == cell.column for cell in cells):
            loose.append(text)
    unread = [cell for cell in cells if needs_a_look(cell)]
    text = "; ".join(filter(None, [_statements(cells), *loose]))
    is_scant = len(text) < 3 and context.look is not None  # a shape in a photograph can pass for a letter
    if not text or is_scant or len(unread) * 2 > len(cells):
        return looked_at(context, box)
    if len(cells) == 1 and not loose:
        return replace(_cell(context, page, cells[0]), regions=[box], image=cut(context, box))
    text = _cut_short(text)
    result = _several(context, text, [cell for cell in cells if statement(cell).rstrip(".") in text], box)
    return replace(result, answers=result.answers + [words for words in loose if words in text])


def _cut_short(text: str) -> str:
    return text[:_MOST_CHARACTERS].rpartition(" ")[0] + _CUT_SHORT if text[_MOST_CHARACTERS:] else text


def _statements(cells: list[Cell]) -> str:
    return "; ".join(statement(cell).rstrip(".") for cell in cells)


def _several(context: Context, text: str, cells: list[Cell], box: Box | None = None) -> Result:
    box = box or Box.around(cell.box for cell in cells)
    answers = list(dict.fromkeys(answer for cell in cells for answer in telling.answers_of(cell)))
    regions = [box, *telling.regions_of(cells)[1:]] if cells else [box]
    return Result(text, regions=regions, cells=cells, answers=answers, image=cut(context, box))


def _passage(context: Context, page: Page, lines: list[Line]) -> Result:
    whole = joined(lines)
    cells = [c for c in page.cells if any(line.box.holds(c.box) or c.box.holds(line.box) for line in lines)]
    if any(cell.corrected_from is not None for cell in cells):
        return _several(context, _statements(cells), cells, whole.box)
    if answers := page.row(whole.text):
        return _row(context, page, answers)
    text = _cut_short(whole.text)
    result = _several(context, f"The page says: {text}", [], whole.box)
    return replace(result, answers=[text], regions=[line.box for line in lines])

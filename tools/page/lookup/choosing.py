"""Which of the cells under a name a request means, and what it leaves open."""

import re
from itertools import combinations

from tools.page.content import MASKED, Cell, Page, columns_of
from tools.page.lookup.find import ENDS, cells_at, cells_named, label_spelt
from tools.page.lookup.labels import aliased_in, fit_of, joined, qualifiers_of, signs_on, stems_in, whole_rows
from tools.page.lookup.medicines import infusion_named
from tools.page.text.drugs import drug_in
from tools.page.text.ranges import role_of
from tools.page.text.signs import key_of, keys_in, sign_of, terms_of
from tools.page.text.times import DATE, MONTH, best_named, columns_at, is_timed, minutes, time_of, times_in
from tools.page.text.totals import asks_for_total

_OF_A_BOX = keys_in("the at is tick ticked checked marked selected box option")
_MEALS = keys_in("breakfast lunch dinner supper")
_CONDITION = re.compile(
    r"(?i)\b(?:(?P<specimen>urin|csf|pleural|ascitic)|(?P<posture>standing|lying|sitting)|(?P<day>yesterday))"
)


def cells_for(page: Page, name: str, *, timed: bool) -> list[Cell]:
    """Over time, a drug's name means its row of rates and not the syringe of the same name."""
    cells = cells_named(page, name)
    if timed and drug_in(name) and not any(cell.column for cell in cells):
        infusion = infusion_named(page, name) or cells
        return [cell for cell in infusion if cell.label == infusion[0].label]
    if timed and len(cells) == 1 and cells[0].text.count(" ") > 3:  # nor a note of the same name
        return [c for c in page.cells if c.column and key_of(c.label) == f"{key_of(name)}total"] or cells
    return cells


def rows_fitting(page: Page, cells: list[Cell], request: str) -> list[list[Cell]]:
    """The cells, or in their place or beside them another bed's, if the request fits that as well."""
    fits = _fits(page, cells[0].label, request) if cells else {}
    labels = [label for label in fits if fits[label] == max(fits.values())]
    return [cells if label == cells[0].label else page.row(label) for label in labels]


def twins_of(page: Page, label: str, name: str) -> list[str]:
    """The labels that `name` fits as well as it fits `label`: "BP" is BP (Lying) and BP (Standing) alike."""
    fits = _fits(page, label, name)
    return [other for other in fits if other != label and fits[other] >= fits[label]]


def _fits(page: Page, label: str, name: str) -> dict[str, tuple[int, int]]:
    if label not in page.labels or asks_for_total(name):
        return {label: (0, 0)}
    for time in reversed(times_in(name)):  # 12:00 says nothing of bed 12
        name = name[: time.start] + name[time.end :]
    name = re.sub(rf"(?i)\b\d\d?(?:st|nd|rd|th)? {MONTH}\b", "", DATE.sub("", name))
    name += " before breakfast" * ("fasting" in name.lower())
    signs, (stem, bracket, _) = signs_on(page), label.partition(" (")
    like = [other for other in page.labels if bracket and other.startswith(stem + bracket)]
    if signs[label] and qualifiers_of(label):
        like += [other for other in signs if signs[other] == signs[label] and qualifiers_of(other)]
    if not signs[label] and set() < (said := keys_in(label) & keys_in(name)) < keys_in(label):
        timed = [cell.label for cell in page.cells if is_timed(cell.column) and not signs[cell.label]]
        like += [other for other in timed if label in timed and said < keys_in(other)]  # good or bad demands
    if infusion := [cell.label for cell in infusion_named(page, name) or []]:
        like = infusion if label in infusion else like
    elif (own := [m for m in aliased_in(page, name) if m.label == label]) and not label_spelt(page, name):
        like += [m.label for m in aliased_in(page, name) if m[:2] == own[0][:2]]
    return {other: fit_of(other, name) for other in (label, *like)}


def cells_fitting(rows: list[list[Cell]], column: str, request: str) -> list[Cell]:
    """With no column, the results that need none. Nothing if one whole row is meant."""
    if not column:
        cells = [cell for row in rows for cell in row]
        return [cell for cell in cells if not cell.column] or (cells if len(rows) > 1 else [])
    cells = [cell for row in rows for cell in cells_at(row, column)]
    days = best_named([cell.column for cell in cells], request)
    return [cell for cell in cells if cell.column in days or not times_in(column)]


def minutes_from(row: list[Cell], column: str) -> Cell | None:
    """The sample of 06:05 is called the six o'clock one."""
    asked = time_of(column) or ""
    times = [(cell, found.time) for cell in row if cell.text for found in times_in(cell.column)]
    near = [
        cell
        for cell, time in times
        if asked.endswith(":00") and (minutes(time) - minutes(asked) + 10) % 1440 <= 20
    ]
    return near[0] if len(near) == 1 else None


def is_ambiguous(cells: list[Cell]) -> bool:
    """A bill repeats its total and its date, but there the likeliest is known and stands first."""
    if len({cell.text for cell in cells}) < 2:
        return False
    is_of_bill = any(asks_for_total(cell.label) or cell.label.lower() in ("date", "time") for cell in cells)
    return bool(cells[0].column) or not is_of_bill


def panel_at(cells: list[Cell], column: str) -> list[Cell]:
    timed = [cell for cell in cells if cell.column]
    if not column or not timed:
        return cells
    columns = columns_at(columns_of(timed), column) or columns_of(cells_at(timed, column))
    return [cell for cell in timed if cell.column in columns]


def unconfirmed(page: Page, cell: Cell, request: str, column: str = "") -> str | None:
    """What is left over in a request: a time, a specimen, a posture or a heading that the page lacks."""
    printed = "\n".join(line.text for line in page.lines).lower().replace("previous day", "yesterday")
    said = _CONDITION.search(request)
    if said and said[0].lower() not in printed and sign_of(cell.label) != "urine":
        return f"The page does not say that {cell.label} is from that {said.lastgroup}."
    if cell.column or sign_of(cell.label) in ("weight", "height", "age"):
        return None
    is_heading = column and column.lower() not in (*ENDS, "unit price") and role_of(column) != "result"
    if is_heading and not (is_timed(column) or time_of(column) or key_of(column) in key_of(cell.label)):
        return f"The page does not say that {cell.label} is at {column}."
    asked = [found.time for found in times_in(request)]
    is_printed = any(found.time in asked for line in page.lines for found in times_in(line.text))
    has_lost_table = sum(bool(time_of(line.text)) for line in page.lines) > 2 and not columns_of(page.cells)
    if asked and (has_lost_table or not is_printed):
        return f"The page does not say that {cell.label} is from {asked[0]}."
    return None


def nearest(page: Page, name: str, cells: list[Cell]) -> str | None:
    """No doubt, if the name is the label with words that the page prints: COPD, on a chart of admissions."""
    ours, its, printed = (
        {term.text.replace("number", "no") for term in terms_of(text)}
        for text in (name, cells[0].label, " ".join(line.text for line in page.lines))
    )
    if its & _MEALS and not printed & {"after", "post"}:  # a sugar is taken before a meal as a rule
        printed |= {"before", "pre"}
    if its - {"value"} <= ours <= its | printed | {"in", "for"}:
        return None
    if set() < stems_in(name) <= stems_in(cells[0].label):
        return None
    return f"No label is called {name}; {cells[0].label} is the closest in meaning."


def counted(page: Page, item: Cell) -> list[Cell]:
    """A quantity and a unit price under no heading: two numbers near it that make its amount, or "2 x"."""
    rows = [joined(row) for row in whole_rows(page)]
    at = next((at for at, row in enumerate(rows) if item.label in row.text and item.text in row.text), None)
    if at is None or not re.fullmatch(r"\d+\.\d\d", item.text):
        return []
    for row in rows[at : at + 2] + rows[at - 1 : at]:
        numbers = re.findall(r"(?<![\d.])\d+(?:\.\d+)?", row.text.replace(item.text, "", 1))
        for count, each in combinations(numbers, 2):
            if re.search(r"\.\d\d$", each) and abs(float(count) * float(each) - float(item.text)) < 0.006:
                parts = {"column": "Qty", "text": count, "unit": ""}, {"column": "Unit price", "text": each}
                return [item.model_copy(update={**part, "box": row.box}) for part in parts]
    times = re.search(r"(?i)^(\d+) ?[x×] |(?<!\d) [x×] ?(\d+) ", rows[at].text)
    part = times and {"column": "Qty", "text": times[1] or times[2], "unit": "", "box": rows[at].box}
    return [item.model_copy(update=part)] if part else []


def rivals_of(page: Page, cell: Cell, text: str) -> list[Cell]:
    """The cells that some words fit as well as they fit this one: another bed's, or another day's."""
    labels, columns = [cell.label, *twins_of(page, cell.label, text)], [cell.column]
    if len(labels) == 1 and not cell.column and not sign_of(cell.label):
        return []  # a bill repeats its items and totals
    own = [found.time for found in times_in(cell.column)]
    if own and own[0] in [found.time for found in times_in(text)]:
        days = [c for c in columns_of(page.row(cell.label)) if own == [found.time for found in times_in(c)]]
        columns += best_named(days, text)
    alike = (other for other in page.cells if other.label in labels and other.column in columns)
    return [other for other in alike if other.text and other.box != cell.box]


def options_named(page: Page, request: str) -> list[Cell]:
    """The state of each tick box that a request names, with its question's name or without."""
    asked, cells = keys_in(request) - _OF_A_BOX, []
    for line in () if label_spelt(page, request) else (line for line in page.lines if line.is_option):
        for group in (cell for cell in page.cells if not cell.column and cell.box.holds(line.box)):
            own = keys_in(line.text) - _OF_A_BOX
            if own and own <= asked <= own | keys_in(group.label) and not keys_in(group.label) >= own:
                is_ticked = f", {line.text},".casefold() in f", {group.text},".casefold()
                text = "" if group.doubt == MASKED else "ticked" if is_ticked else "not ticked"
                cells.append(group.model_copy(update={"label": f"{line.text} ({group.label})", "text": text}))
    return cells

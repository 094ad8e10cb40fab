"""Tables whose times or dates run across the top, with a label leading each row."""

import re
from collections import Counter
from itertools import pairwise
from statistics import median

from tools.page.layout.gases import title_end
from tools.page.layout.grid import Slot, Table, cells_of, slots_of, written
from tools.page.layout.headings import TIME_WORD, direction, distinct, grouped, groups_over, moment_of, series
from tools.page.layout.levels import parts_under, titles_beside
from tools.page.layout.pieces import pieces_of
from tools.page.layout.results import aside
from tools.page.ocr import tokens
from tools.page.ocr.tokens import Found, Rect, Run, around, height_of, level_of, phrases_of, text_of
from tools.page.text.ranges import is_aside, role_of
from tools.page.text.signs import sign_of
from tools.page.text.times import is_date, time_of
from tools.page.text.units import is_unit, split_label

_TIME_LIKE = re.compile(r"\d\d?|\w{1,2}:\d\d")  # a bare hour, or a misread time


def table_across(rows: list[Run]) -> Table | None:
    for index, row in enumerate(rows):
        header = header_of(written(row))
        following = header_of(written(rows[index + 1])) if header and index + 1 < len(rows) else None
        if header and not (following and len(following) >= len(header) and is_date(header[0][0])):
            table = _table(rows, index, header)
            if table:
                return table
    return None


def header_of(row: Run) -> list[tuple[str, Rect]] | None:
    groups = grouped(row)
    texts = [text_of(group) for group in groups]
    timely = [index for index, text in enumerate(texts) if moment_of(text) or _TIME_LIKE.fullmatch(text)]
    if len(timely) < 2:
        return None
    first, last = timely[0], timely[-1] + 1
    while first < last and not moment_of(texts[first]) and sum(map(bool, map(moment_of, texts))) > 2:
        first += 1
    lead = " ".join(texts[:first])
    announced = bool(TIME_WORD.fullmatch(lead))
    names = series(texts[first:last], lead)
    if any(re.search(r"[^\W\d]:$", text) for text in texts[first:last]):
        return None  # "Collected: 06:40  Reported: 09:15"
    if not names or (sign_of(lead) and not announced) or (len(names) == 2 and lead.endswith(":")):
        return None
    return [(name or texts[i], around(groups[i])) for i, name in enumerate(names, first)]


def edges_of(header: list[tuple[str, Rect]]) -> list[float]:
    xs = [rect.x for _, rect in header]
    between = [(a + b) / 2 for a, b in pairwise(xs)]
    half_pitch = median(middle - x for middle, x in zip(between, xs, strict=False))
    return [xs[0] - half_pitch, *between, xs[-1] + half_pitch]


def _table(rows: list[Run], index: int, header: list[tuple[str, Rect]]) -> Table | None:
    below = [word for row in rows[index + 1 : index + 2] for word in written(row)]
    if parts := parts_under(header, below):
        header = [(header[place * len(header) // len(parts)][0], around(p)) for place, p in enumerate(parts)]
    xs = [rect.x for _, rect in header]
    pitch = median(b - a for a, b in pairwise(xs))
    edges = edges_of(header)
    is_dated_below = bool(time_of(header[0][0]) and _is_of_dates(below, edges))
    body = _body(rows[index + bool(parts or is_dated_below) :], edges)
    nearby = [below] if is_dated_below else rows[max(0, index - 2) : index]
    dates = dates_over(nearby, edges) if time_of(header[0][0]) else []
    groups = parts or ([] if dates else groups_over(header, rows[:index]))
    moments = [name for name, _ in header], [text_of(date) for date in dates] or [""] * len(header)
    names, way = distinct(*moments), direction(*moments)
    names = moments[0] if groups else names
    asides = [around(p) for p in phrases_of(written(rows[index])) if is_aside(text_of(p))]

    ranges = [p for p in phrases_of(written(rows[index])) if role_of(text_of(p)) == "range"]

    cells: list[Found] = []
    used, section = [*rows[index], *(word for group in groups for word in group)], ""
    spanning = titles_beside([slots[0] for slots in body])
    used += [word for title in spanning for word in title] + (below if is_dated_below else [])
    records = _records([[[word for word in lead if word not in used], *rest] for lead, *rest in body])
    leads = [text_of(lead) for lead, _ in records]
    repeats = Counter(leads)
    for place, (lead, slots) in enumerate(records):
        label, unit = _label(lead, slots[-1], asides)
        if repeats[leads[place]] == len(spanning):
            section = text_of(spanning[leads[:place].count(leads[place])])
        words = [word for slot in slots for word in slot]
        if not re.search(r"[^\W\d]", label):
            continue
        if not written(words) and len(words) < 2 and not sign_of(label):
            used, section = used + lead, label  # a heading over a group of rows
            continue
        y, half = level_of(written(words) or lead), height_of(written(words) or lead) / 2
        places = [Rect(x - 0.4 * pitch, y - half, x + 0.4 * pitch, y + half) for x in xs]
        found = cells_of(label, list(map(Slot, names, slots[:-1], places)), unit)
        blots = sum(not cell.legible and not cell.text for cell in found)
        if blots > max(1, sum(bool(cell.text) for cell in found)):
            found = _plotted(found, around(lead + words), edges)
        if groups or (section and repeats[text_of(lead)] > 1):
            titles = [text_of(group) for group in groups] or [section] * len(found)
            found = [c._replace(label=f"{c.label} ({title})") for c, title in zip(found, titles, strict=True)]
        cells += found[::way] + _range_of(found[0], lead + slots[-1], ranges)
        used += lead + words
    has_values = sum(bool(re.search(r"[\d+]", cell.text)) or not cell.legible for cell in cells) >= 2
    return Table(cells, used) if has_values else None


def _is_of_dates(row: Run, edges: list[float]) -> bool:
    """A pressure or a pain score may look like a date, so the row has no other label than Date."""
    lead = text_of([word for word in row if word.rect.x < edges[0]])
    rest = grouped([word for word in row if word.rect.x >= edges[0]])
    is_dated = len(rest) > 1 and all(is_date(text_of(group)) for group in rest)
    return is_dated and (not lead or bool(TIME_WORD.fullmatch(lead)))


def _body(rows: list[Run], edges: list[float]) -> list[list[Run]]:
    """The slots of each row under the header, until a gap, another header or running text."""
    body, height = [], height_of(rows[0])
    bottom, steps = level_of(rows[0]), [2 * height]
    for row, below in pairwise([*rows[1:], []]):
        step = level_of(row) - bottom
        if step > max(3.2 * median(steps), 5 * height) and not sign_of(text_of(phrases_of(row)[0])):
            break
        header = header_of(written(row))
        if _runs_over(written(row), edges) or (header and len(header) > 2 and time_of(header[0][0])):
            break
        if _heads_a_table_down(written(row), written(below)) or title_end(written(row)):
            break
        body.append(slots_of(row, edges))
        bottom = level_of(row)
        steps += [step] if step > height else []
    return body


def _heads_a_table_down(row: Run, below: Run) -> bool:
    """Time and some names, over a row that starts with a time."""
    return len(row) > 2 and bool(TIME_WORD.fullmatch(row[0].text) and below and moment_of(below[0].text))


def _runs_over(row: Run, edges: list[float]) -> bool:
    """Whether a row is running text or a line of label-value pairs, and so no part of the table."""
    pitch = edges[1] - edges[0]
    lead = [word for word in row if word.rect.x < edges[0]]
    rest = [word for word in row if edges[0] <= word.rect.x < edges[-1]]
    if re.search(r"[^\W\d]{2}: [^(]", text_of(lead)) or re.search(r"[^\W\d]{2}:", text_of(rest)):
        return True
    if sum(word.text[0].isdigit() for word in rest) >= len(edges) / 2:
        return False
    phrases = [phrase for phrase in phrases_of(row) if around(phrase).left < edges[-1]]  # not the page's edge
    for phrase in phrases:
        rect = around(phrase)
        inside = min(rect.right, edges[-1]) - max(rect.left, edges[0])
        words = [
            word.text for word in phrase if re.search(r"[^\W\d]{2}", word.text) and not is_unit(word.text)
        ]
        crosses = rect.left < edges[0] and len(phrases) == 1  # a footer, starting under the labels
        if len(set(words)) > 3 and inside > (0.3 if crosses else 1) * pitch:
            return True
        if rect.left < edges[0] < rect.right and len(phrases) == 1 and not sign_of(text_of(phrase)):
            return inside > 0.3 * pitch
    return False


def _records(body: list[list[Run]]) -> list[tuple[Run, list[Run]]]:
    """Each label with its slots. A label on two lines, or set off from its values, is joined to them."""
    valued = [slots for slots in body if written([word for slot in slots[1:-1] for word in slot])]
    levels = [level_of(written([word for slot in slots[1:-1] for word in slot])) for slots in valued]
    records = [(written(slots[0]), slots[1:]) for slots in valued]
    loose = []
    for slots in body:
        if any(slots is other for other in valued):
            continue
        lead = written(slots[0])
        if not re.search(r"[^\W\d]|%", text_of(lead)):
            loose.append(slots)
            continue
        y, height = level_of(lead), height_of(lead)
        nearest = min(range(len(levels)), key=lambda i: abs(levels[i] - y), default=None)
        apart = abs(levels[nearest] - y) / height if nearest is not None else 9
        other = text_of(records[nearest][0]) if nearest is not None else ""
        if is_unit(text_of(lead)) or is_unit(other) or not other:
            reach = 1.6
        else:
            reach = 0.75 if sign_of(text_of(lead)) and sign_of(other) else 1.15
        if nearest is not None and apart < reach:
            records[nearest][0].extend(lead)
            loose.append(slots)
        else:
            records.append((lead, slots[1:]))
            levels.append(y)
    for slots in loose:  # marks, which stand above or below the line of their row
        for column, slot in enumerate(slots[1:-1]):
            for mark in slot:
                empty = [i for i, (_, own) in enumerate(records) if sum(bool(written(s)) for s in own) <= 1]
                near = [i for i, y in enumerate(levels) if abs(y - mark.rect.y) < 0.7 * mark.rect.height]
                choices = (empty or near) if mark.text == tokens.BLOT else near
                if choices:
                    records[min(choices, key=lambda i: abs(levels[i] - mark.rect.y))][1][column].append(mark)
    return [record for _, record in sorted(zip(levels, records, strict=True), key=lambda pair: pair[0])]


def _label(lead: Run, after: Run, asides: list[Rect]) -> tuple[str, str]:
    """A row's label and unit, without a units or range column, an axis's numbers or a group's heading."""
    phrases = [phrase for row in tokens.rows_of(lead) for phrase in phrases_of(row)]
    units = [text_of(p) for p in (*phrases[1:], *phrases_of(written(after))) if is_unit(text_of(p))]
    kept = [
        text_of(phrase)
        for index, phrase in enumerate(phrases)
        if re.search(r"[^\W\d]", text_of(phrase))
        and not (index and text_of(phrase) in units)
        and not (index and any(map(around(phrase).lines_up_with, asides)))
    ]
    label = " ".join(kept)
    return label, split_label(f"{label} ({units[0].strip('()[]')})")[1] if units else ""


def _range_of(reading: Found, words: Run, headings: list[Run]) -> list[Found]:
    """The row's reference range, if one stands beside its readings."""
    pieces = pieces_of(sorted(words, key=lambda word: word.rect.left)) if headings else []
    limits = [piece.words for piece in pieces if piece.shape in ("range", "open")]
    return [aside(reading, text_of(headings[0]), own) for own in limits[-1:]]


def dates_over(rows: list[Run], edges: list[float]) -> list[Run]:
    """The date over each column, if there is a row of dates; it holds until the next one."""
    for row in reversed(rows):
        dates = [group for group in grouped(written(row)) if is_date(text_of(group))]
        if len(dates) > 1:
            return [next((d for d in reversed(dates) if around(d).x < edge), dates[0]) for edge in edges[1:]]
    return []


def _plotted(cells: list[Found], band: Rect, edges: list[float]) -> list[Found]:
    """A row of plotted points has no text: each cell is its column's share of the band."""
    places = [band._replace(left=left, right=right) for left, right in pairwise(edges)]
    return [
        cell._replace(text="", legible=False, why_not=tokens.PLOTTED, rect=place)
        for cell, place in zip(cells, places, strict=False)
    ]

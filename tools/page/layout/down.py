"""Tables with headings across the top: one row for each time, or one for each test or item."""

import re
from statistics import median

from tools.page.layout.grid import Slot, Table, cells_of, slots_of, written
from tools.page.layout.headings import TIME_WORD, direction, distinct, grouped, groups_over, moment_of, series
from tools.page.layout.levels import spanning_titles, titles_over
from tools.page.layout.listed_results import listed_results
from tools.page.layout.results import table_of_results
from tools.page.ocr import tokens
from tools.page.ocr.tokens import Found, Rect, Run, around, height_of, level_of, phrases_of, text_of
from tools.page.text.signs import sign_of, signs_in
from tools.page.text.times import is_date
from tools.page.text.units import is_unit, split_label

_RESULT = re.compile(
    r"(?i)(?:(?:your|test|observed|current|patient) )?(?:results?|values?|readings?|findings?)"
)
_UNITS = re.compile(r"(?i)units?|uom")
_FLAGGED = re.compile(r"([<>]?[\d.,]+(?: \S+/\S+)?) ?\(?(HH?|LL?|High|Low|HIGH|LOW|[↑↓*])\)?")


def table_down(rows: list[Run]) -> Table | None:
    """A table with a time or a date at the head of each row."""
    for start in range(1, len(rows) - 1):
        body = _timed_rows(rows[start:])
        header = _heading_rows(rows[:start], body) if len(body) >= 2 else []
        if not header:
            continue
        stamps = around(body[0][0][-1])
        over = [word for row in header for word in row if word.rect.left < stamps.right + stamps.height]
        lead = next((word.text for word in reversed(over) if TIME_WORD.fullmatch(word.text)), "")
        names = series([text_of(stamp[-1]) for stamp, _ in body], lead)
        values = [rest for _, rest in body]
        if not names or (len(body) == 2 and not lead):
            continue
        start_x = max(around(stamp[-1]).right for stamp, _ in body)
        headings = [[word for word in row if word.rect.x > start_x and word.text != lead] for row in header]
        spanning = spanning_titles(*headings) if len(headings) == 2 else []
        columns = _columns(headings[bool(spanning) :], values)
        if not columns or not any(re.search(r"\d", text_of(rest)) for rest in values):
            continue
        above = [row for row in rows[:start] if level_of(row) < around(header[0]).top]
        groups = groups_over(columns, [headings[0]] if spanning else above)
        if not groups and (titles := spanning or spanning_titles(above[-1] if above else [], headings[-1])):
            groups = titles_over(titles, [span for _, span in columns])
        columns, upper = _grouped(columns, groups), [word for group in groups for word in group]
        dates, date = [], ""
        for stamp, _ in body:
            date = text_of(stamp[0]).rstrip(",") if len(stamp) > 1 else date
            dates.append(date)
        moments = [name or text_of(stamp[-1]) for name, (stamp, _) in zip(names, body, strict=True)]
        times, way = distinct(moments, dates), direction(moments, dates)
        edges = _edges([rect for _, rect in columns])
        slotted = [slots_of(rest, edges)[1:-1] for rest in values]
        cells = []
        for index, (heading, span) in enumerate(columns):
            places = [around(stamp[-1]).under(span) for stamp, _ in body]
            words = (slots[index] for slots in slotted)
            cells += cells_of(heading, list(map(Slot, times, words, places)))[::way]
        used = [word for stamp, rest in body for part in (*stamp, rest) for word in part]
        return Table(cells, used + [word for row in (*header, upper) for word in row])
    return None


def _grouped(columns: list[tuple[str, Rect]], groups: list[Run]) -> list[tuple[str, Rect]]:
    """Headings take the name of the group over them: BP (Lying), BP (Standing)."""
    renamed = []
    for (heading, span), group in zip(columns, groups or [[]] * len(columns), strict=True):
        name, unit = split_label(heading)
        title, shared = split_label(text_of(group))
        whole = f"{name} ({title})" + (f" ({unit or shared})" if unit or shared else "")
        renamed.append((whole if title else heading, span))
    return renamed


def _stamp(row: Run) -> list[Run]:
    """The time, the date, or the date and time that a row starts with."""
    groups = grouped(written(row)[:6])
    texts = [text_of(group) for group in groups]
    if len(groups) > 1 and is_date(texts[0]) and moment_of(texts[1]) and not is_date(texts[1]):
        return groups[:2]
    if (
        groups
        and len(groups[0]) > 1
        and is_date(text_of(groups[0][:-1]).rstrip(","))
        and not is_date(texts[0])
    ):
        return [groups[0][:-1], groups[0][-1:]]
    if texts[:1] == ["02"] and re.match(r"02 [^\W\d]{3}", text_of(phrases_of(written(row))[0])):
        return []  # "O2 sats", with the letter read as a zero
    return groups[:1] if groups and (moment_of(texts[0]) or re.fullmatch(r"\d\d?", texts[0])) else []


def _timed_rows(rows: list[Run]) -> list[tuple[list[Run], Run]]:
    """The leading rows whose times stand under one another, each as its time and the rest."""
    body: list[tuple[list[Run], Run]] = []
    for row in rows:
        stamp = _stamp(row)
        if body:
            last = around(body[-1][0][-1])
            if level_of(row) - last.y > 6 * last.height:
                break
            if not written(row) or written(row)[0].rect.left > last.right:
                if level_of(row) - last.y < 0.8 * last.height:
                    body[-1][1].extend(row)
                    body[-1][1].sort(key=lambda word: word.rect.left)
                continue
            first = phrases_of(written(row))[0]
            if not stamp and len(first) == 1 and re.search(r"\d", first[0].text):
                stamp = [first]  # a misread time
            if not stamp and len(phrases_of(written(row))) == 1 and is_date(text_of(first)):
                continue
            if stamp and not around(stamp[-1]).lines_up_with(last):
                break
        if not stamp:
            break
        body.append((stamp, [word for word in row if word.rect.x > around(stamp[-1]).right]))
    return body


def _heading_rows(above: list[Run], body: list[tuple[list[Run], Run]]) -> list[Run]:
    """The one to three lines of headings just above the first row."""
    header: list[Run] = []
    below = level_of(body[0][0][-1])
    for row in filter(None, map(written, reversed(above))):
        if len(text_of(row)) == 1 and not is_unit(text_of(row)):
            continue  # a speck
        only_units = all(is_unit(text_of(p)) for line in header for p in phrases_of(line))
        reach = 4 if not header else 2.5 if only_units else 1.25
        if below - level_of(row) > reach * height_of(row) or len(header) == 3 or _stamp(row):
            break
        if header and ":" in text_of(row):
            break
        header.insert(0, row)
        below = level_of(row)
    return header


def _columns(header: list[Run], body: list[Run]) -> list[tuple[str, Rect]]:
    """Each column's heading and extent. Values show the columns, since headings may run together."""
    values = [[word for word in row if word.text != tokens.BLOT] for row in body]
    spans = _spans([phrase for row in values for phrase in phrases_of(row, gap=0.5)], len(body))
    owned: list[Run] = [[] for _ in spans]
    unowned: list[Run] = []
    for phrase in (phrase for row in header for phrase in phrases_of(row, gap=0.6)):
        under = [i for i, span in enumerate(spans) if span.lines_up_with(around(phrase))]
        if not under:
            unowned.append(phrase)
        under.sort(key=lambda i: spans[i].x)
        for index, following in zip(under, [*under[1:], None], strict=False):
            cut = len(phrase) if following is None else _parting(phrase, spans[index], spans[following])
            owned[index] += phrase[:cut]
            phrase = phrase[cut:]
    for span in _spans(unowned, 0):
        words = [word for phrase in unowned for word in phrase if span.left <= word.rect.x <= span.right]
        # A heading set to the left and its values to the right need not overlap.
        bare = [
            i
            for i, other in enumerate(spans)
            if not owned[i] and abs(other.x - span.x) < span.width + 4 * height_of(words)
        ]
        if bare:
            owned[min(bare, key=lambda i: abs(spans[i].x - span.x))] = words
        else:
            spans.append(span)
            owned.append(words)
    names = [" ".join(map(text_of, tokens.rows_of(words))) for words in owned]
    named = [(name, span) for name, span in zip(names, spans, strict=True) if name]
    return sorted(named, key=lambda column: column[1].x)


def _parting(words: Run, left: Rect, right: Rect) -> int:
    """Where two headings that ran together part: at a wide space between the columns, not inside a name."""
    text = text_of(words)
    names = [(text[: m.start].count(" "), text[: m.end].count(" ")) for m in signs_in(text)]

    def merit(cut: int) -> float:
        before, after = words[cut - 1], words[cut]
        astray = max(0.0, left.x - before.rect.right, after.rect.left - right.x)
        spacing = (after.rect.left - before.rect.right - astray) / after.rect.height
        inside_name = any(first < cut <= last for first, last in names)
        return (
            spacing
            - inside_name
            - 0.5 * (is_unit(after.text) and len(after.text) > 1)
            + 0.3 * is_unit(before.text)
        )

    if len(words) < 2:
        return int(bool(words) and words[0].rect.x < (left.right + right.left) / 2)
    return max(range(1, len(words)), key=merit)


def _spans(phrases: list[Run], row_count: int) -> list[Rect]:
    """The stretches of x that phrases cover. A rare phrase that bridges two stretches does not join them."""
    rects = sorted(map(around, phrases), key=lambda rect: rect.width)
    groups: list[list[Rect]] = []
    for rect in rects:
        met = [group for group in groups if any(map(rect.lines_up_with, group))]
        if sum(len(group) >= max(2, row_count / 3) for group in met) < 2:
            groups = [group for group in groups if not any(group is other for other in met)]
            groups.append([rect, *(other for group in met for other in group)])
    return [Rect(min(r.left for r in group), 0, max(r.right for r in group), 0) for group in groups]


def _edges(spans: list[Rect]) -> list[float]:
    between = [(a.right + b.left) / 2 for a, b in zip(spans, spans[1:], strict=False)]
    return [spans[0].left - spans[0].width / 2, *between, spans[-1].right + spans[-1].width / 2]


def table_of_items(rows: list[Run]) -> Table | None:
    """A table with a name at the head of each row, such as a laboratory report."""
    return table_of_results(rows) or listed_results(rows) or _any_items(rows)


def _any_items(rows: list[Run]) -> Table | None:
    for index, row in enumerate(rows):
        headings = [text_of(phrase) for phrase in phrases_of(written(row))]
        has_result = any(_RESULT.fullmatch(heading) for heading in headings)
        wordy = all(re.fullmatch(r"[^\d:]+|(?:19|20)\d\d", heading) for heading in headings)
        if len(headings) < (2 if has_result else 3) or not (wordy or has_result):
            continue
        body = _item_rows(rows[index:], has_result)
        columns = _columns([written(row)], body) if len(body) >= 2 else []
        if len(columns) < 2:
            continue
        edges = _edges([span for _, span in columns])
        cells = [cell for item in body for cell in _item(columns, slots_of(item, edges)[1:-1], item)]
        if len({cell.label for cell in cells if re.search(r"[\d+−]", cell.text)}) >= 2:
            return Table(cells, [word for line in (row, *body) for word in line])
    return None


def _item_rows(rows: list[Run], has_result: bool) -> list[Run]:
    headings = [around(phrase) for phrase in phrases_of(written(rows[0]))]
    body: list[Run] = []
    bottom, steps = level_of(rows[0]), [2 * height_of(rows[0])]
    for row in rows[1:]:
        phrases = phrases_of(written(row))
        if not phrases:
            continue
        first, text = around(phrases[0]), text_of(phrases[0])
        if level_of(row) - bottom > 3 * median(steps) or first.right > headings[1].right:
            break
        if re.search(r"(?i): \S|total\b(?! \w)", text) and not sign_of(text):
            break
        if any(_RESULT.fullmatch(text_of(phrase)) for phrase in phrases):
            break
        steps.append(level_of(row) - bottom)
        bottom = level_of(row)
        if len(phrases) == 1 and has_result and not sign_of(text):
            continue  # the heading of a group of tests
        if not re.search(r"[^\W\d]", text) or (not has_result and len(phrases) < max(3, len(headings) - 1)):
            break
        body.append(row)
    return body


def _item(columns: list[tuple[str, Rect]], slots: list[Run], row: Run) -> list[Found]:
    """One row's cells. The result needs no column name, and comes first."""
    name = text_of(written(slots[0]))
    if not name:
        return []
    line = around(written(row))
    rest = [
        Slot("" if _RESULT.fullmatch(heading) else heading, words, line.under(span))
        for (heading, span), words in zip(columns[1:], slots[1:], strict=True)
    ]
    unit = next((text_of(written(slot.words)) for slot in rest if _UNITS.fullmatch(slot.column)), "")
    cells = []
    for slot in sorted(rest, key=lambda slot: bool(slot.column)):
        if _UNITS.fullmatch(slot.column):
            continue
        column, column_unit = split_label(slot.column)
        flagged = _FLAGGED.fullmatch(text_of(slot.words)) if not column else None
        if flagged and len(slot.words) > 1:
            cells += cells_of(name, [slot._replace(words=slot.words[:-1])], unit)
            cells += cells_of(name, [slot._replace(column="Flag", words=slot.words[-1:])])
        else:
            cells += cells_of(name, [slot._replace(column=column)], column_unit or unit)
    return [
        cell if re.search(r"\d", cell.text) or not cell.column else cell._replace(unit="") for cell in cells
    ]

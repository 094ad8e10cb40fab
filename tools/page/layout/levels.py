"""A second level of heading: under the times, beside the labels, or over several columns."""

import re

from tools.page.layout.grid import written
from tools.page.ocr.tokens import Rect, Run, around, phrases_of, text_of
from tools.page.text.signs import sign_of


def parts_under(header: list[tuple[str, Rect]], row: Run) -> list[Run]:
    """Words that come round again under each time, such as Lying and Standing."""
    phrases = phrases_of(row)
    parts = phrases[len(phrases) % len(header) :]
    names, size = [text_of(part) for part in parts], len(parts) // len(header)
    if size < 2 or names != names[:size] * len(header) or len(set(names)) < size:
        return []
    spans = [around(parts[at] + parts[at + size - 1]) for at in range(0, len(parts), size)]
    is_under = all(span.lines_up_with(time) for span, (_, time) in zip(spans, header, strict=True))
    return parts if is_under and not re.search(r"\d", "".join(names)) else []


def titles_beside(leads: list[Run]) -> list[Run]:
    """Words in a column of their own, each of which spans one round of labels that repeat."""
    phrases = [phrase for lead in leads for phrase in phrases_of(written(lead))]
    names = [text_of(phrase) for phrase in phrases]
    repeated = [p for p, name in zip(phrases, names, strict=True) if names.count(name) > 1 and sign_of(name)]
    if not repeated:
        return []
    titles = [p for p in phrases if around(p).right < min(around(label).left for label in repeated)]
    return titles if len(titles) == names.count(text_of(repeated[0])) else []


def spanning_titles(upper: Run, lower: Run) -> list[Run]:
    """Intake and Output over their columns. The first line of a heading would line up with its second."""
    titles, names = phrases_of(written(upper)), [around(p) for p in phrases_of(written(lower))]
    if len(titles) < 2 or len(names) < 2 * len(titles) or re.search(r"[\d:]", text_of(upper)):
        return []
    is_close = names[0].y - around(titles[0]).y < 2.5 * names[0].height
    spans = [sum(_is_spanned(name, names, title) for name in names) for title in titles]
    return titles if is_close and min(spans) > 1 and not any(_tops(t, names) for t in titles) else []


def titles_over(titles: list[Run], columns: list[Rect]) -> list[Run]:
    """For each column the title that is centred over it and its neighbours, or no words."""
    nearest = [min(titles, key=lambda title: abs(around(title).x - column.x)) for column in columns]
    return [
        title if _is_spanned(column, columns, title) else []
        for column, title in zip(columns, nearest, strict=True)
    ]


def _is_spanned(column: Rect, columns: list[Rect], title: Run) -> bool:
    place = around(title)
    return any(abs((column.x + other.x) / 2 - place.x) < place.height for other in columns)


def _tops(title: Run, names: list[Rect]) -> bool:
    place = around(title)
    return any(min(abs(name.x - place.x), abs(name.left - place.left)) < place.height / 2 for name in names)

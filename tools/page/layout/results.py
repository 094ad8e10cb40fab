"""Laboratory results under headings in any order. A piece's shape says which columns it can belong to."""

import re
from itertools import combinations, takewhile
from typing import NamedTuple

from tools.page.layout.grid import TWO_VALUES, Slot, Table, cells_of, written
from tools.page.layout.pieces import Piece, Shape, pieces_of
from tools.page.ocr.tokens import (
    Found,
    Rect,
    Run,
    around,
    height_of,
    is_legible,
    level_of,
    phrases_of,
    text_of,
)
from tools.page.text.ranges import Role, role_of
from tools.page.text.signs import sign_of
from tools.page.text.units import split_label, split_value

Slots = dict[int, Run]  # a row's words under each heading, by its index
_UNIT, _FLAG = -1, -2  # told by their shape, wherever they stand
_FITS: dict[Shape, tuple[Role | None, ...]] = {
    "number": ("result", "earlier", "low", "high", "range", None),
    "open": ("result", "earlier", "low", "high", "range", None),
    "range": ("range", "result"),
    "date": ("earlier", None),
}
_REMARK = re.compile(r"(?i)\W*(?:method|specimen|sample|note|comment|interpretation|remark)")
_MOST_ROWS_WITHOUT = 5  # lines of headings and remarks between two results


class Heading(NamedTuple):
    role: Role | None
    text: str
    rect: Rect

    def distance(self, words: Run) -> float:
        """Columns are set left, right or centred, and not always as their headings are."""
        place = around(words)
        return min(
            abs(a - b) for a, b in zip((*place[::2], place.x), (*self.rect[::2], self.rect.x), strict=True)
        )


def table_of_results(rows: list[Run]) -> Table | None:
    for index, row in enumerate(rows):
        if (headings := headings_of(row)) and (table := _table(rows, index, headings)):
            return table
    return None


def headings_of(row: Run) -> list[Heading]:
    """A heading row's columns, if they hold a result and something about it."""
    if not any(role_of(word.text) in ("result", "range", "unit") for word in row):
        return []
    headings = [heading for phrase in phrases_of(written(row)) for heading in _headings_in(phrase)]
    roles = {heading.role for heading in headings}
    return headings if "result" in roles and roles & {"range", "low", "high", "unit", "flag"} else []


def _headings_in(phrase: Run) -> list[Heading]:
    """Headings that are set close run together. They part only if every part is one."""
    for size in range(len(phrase), 0, -1):
        if role := role_of(split_label(text_of(phrase[:size]))[0]):
            rest = _headings_in(phrase[size:]) if phrase[size:] else []
            if all(heading.role for heading in rest):
                return [Heading(role, text_of(phrase[:size]), around(phrase[:size])), *rest]
    return [Heading(None, text_of(phrase), around(phrase))]


def _table(rows: list[Run], index: int, headings: list[Heading]) -> Table | None:
    again = next(
        (at for at, h in enumerate(headings) if at > 1 and h.role == headings[0].role == "name"), None
    )
    body = [_left_of(row, *headings[again - 1 : again + 1]) if again else row for row in rows[index:]]
    headings = headings[:again]
    if "name" not in [heading.role for heading in headings]:
        unheaded = Heading("name", "", headings[0].rect._replace(left=0, right=0))
        headings = (
            [headings[0]._replace(role="name"), *headings[1:]]
            if not headings[0].role
            else [unheaded, *headings]
        )
    items: list[tuple[str, Slots]] = []
    used, section, since, bottom = list(body[0]), "", 0, level_of(rows[index])
    for row in filter(written, body[1:]):
        step, bottom = (level_of(row) - bottom) / height_of(written(row)), level_of(row)
        if headings_of(row) or since > _MOST_ROWS_WITHOUT or step > 7:
            break
        slots, since = _slots(row, headings), since + 1
        name, filled = _words(slots, headings, "name"), {headings[at].role for at in slots if at >= 0}
        if _is_result(slots, headings):
            items.append((section, slots))
            used, since = used + row, 0
        elif items and since == 1 and step < 1.6 and _goes_on(items[-1][1], slots, headings):
            for at, words in slots.items():
                items[-1][1].setdefault(at, []).extend(words)
            used, since = used + row, 0
        elif _REMARK.match(text_of(row)) and items and step < 1.6 and filled == {"name"}:
            used += row if re.match(r"(?i)\W*method", text_of(row)) else []
        elif len(phrases_of(written(row))) == 1 and len(row) < 6 and not re.search(r"[:(]", text_of(row)):
            section = text_of(name or row)
    names = [text_of(_words(slots, headings, "name")) for _, slots in items]
    cells = [
        cell._replace(label=f"{cell.label} ({title})") if title and _is_in_two(name, names, items) else cell
        for name, (title, slots) in zip(names, items, strict=True)
        for cell in _cells(slots, headings)
    ]
    return Table(cells, used) if any(re.search(r"\d", cell.text) for cell in cells) else None


def _is_in_two(name: str, names: list[str], items: list[tuple[str, Slots]]) -> bool:
    return len({title for other, (title, _) in zip(names, items, strict=True) if other == name}) > 1


def _left_of(row: Run, last: Heading, following: Heading) -> Run:
    """A row's part in the left one of two panels."""
    middle = (last.rect.right + following.rect.left) / 2

    def is_left(phrase: Run) -> bool:
        starts_name = (
            pieces_of(phrase)[:1] and pieces_of(phrase)[0].shape == "words" and around(phrase).x > middle
        )
        return not starts_name and around(phrase).x < following.rect.left

    return [word for phrase in takewhile(is_left, phrases_of(row)) for word in phrase]


def _slots(row: Run, headings: list[Heading]) -> Slots:
    roles = [heading.role for heading in headings]
    name = _name(row, headings, roles.index("name"))
    slots: Slots = {roles.index("name"): name} if name else {}
    pieces = pieces_of([word for word in row if word not in name])
    amounts = _in_order([piece for piece in pieces if piece.shape in _FITS], headings)
    columns = [at for at, role in enumerate(roles) if role != "name"]
    for piece in pieces:
        at = min(columns, key=lambda at: headings[at].distance(piece.words))
        if piece.shape in _FITS:
            at = amounts.pop(0)
        elif piece.shape == "flag" and roles[at] != "method" and not _leads_range(piece, pieces, roles[at]):
            at = _FLAG
        elif piece.shape == "unit":
            at = _UNIT
        if at != _UNIT or at not in slots:  # a range may repeat the result's unit
            slots.setdefault(at, []).extend(piece.words)
    return slots


def _leads_range(piece: Piece, pieces: list[Piece], role: Role | None) -> bool:
    """ "High: > 240" is part of a range."""
    return role == "range" and len(piece.text) > 2 and piece is not pieces[-1]


def _name(row: Run, headings: list[Heading], at: int) -> Run:
    """The words up to the first that belongs to the next column. "Vitamin B 12" keeps its number."""
    words = [word for word in written(row) if at == 0 or word.rect.left > headings[at - 1].rect.right]
    if not words or at + 1 == len(headings):
        return words
    following = headings[at + 1].rect
    if words[0].rect.left > (headings[at].rect.right + following.left) / 2 and (
        headings[at].text or words[0].rect.right > following.left - following.height
    ):
        return []
    name: Run = []
    for phrase in phrases_of(words):
        if name and (pieces_of(phrase)[0].shape != "words" or around(phrase).right > following.left):
            break
        for word in phrase:
            if name and re.match(r"[<>]?\d", word.text) and word.rect.right > following.left:
                return name
            name.append(word)
    return name


def _in_order(amounts: list[Piece], headings: list[Heading]) -> list[int]:
    """Each amount's column: one each and in order if that can be, and else the nearest."""
    fitting = [[at for at, h in enumerate(headings) if h.role in _FITS[piece.shape]] for piece in amounts]

    def cost(piece: Piece, at: int) -> float:
        is_odd = (piece.shape, headings[at].role) in (("range", "result"), ("number", "range"))
        return headings[at].distance(piece.words) + is_odd * 2 * headings[at].rect.height

    nearest = [
        min(columns or range(len(headings)), key=lambda at: cost(piece, at))
        for piece, columns in zip(amounts, fitting, strict=True)
    ]
    if all(headings[at].rect.lines_up_with(around(p.words)) for p, at in zip(amounts, nearest, strict=True)):
        return nearest
    ways = [
        way
        for way in combinations(range(min(len(headings), 12)), len(amounts))
        if all(at in columns for at, columns in zip(way, fitting, strict=True))
    ]
    is_split = [headings[at].role for at in nearest[-2:]] == ["range"] * 2 and len(amounts) > 2  # a lost dash
    return nearest if is_split or not ways else list(min(ways, key=lambda way: sum(map(cost, amounts, way))))


def _words(slots: Slots, headings: list[Heading], role: Role) -> Run:
    spare = {"unit": _UNIT, "flag": _FLAG}.get(role)
    return [w for at in slots if at == spare or (at >= 0 and headings[at].role == role) for w in slots[at]]


def _is_result(slots: Slots, headings: list[Heading]) -> bool:
    name, result = (text_of(_words(slots, headings, role)) for role in ("name", "result"))
    if not re.search(r"[^\W\d]", name) or len(name.split()) > 8 or re.search(r"\w: \S", name):
        return False
    if _REMARK.match(name) and ":" in name:
        return False
    about = any(_words(slots, headings, role) for role in ("unit", "range", "low", "high"))
    is_value = 0 < len(result.split()) <= 3 and ":" not in result
    return (is_value and (len(slots) == 2 or about or bool(sign_of(name)))) or (about and not result)


def _goes_on(above: Slots, slots: Slots, headings: list[Heading]) -> bool:
    """A range that takes a second line, or a name whose bracket or comma is left open."""
    name = text_of(_words(above, headings, "name"))
    is_open = name.count("(") > name.count(")") or name.endswith((",", "-"))
    rest = text_of(_words(slots, headings, "name"))
    is_wrapped = is_open or (sign_of(f"{name} {rest}") not in (None, sign_of(name), sign_of(rest)))
    if _words(slots, headings, "result"):
        return False
    if rest and not is_wrapped and _words(slots, headings, "range"):
        slots.pop(
            [heading.role for heading in headings].index("name")
        )  # a method, beside the range's next line
        return True
    return is_wrapped if rest else bool(_words(slots, headings, "range"))


def _cells(slots: Slots, headings: list[Heading]) -> list[Found]:
    name, result, flag = (_words(slots, headings, role) for role in ("name", "result", "flag"))
    heading = next(heading for heading in headings if heading.role == "result")
    unit = text_of(_words(slots, headings, "unit")).strip("()[]") or split_label(heading.text)[1]
    label = re.sub(r"\.{2,}", "", text_of(name))
    [first] = cells_of(label, [Slot("", result, around(name).under(heading.rect))], unit)
    if len(re.findall(r"\d[\d.,]*", first.text)) > 1 and " " in first.text and first.legible:
        first = first._replace(legible=False, why_not=TWO_VALUES)
    cells = [first]
    for at, (role, text, place) in enumerate(headings):
        words = flag if role == "flag" else slots.get(at)
        if role not in ("name", "result", "unit"):
            blank = Found(first.label, text, "", "", around(name).under(place))
            cells.append(aside(first, text, words) if words else blank)
    if flag and "flag" not in [heading.role for heading in headings]:
        cells.append(aside(first, "Flag", flag))
    return cells


def aside(result: Found, heading: str, words: Run) -> Found:
    """A range or the like, in its result's unit."""
    text = text_of(words)
    text = text[1:-1].strip() if re.fullmatch(r"[(\[][^()\[\]]*[)\]]", text) else text
    if role_of(heading) == "range":
        text = re.sub(r"^([\d.,]+) ([\d.,]+)$", r"\1-\2", text)  # the dash was too faint
    text, unit = split_value(text)
    unit = unit or (result.unit if text[-1:].isdigit() and role_of(heading) else "")
    return Found(result.label, heading, text, unit, around(words), is_legible(words))

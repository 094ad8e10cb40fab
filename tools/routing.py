"""Lets a tool reach every page of a case. It finds the page, and its result says which that was."""

import re
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace
from functools import partial

from tools.crop import as_a_sum
from tools.maths.operands import Operands
from tools.page.content import Page
from tools.page.lookup.choosing import cells_for
from tools.page.lookup.find import wanted_in
from tools.page.lookup.labels import more_unread
from tools.page.lookup.series import split_window
from tools.page.lookup.telling import NOT_RECORDED, regions_of
from tools.page.text.times import is_timed
from tools.page.together import is_one_patient, unstacked
from tools.tool import Context, NumberedPage, Result, Tool, ToolError

PAGE_PREFIX = re.compile(r"\bPages? \d+(?:, \d+)*: ")
SEVERAL_FIT = "Several pages fit the request, and they differ."
_FINDERS = ("crop", "row", "news2")  # they can be tried on every page, since they need no model for that
_MOST_LISTED = 6  # pages in one result
_LONGEST_LISTED = 400  # characters for each of them
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
_PAGE = re.compile(
    r"[,(]? ?\b(?:(?:on|from|of|in) )?(?:the )?"
    rf"(?:page ?(?P<number>\d{{1,4}})\b|(?P<place>{'|'.join(_ORDINALS)}|last) page\b)[):,]?",
    re.IGNORECASE,
)
_FIRST = re.compile(r"\b(?:first|earliest|initial)\b", re.IGNORECASE)
_LAST = re.compile(r"\b(?:last|latest|final|most recent|current|now)\b|^$", re.IGNORECASE)


def reaching_every_page(tool: Tool) -> Tool:
    """For a context with several `sheets`."""
    return replace(tool, run=partial(_route, tool))


def _route(tool: Tool, argument: str, context: Context) -> Result:
    if tool.needs != "image" and tool.name not in _FINDERS:
        return _placed(tool(argument, context), context.sheets[0].number)
    context.read_page()  # whoever uses the pages pays for their reading
    if not _PAGE.search(argument) and _takes_in_all(tool, argument, context):
        return _placed(replace(tool(argument, context), image=None), context.sheets[0].number)
    if named := _PAGE.search(argument):
        rest = " ".join(f"{argument[: named.start()]} {argument[named.end() :]}".split())
        return _on(_sheet_named(named[0], context.sheets), tool, rest, context)
    if tool.name not in _FINDERS:
        pictures = [sheet for sheet in context.sheets if context.terse and not sheet.page.cells]
        return _on_each(pictures or context.sheets, tool, argument, context)
    return _along_a_row(tool, argument, context) or _where_it_fits(tool, argument, context)


def _takes_in_all(tool: Tool, argument: str, context: Context) -> bool:
    """A measure may need a weight from one page and a result from another."""
    if tool.name not in ("crop", "row", "review") or not is_one_patient(s.page for s in context.sheets):
        return False
    label, _ = _wanted(argument, context.read_page())
    return tool.name == "review" or bool(Operands(context).measure_for(label) or as_a_sum(argument, context))


def pages_named(text: str, numbers: Sequence[int]) -> list[int]:
    """Those of `numbers` that it names: "on page 2", "the second page"."""
    found = []
    for named in _PAGE.finditer(text):
        if place := (named["place"] or "").lower():
            found += list(numbers[-1:] if place == "last" else numbers[_ORDINALS.index(place) :][:1])
        elif int(named["number"]) in numbers:
            found.append(int(named["number"]))
    return found


def _sheet_named(text: str, sheets: Sequence[NumberedPage]) -> NumberedPage:
    numbered = {sheet.number: sheet for sheet in sheets}
    if not (found := pages_named(text, list(numbered))):
        raise ToolError(f"There is no such page. Pages: {', '.join(map(str, numbered))}.")
    return numbered[found[0]]


def _wanted(argument: str, page: Page) -> tuple[str, str]:
    return wanted_in(argument if argument in page.labels else split_window(argument)[0], page)


def _along_a_row(tool: Tool, argument: str, context: Context) -> Result | None:
    """A whole row, or a stretch of it, where one row runs over all the pages that have such a row."""
    whole = context.read_page()
    label, column = _wanted(argument, whole)
    if tool.name == "news2" or not label or column:
        return None
    joined = {cell.page for cell in cells_for(whole, label, timed=True) if is_timed(cell.column)}
    having = [sheet for sheet in context.sheets if cells_for(sheet.page, label, timed=True)]
    timed = [s for s in having if any(is_timed(c.column) for c in cells_for(s.page, label, timed=True))]
    if len(joined) < 2 or joined != {sheet.number for sheet in (timed if tool.name == "row" else having)}:
        return None
    if not is_one_patient(sheet.page for sheet in timed) or len(set(map(partial(_unit, label), timed))) > 1:
        return None
    result = _placed(replace(tool(argument, replace(context, look=None)), image=None), min(joined))
    return _headed(result, sorted(set(result.pages)))


def _unit(label: str, sheet: NumberedPage) -> str:
    return next((cell.unit.casefold() for cell in cells_for(sheet.page, label, timed=True) if cell.unit), "")


def _where_it_fits(tool: Tool, argument: str, context: Context) -> Result:
    tried = {
        sheet: tool(argument, replace(_context_of(sheet, context), look=None, memory=_rows_of(context)))
        for sheet in context.sheets
    }
    fits = {sheet: _fit(tool, argument, sheet.page, result) for sheet, result in tried.items()}
    if not (best := max(fits.values())):
        return _nowhere(tried, tool, argument, context)
    found = [sheet for sheet in fits if fits[sheet] == best]
    are_alike = len({(*tried[sheet].answers, *(c.text for c in tried[sheet].cells)) for sheet in found}) == 1
    end = argument if tool.name == "news2" else _wanted(argument, found[0].page)[1] or "neither"
    is_an_end = bool(_FIRST.search(end) or _LAST.search(end))
    if are_alike and (tried[found[0]].answers or len(found) == 1):
        return _doubting(_on(found[0], tool, argument, context), tried, is_an_end or tool.name == "row")
    are_timed = all(any(is_timed(cell.column) for cell in tried[sheet].cells) for sheet in found)
    if are_timed and is_an_end and is_one_patient(s.page for s in found):
        return _doubting(_on(found[0 if _FIRST.search(end) else -1], tool, argument, context), tried, True)
    several = _on_each(found, tool, argument, context)
    return replace(several, text=f"Several pages fit. {several.text}", ambiguous=True, caveat=SEVERAL_FIT)


def _doubting(result: Result, tried: dict[NumberedPage, Result], is_of_all: bool) -> Result:
    """A row may go on where it was not read as cells, and its summary or its last value would mislead."""
    unread = [
        s.number for s, other in tried.items() if (other.caveat and not other.cells) or more_unread(s.page)
    ]
    if not is_of_all or not result.cells or result.caveat or not unread:
        return result
    return replace(result, caveat=f"Page {unread[0]} may hold more of this row, which was not read.")


def _rows_of(context: Context) -> dict[str, object]:
    """A trial must not use up a row's name."""
    return {key: deepcopy(held) if isinstance(held, dict) else held for key, held in context.memory.items()}


def _fit(tool: Tool, argument: str, page: Page, result: Result) -> int:
    """From nothing, through a place with no value and then a guess, up to the very thing."""
    if not result.ok:
        return 0
    if not any(cell.text or not cell.legible for cell in result.cells):
        return 1
    is_named = bool(cells_for(page, _wanted(argument, page)[0], timed=True))
    if result.caveat and tool.name != "news2" and not (is_named and len(result.cells) > 1):
        return 2
    return 4 if tool.name == "row" and len(result.cells) > 1 else 3


def _nowhere(tried: dict[NumberedPage, Result], tool: Tool, argument: str, context: Context) -> Result:
    """One poorly read page is enough to withhold "not recorded"."""

    def worth(sheet: NumberedPage) -> tuple[bool, ...]:
        has_label = bool(cells_for(sheet.page, _wanted(argument, sheet.page)[0], timed=True))
        return bool(tried[sheet].caveat), has_label, tried[sheet].answers != [NOT_RECORDED]

    result = _on(max(tried, key=worth), tool, argument, context)
    if result.answers != [NOT_RECORDED]:
        return result
    whole = tool(argument, replace(context, look=None))  # for its list of what all the pages do have
    text = whole.text if whole.answers == [NOT_RECORDED] and not whole.ok else result.text
    return replace(result, text=PAGE_PREFIX.sub("", text).replace("on this page", "on these pages"))


def _on_each(sheets: Sequence[NumberedPage], tool: Tool, argument: str, context: Context) -> Result:
    results = [_on(sheet, tool, argument, context) for sheet in sheets[:_MOST_LISTED]]
    if len(results) == 1:
        return results[0]
    texts = [r.text if len(r.text) <= _LONGEST_LISTED else f"{r.text[:_LONGEST_LISTED]} …" for r in results]
    if rest := sheets[_MOST_LISTED:]:
        numbers = ", ".join(str(sheet.number) for sheet in rest)
        texts.append(f"Not shown: pages {numbers}. For one page, add: on page {rest[0].number}.")
    return Result(
        " ".join(text if text.endswith((".", "…")) else f"{text}." for text in texts),
        ok=any(result.ok for result in results),
        regions=[box for result in results for box in result.regions],
        pages=[number for result in results for number in result.pages],
        cells=[cell for result in results for cell in result.cells],
        answers=list(dict.fromkeys(answer for result in results for answer in result.answers)),
        seen_by_model=any(result.seen_by_model for result in results),
        caveat=next((result.caveat for result in results if result.caveat), None),
    )


def _on(sheet: NumberedPage, tool: Tool, argument: str, context: Context) -> Result:
    result = tool(argument, _context_of(sheet, context))
    if not isinstance(result, Result):
        raise TypeError("A tool returns a Result.")
    result = replace(result, pages=[sheet.number] * len(result.regions))
    return _headed(result, [sheet.number] if result.regions or result.answers and not result.ok else [])


def _context_of(sheet: NumberedPage, context: Context) -> Context:
    return replace(
        context, image=sheet.image, read_page=lambda: sheet.page, shown_size=sheet.shown_size, sheets=()
    )


def _headed(result: Result, numbers: list[int]) -> Result:
    """At the start, where a small model will not copy it into its answer."""
    title = f"Page{'s' * (len(numbers) > 1)} {', '.join(map(str, numbers))}: " if numbers else ""
    return replace(result, text=title + result.text)


def _placed(result: Result, otherwise: int) -> Result:
    """A result that may come from several pages at once, with each box back on its own page."""
    if not isinstance(result, Result):
        raise TypeError("A tool returns a Result.")
    cells = [cell.moved(lambda box: unstacked(box)[1]) for cell in result.cells]
    if result.regions == [cell.box for cell in result.cells]:
        placed = [(cell.page, cell.box) for cell in cells]
    elif cells:
        numbers = dict.fromkeys(cell.page for cell in cells)
        placed = [(n, box) for n in numbers for box in regions_of([cell for cell in cells if cell.page == n])]
    else:
        placed = [(number or otherwise, box) for number, box in map(unstacked, result.regions)]
    return replace(result, cells=cells, regions=[box for _, box in placed], pages=[n for n, _ in placed])

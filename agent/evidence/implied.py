"""The calls that a text's own words suggest. An answer that states a call's finding could rest on it."""

import re
from collections.abc import Callable, Iterator, Sequence

from PIL import Image

from agent.questions.asked import OPERATIONS, Asked, Thing, has
from agent.run import Step
from agent.task import Scope, observe
from agent.text.answers import directions_in, says_missing, yes_or_no
from agent.text.numbers import amounts_in, dates_in, numbers_in
from tools.page.content import Page
from tools.page.lookup.series import split_window
from tools.page.lookup.telling import NOT_RECORDED
from tools.page.text.times import times_in
from tools.tool import Context
from tools.toolbox import get_tool

_BLANK = Image.new("1", (2000, 2000))  # the tools need a picture, though only its cells are read
_MOST_CALLS = 60
_TESTS = {"a test for above": ">", "a test for below": "<"}


def called(tool: str, argument: str, page: Page) -> Step:
    result = get_tool(tool)(argument, Context(image=_BLANK, read_page=lambda: page, terse=True))
    observe(step := Step(tool=tool, argument=argument), get_tool(tool), result, Scope())
    return step


def implied_by(
    said: Asked, things: Sequence[Thing], places: Sequence[str], make: Callable[..., Step]
) -> list[Step]:
    calls = dict.fromkeys(call for thing in things[:6] for call in _calls(said, thing.name, places[:3]))
    calls |= {("calc", f"{n} {unit} * weight"): None for n, unit in amounts_in(said.text) if "/kg" in unit}
    steps = (make(*call) for call in [*calls][:_MOST_CALLS] if said.page.cells)
    return [step for step in steps if step.answers and not step.error]


def states(text: str, step: Step) -> bool:
    """Whether the text gives what the step found."""
    if step.error or step.answers == [NOT_RECORDED]:
        return says_missing(text) or step.observation.rstrip(".") in text
    ours, theirs = ({clock.time for clock in times_in(said)} for said in (text, " ".join(step.answers[:1])))
    is_an_extreme = step.argument.startswith(("max(", "min(")) and len(numbers_in(text)) == 1
    if is_an_extreme and ours and theirs and not ours & theirs:
        return False  # the right one, at the wrong time
    for found in step.answers:
        if yes_or_no(found):
            return yes_or_no(found)[0] in yes_or_no(text)
        if (times := times_in(found)) and times[0].start == 0:
            return times[0].time in [clock.time for clock in times_in(text)]
        if dates_in(found).keys() & dates_in(text).keys():
            return True
        if has(re.escape(found), text) or directions_in(found) == [found] and found in directions_in(text):
            return True
    values = [] if step.value is None else [step.value, abs(step.value)]
    is_quoted = re.fullmatch(r"\D{3,}", text) and has(re.escape(text.strip(". ")), step.observation)
    return bool(is_quoted) or any(number.rounds(value) for number in numbers_in(text) for value in values)


def _calls(said: Asked, name: str, places: Sequence[str]) -> Iterator[tuple[str, str]]:
    row = f"{name} {_window(said)}".strip()
    ends = [end for end in ("first", "last") if end == "last" or "the first" in said.operations]
    values = [f"{name} at {place}" for place in places or ends] + [name] * (not places)
    yield from [*(("crop", value) for value in values), ("row", row)]
    sums = [f"{OPERATIONS[one].function}({row})" for one in said.operations if OPERATIONS[one].function]
    if has("when|time|which", said.text):
        sums += [f"when({one})" for one in sums if one.startswith(("max", "min"))]
    sums += [f"{values[1]} - {values[0]}"] if len(places) == 2 else []
    sums += [f"{name} dose * {name} frequency"] * ("a whole day's amount" in said.operations)
    units = list(dict.fromkeys([*said.units, *(unit for _, unit in amounts_in(said.text))]))[:2]
    sums += [f"{value} to {unit}" for value in (*values, *sums) for unit in units]
    if "a test against the printed limits" in said.operations:
        side = "out of" if has("abnormal|out of|outside", said.text) else "in"
        sums += [f"{values[0]} {side} {limits}" for limits in ("range", "target")]
    for sign in (_TESTS[one] for one in said.operations if one in _TESTS):
        sign += "=" * has("at least|or (?:more|less|above|below|higher|lower|under)", said.text)
        for test in (f"{sign} {number.value:g}" for number in said.numbers[:2]):
            ever = "all" if has("all|every|always|stay(?:ed)?|remain(?:ed)?|throughout", said.text) else "any"
            is_one = len(places) == 1 and row == name or "the latest" in said.operations
            sums += [f"{values[0]} {test}" if is_one else f"{ever}({row} {test})", f"count({row} {test})"]
            sums += [f"when(first({row} {test}))"] * ("the first" in said.operations)
    yield from (("calc", one) for one in sums)


def _window(said: Asked) -> str:
    for end in [clock.end for clock in reversed(said.clocks)] or [len(said.text.rstrip("?. "))]:
        if window := split_window(f"all {said.text[:end][-60:]}")[1]:
            return window.text
    return ""

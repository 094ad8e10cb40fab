"""Works kinds of question on the tools: the reads before each sum, the thoughts, and the answer."""

import re
from contextlib import suppress
from dataclasses import replace

from teach.kinds import Kind
from teach.slots import Slots
from teach.wording import as_typed, capitalised, question_from, spell
from teach.work import Work, require
from tools.maths.notation import tidied
from tools.maths.operands import Operands
from tools.maths.row_functions import NONE_MEETS
from tools.maths.sums import Sum
from tools.page.lookup.telling import NOT_RECORDED
from tools.page.text.times import is_timed
from tools.routing import PAGE_PREFIX
from tools.tool import Result, ToolError

_MOST_STEPS = 10
_SLIPS, _DETOURS = 0.04, 0.04
_WANTS = (
    "I should look at {}.",
    "Let me check {}.",
    "First, {}.",
    "I will read {}.",
    "Start with {}.",
    "What about {}?",
)


def solve(kinds: list[Kind], slots: list[Slots], work: Work, *, owns_up: bool = False) -> Work:
    """Several kinds make one question. Unless it `owns_up`, the page must have all that it needs."""
    parts = [
        (filled.fill(need), tool, filled.fill(argument), filled)
        for kind, filled in zip(kinds, slots, strict=True)
        for need, tool, argument in kind.parts
    ]
    require(len({part[1:3] for part in parts}) == len(parts), "Two parts are alike.")
    question = question_from(
        kinds, [filled.fill for filled in slots], work.rng, on_page=bool(work.context.image)
    )
    if seen := slots[0].fill(kinds[0].sees):
        work.context = replace(work.context, look=lambda image, prompt: seen)
    needs = [need for need, *_ in parts]
    if slots[0].specimen and len(parts) == 1 and work.chance(_DETOURS):
        _detour(work, Slots(slots[0].specimen, work))
    listed = ", ".join(f"({number}) {need}" for number, need in enumerate(needs, 1))
    work.aim(f"{len(needs)} things: {listed}" if needs[1:] else needs[0])
    findings, observed = [], []
    for number, (need, tool, argument, filled) in enumerate(parts, 1):
        work.known += f" Next, ({number}) {need}." * (number > 1)
        may_lack = owns_up or bool({"absent", "anydrug", "odd"} & filled.keys())
        result = _part(work, tool, argument, filled, may_lack=may_lack or any(k.say[1:] for k in kinds))
        findings.append(_finding(tool, result))
        observed.append(result.text)
    require(len(work.steps) < _MOST_STEPS, "It takes too many steps.")
    work.known += f" That is all {len(needs)}." if needs[1:] else ""
    answers = []
    for kind in kinds:
        count = len(kind.do)
        said = _said(kind, findings[:count], observed[:count], slots[kinds.index(kind)])
        titled = map(_titled, needs[:count], findings[:count]) if parts[1:] else findings[:count]
        answers += [said] if said else titled
        findings, observed, needs = findings[count:], observed[count:], needs[count:]
    work.kind = "+".join(kind.name for kind in kinds)
    keep = " ".join(step.argument for step in work.steps)
    return work.finish(as_typed(question, work.rng, keep), "; ".join(map(capitalised, answers)))


def _part(work: Work, tool: str, argument: str, slots: Slots, *, may_lack: bool) -> Result:
    """A name that the tools do not know is either tried and then mended, or taken from the index at once."""
    for name, label in slots.unmatched.items():
        if (mended := re.sub(rf"(?<!\w){re.escape(name)}(?!\w)", lambda _: label, argument)) != argument:  # noqa: B023
            if work.chance(0.4):
                work.do("", "row" if tool == "row" or "(" in argument else "crop", name)
                work.known = "That name found nothing."
            work.known += f" The page calls it {label}."
            argument = mended
    for year in filter(str.isdigit, (slots[slot] for slot in slots if slot.startswith("category"))):
        argument = re.sub(rf"(?<!at )\b{year}\b", f"{slots.page.topics[0].label} at {year}", argument)
    if tool == "calc" and work.tools[tool](argument, work.context).names == [argument]:
        tool = "crop"  # a name alone needs no sum
    result = work.tools[tool](argument, work.context)
    is_lacking = NOT_RECORDED in result.text and (not result.ok or result.answers == [NOT_RECORDED])
    require(result.ok and not is_lacking or may_lack and is_lacking or result.text == NONE_MEETS, result.text)
    require(
        not result.ambiguous and not result.caveat and "no model is loaded" not in result.text, result.text
    )
    require(len(result.text) < (420 if tool == "review" else 200), f"It is too long: {result.text}")
    names = result.names if result.ok or tool != "calc" else _names_before_a_refusal(work, argument)
    for name in dict.fromkeys(names):
        if (read := _read(work, name)) and not read.ok:
            work.known = _noticed("crop", read)
            return read
    if tool == "calc" and names and work.chance(_SLIPS):
        _slip(work, argument)
    work.record("Now the sum." * bool(names), tool, argument, result)
    work.known = _noticed(tool, result)
    lines = result.working or [result.text.removeprefix("= ")] * (tool != "row")
    work.reasoning += [_values(result)] * (tool == "row" and result.ok) + [
        f"{line.rstrip('.')}." for line in lines
    ]
    if result.working and result.answers[0] not in result.working[-1]:
        work.reasoning.append(f"{result.answers[0]}.")
    return result


def _names_before_a_refusal(work: Work, argument: str) -> list[str]:
    operands = Operands(work.context)
    with suppress(ToolError):
        Sum(tidied(argument), operands).value()
    return operands.asked


def _read(work: Work, name: str) -> Result | None:
    """None if it has been read already."""
    if any(step.argument == name for step in work.steps):
        return None
    result = work.tools["row"](name, work.context)
    is_a_row = bool(re.search(r"\b\w\d? = .*(?:: first |, \d+ values| from | throughout)", result.text))
    is_a_row = is_a_row and all(cell.column for cell in result.cells if cell.label == result.cells[0].label)
    work.record(
        "",
        "row" if is_a_row else "crop",
        name,
        result if is_a_row else work.tools["crop"](name, work.context),
    )
    work.known = _noticed("row" if is_a_row else "crop", result)
    work.reasoning += (
        [_values(result)] if is_a_row else [f"{line}." for line in result.working or [result.text]]
    )
    return result


def _values(row: Result) -> str:
    cells = [cell for cell in row.cells if cell.text]
    labels = dict.fromkeys(cell.label for cell in cells)
    return " ".join(f"{label}: {', '.join(c.text for c in cells if c.label == label)}." for label in labels)


def _noticed(tool: str, result: Result) -> str:
    """What an observation showed, in a few words."""
    text = PAGE_PREFIX.sub("", result.text)
    if text == NONE_MEETS:
        return "It never happened."
    if not result.ok or result.answers == [NOT_RECORDED]:
        return "An input is missing." if "cannot" in text or "needs" in text else "It is not recorded."
    if "(stopped" in text:
        return "It is stopped."
    if verdict := re.match("= (Yes|No):", text):
        return "It is so." if verdict[1] == "Yes" else "It is not so."
    if (
        row := re.match(r"\w+ = (.+?)(?: \(.*?\))?(?:: .*trend (\w+)|: |, \d+ values)", text)
        if tool == "row"
        else None
    ):
        return f"{row[1]} is {row[2]}." if row[2] else f"I have {row[1]}."
    if tool == "review":
        return "Nothing stands out." if "none found" in text else "That is what stands out."
    if tool == "crop" and " = " in text and ";" not in text:
        return f"I have {text.partition(' = ')[0]}."
    return "That is worked out." if tool == "calc" else "I have that."


def _finding(tool: str, result: Result) -> str:
    text = PAGE_PREFIX.sub("", result.text)
    if not result.ok or result.answers == [NOT_RECORDED]:
        return text.rstrip(".")
    if trend := re.search(r"first (.+?), last (.+), trend (\w+)\.", text):
        return f"{trend[3]}, from {trend[1]} to {trend[2]}"
    if tool == "crop" and "(stopped" in text:
        return re.split(" = |: ", text, maxsplit=1)[1]
    if tool == "crop" and text.count(" = ") > 1 or not result.answers:
        return text.rstrip(".").replace(" = ", " ")
    amount, _, place = result.answers[0].rpartition(" at ")
    is_a_name = (
        amount and re.search(r"\d", place) and not is_timed(place) and result.value is not None
    )  # beside a year, it would not stand out
    finding = amount if is_a_name else result.answers[0]
    return f"about {finding}" if text.count("= about ") else finding


def _said(kind: Kind, findings: list[str], observed: list[str], slots: Slots) -> str:
    """{1} is the first call's finding, and a named group of the pattern is what it matched."""
    for pattern, form in kind.say:
        if found := re.search(pattern, " ".join(observed)):
            pieces = {str(at): text for at, text in enumerate(findings, 1)} | found.groupdict("")
            return slots.fill(re.sub(r"\{(\w+)\}", lambda slot: pieces.get(slot[1], slot[0]), form))  # noqa: B023
    require(not kind.say, "No form of answer fits.")
    return ""


def _titled(need: str, finding: str) -> str:
    speaks_for_itself = re.match(rf"(?:Yes|No):|[A-Z][a-z ]+: |.*{NOT_RECORDED}", finding)
    return finding if speaks_for_itself else f"{need.removeprefix('the ')}: {finding}"


def _detour(work: Work, slots: Slots) -> None:
    """A first step about something else, in anyone's words, as a person's edit would be."""
    has_rows = any(topic.role == "row" for topic in slots.page.topics)
    wanted = slots.fill(work.pick(("{row} at {t}", "{row} at {t}", "{row}")) if has_rows else "{field}")
    work.astray.append(0)
    result = work.do(
        spell(_WANTS, work.rng).format(wanted), "row" if has_rows and " at " not in wanted else "crop", wanted
    )
    work.known = "That is not what was asked." if result.ok else "That did not work."


def _slip(work: Work, argument: str) -> None:
    """A sum that is refused, and then mended."""
    slips = [
        argument.replace(")", "", 1),
        re.sub(r" to \S+$", " to cm", argument),
        re.sub(r"^\w+\(", "get(", argument),
    ]
    wrong = work.pick([*slips, f"{argument} x"])
    if not (result := work.tools["calc"](wrong, work.context)).ok:
        work.astray.append(len(work.steps))
        work.record("Now the sum.", "calc", wrong, result)
        work.known = "That was refused, so I write it again."

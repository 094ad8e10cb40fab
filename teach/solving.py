"""Works kinds of question on the tools: the reads before each sum, the thoughts, and the answer."""

import re
from contextlib import suppress
from dataclasses import replace

from teach.kinds import Kind
from teach.slots import Slots
from teach.telling import finding_of, is_a_row, noticed, on_paper, said, titled
from teach.wording import as_typed, capitalised, question_from, spell
from teach.work import Work, require
from tools.maths.notation import tidied
from tools.maths.operands import Operands
from tools.maths.row_functions import NONE_MEETS
from tools.maths.sums import Sum
from tools.page.lookup.telling import NOT_RECORDED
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
        findings.append(finding_of(tool, result))
        observed.append(result.text)
    require(len(work.steps) < _MOST_STEPS, "It takes too many steps.")
    work.known += f" That is all {len(needs)}." if needs[1:] else ""
    answers: list[str] = []
    for kind in kinds:
        count = len(kind.do)
        in_its_words = said(kind, findings[:count], observed[:count], slots[kinds.index(kind)])
        each = map(titled, needs[:count], findings[:count]) if parts[1:] else findings[:count]
        answers += [in_its_words] if in_its_words else each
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
            return read
    if tool == "calc" and names and work.chance(_SLIPS):
        _slip(work, argument)
    work.record("Now the sum." * bool(names), tool, argument, result)
    work.known = noticed(tool, result)
    work.reasoning += on_paper(tool, result)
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
    tool = "row" if is_a_row(work.tools["row"](name, work.context)) else "crop"
    result = work.do("", tool, name)
    work.known = noticed(tool, result)
    work.reasoning += on_paper(tool, result)
    return result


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

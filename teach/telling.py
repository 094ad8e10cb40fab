"""Puts what the tools returned into words: for a thought, for a chain of thought, and for the answer."""

import re

from teach.kinds import Kind
from teach.slots import Slots
from teach.work import require
from tools.maths.row_functions import NONE_MEETS
from tools.page.lookup.telling import NOT_RECORDED, UNREAD
from tools.page.text.times import is_timed
from tools.routing import PAGE_PREFIX
from tools.tool import Result

_A_ROW = re.compile(r"\w+ = (?P<title>.+?)(?: \(.*?\))?(?:: .*trend (?P<trend>\w+)|: |, \d+ values)")


def is_a_row(result: Result) -> bool:
    """A lab result with an earlier one beside it is still one value."""
    is_named = re.search(r"\b\w\d? = .*(?:: first |, \d+ values| from | throughout)", result.text)
    return bool(is_named) and all(c.column for c in result.cells if c.label == result.cells[0].label)


def on_paper(tool: str, result: Result) -> list[str]:
    """What a chain of thought writes in place of a call: the values, or the arithmetic."""
    if tool == "row" and result.ok:
        cells = [cell for cell in result.cells if cell.text]
        labels = dict.fromkeys(cell.label for cell in cells)
        return [f"{label}: {', '.join(c.text for c in cells if c.label == label)}." for label in labels]
    lines = result.working or [result.text.removeprefix("= ")]
    finding = [answer for answer in result.answers[:1] if result.working and answer not in lines[-1]]
    return [f"{line.rstrip('.')}." for line in (*lines, *finding)]


def noticed(tool: str, result: Result) -> str:
    """What an observation showed, in a few words."""
    text = PAGE_PREFIX.sub("", result.text)
    if text == NONE_MEETS:
        return "It never happened."
    if not result.ok or result.answers == [NOT_RECORDED]:
        return "An input is missing." if "cannot" in text or "needs" in text else "It is not recorded."
    if result.answers in (["masked"], [UNREAD]):
        return "It cannot be read."
    if "(stopped" in text:
        return "It is stopped."
    if verdict := re.match("= (Yes|No):", text):
        return "It is so." if verdict[1] == "Yes" else "It is not so."
    if tool == "row" and (row := _A_ROW.match(text)):
        return f"{row['title']} is {row['trend']}." if row["trend"] else f"I have {row['title']}."
    if tool == "review":
        return "Nothing stands out." if "none found" in text else "That is what stands out."
    if tool == "crop" and " = " in text and ";" not in text:
        return f"I have {text.partition(' = ')[0]}."
    return "That is worked out." if tool == "calc" else "I have that."


def finding_of(tool: str, result: Result) -> str:
    text = PAGE_PREFIX.sub("", result.text)
    if not result.ok or result.answers in ([NOT_RECORDED], ["masked"], [UNREAD]):
        return text.rstrip(".")
    if trend := re.search(r"first (.+?), last (.+), trend (\w+)\.", text):
        return f"{trend[3]}, from {trend[1]} to {trend[2]}"
    if tool == "crop" and "(stopped" in text:
        return re.split(" = |: ", text, maxsplit=1)[1]
    if tool == "crop" and text.count(" = ") > 1 or not result.answers:
        return text.rstrip(".").replace(" = ", " ")
    amount, _, place = result.answers[0].rpartition(" at ")
    is_beside_a_year = re.search(r"\d", place) and not is_timed(place)  # where it would not stand out
    finding = amount if amount and is_beside_a_year and result.value is not None else result.answers[0]
    return f"about {finding}" if text.count("= about ") else finding


def said(kind: Kind, findings: list[str], observed: list[str], slots: Slots) -> str:
    """{1} is the first call's finding, and a named group of the pattern is what it matched."""
    for pattern, form in kind.say:
        if found := re.search(pattern, " ".join(observed)):
            pieces = {str(at): text for at, text in enumerate(findings, 1)} | found.groupdict("")
            return slots.fill(re.sub(r"\{(\w+)\}", lambda slot: pieces.get(slot[1], slot[0]), form))  # noqa: B023
    require(not kind.say, "No form of answer fits.")
    return ""


def titled(need: str, finding: str) -> str:
    speaks_for_itself = re.match(rf"(?:Yes|No):|[A-Z][a-z ]+: |.*{NOT_RECORDED}", finding)
    return finding if speaks_for_itself else f"{need.removeprefix('the ')}: {finding}"

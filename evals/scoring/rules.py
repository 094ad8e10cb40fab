"""Right or wrong. The rules see only the answer's text, so they are the same for every paradigm."""

import re
from functools import cache

from dateutil import parser as dates

from agent.questions.asked import Asked
from agent.run import Run
from evals.cases import EvalCase, Expected
from evals.scoring.amounts import amount_of, is_in_another_unit
from evals.scoring.numbers import DATE, TIME, near, numbers_in, put_forward, readings, tidy
from evals.scoring.wording import TRENDS, asserts, directions, is_a_list, negated, says_absent, verdicts
from tools.page.content import Page

ABSENT = "not recorded"  # the expected answer for a value that is not on the page
_ABSENT_ANSWERS = (ABSENT, "not on the page")
UNJUDGED = (None, "error", "cancelled")  # the harness stopped these, so they are neither right nor wrong

_PRESSURE = re.compile(r"(?<![\d/.])(\d{2,3}) ?(?:/|over) ?(\d{2,3})(?![\d/])")
_CLAUSE_START = re.compile(r"(?<=[;\n])|(?<=[.,!?] )|(?= (?:and|while|but|whereas|-) | \(| at \d)")
_SAID_OF_BOTH = re.compile(r"\bboth\b|\w and (?:\w+ ){1,3}(?:are|were|have|show)\b")
_MOST_CLAUSES = 80


def mark(run: Run, case: EvalCase) -> None:
    run.expected = case.answer
    for trace in run.traces.values():
        trace.correct = None if trace.outcome in UNJUDGED else is_correct(trace.answer, case)


def is_correct(answer: str | None, case: EvalCase) -> bool:
    if not answer:
        return False
    question = tidy(case.question)
    replies = _after_arrows(tidy(answer), question)
    text = "\n".join(replies) if replies else tidy(answer)
    if not case.parts:
        return _matches(text, case, question)
    if len(replies) == len(case.parts):
        return all(_matches(reply, part, question) for reply, part in zip(replies, case.parts, strict=True))
    return _matches_in_order(text, case.parts, question, replies)


def _after_arrows(answer: str, question: str) -> list[str]:
    """The replies of an answer written as lines of `part of the question → reply`; empty for prose."""
    asked = set(numbers_in(question))
    replies: list[str] = []
    for line in answer.split("\n"):
        part, arrow, reply = line.partition("→")
        # In "pulse 76 → 104" the arrow belongs to the prose.
        if arrow and re.search("[a-z]", part) and set(numbers_in(re.sub(r"^\d[.)] ", "", part))) <= asked:
            replies.append(reply.strip())
        elif replies:
            replies[-1] += "\n" + line
        else:
            return []
    return replies


def _matches(text: str, expected: Expected, question: str) -> bool:
    if expected.match == "number":
        return _number_matches(text, expected, question)
    wanted = tidy(expected.answer).rstrip(".")
    if wanted in _ABSENT_ANSWERS:
        return says_absent(text) and not put_forward(text, question, expected.working)
    if wanted in TRENDS:
        return directions(text) == {TRENDS[wanted]}
    if wanted in ("yes", "no"):
        said = verdicts(text)
        return said == {wanted} if said else any(asserts(tidy(phrase), text) for phrase in expected.also)
    return any(_text_matches(text, tidy(phrase), question) for phrase in (wanted, *expected.also))


def _number_matches(text: str, expected: Expected, question: str) -> bool:
    amount = amount_of(expected.answer)
    asked = Asked(expected.question, Page()).units if isinstance(expected, EvalCase) else []
    if not amount or is_in_another_unit(text, amount._replace(unit=amount.unit or " ".join(asked))):
        return False
    wanted = amount.readings[:1]
    sizes = (abs(wanted[0]),)
    if expected.magnitude and directions(question, comparatives=False) == {"falling"}:
        wanted = (-sizes[0],)  # a drop of 42 is a change of -42
    numbers = put_forward(text, question, expected.working, wanted + sizes)
    moved = directions(text, comparatives=False)
    opposite = "rising" if wanted[0] < 0 else "falling"
    if expected.magnitude and opposite in moved:
        return False
    if expected.magnitude or (wanted[0] < 0 and moved == {"falling"}):
        wanted += sizes
    if not numbers or says_absent(re.sub(r"-?[\d.,]*\d\D*$", "", text)):  # "not recorded, but probably 82"
        return False
    denied = re.findall(r"(?:\bnot|n't) (-?\d[\d.,]*\d|\d)", text)
    if any(near(readings(number), wanted, expected.tolerance, expected.margin) for number in denied):
        return False
    return all(near(number, wanted, expected.tolerance, expected.margin) for number in numbers)


def _text_matches(text: str, wanted: str, question: str) -> bool:
    wanted = re.sub(r"^(\d+/\d+) ?mm ?hg$", r"\1", wanted)
    # A pressure, date or time may be spelt another way, but must be the only one put forward.
    for pattern, meanings in ((_PRESSURE, _pressure), (DATE, _days), (TIME, _minutes)):
        if whole := pattern.fullmatch(wanted):
            right = meanings(whole)
            asked = set().union(*map(meanings, pattern.finditer(question))) - right
            given = [found for found in pattern.finditer(text) if not meanings(found) & asked]
            if right:
                return bool(given) and all(meanings(found) & right and not negated(found) for found in given)
    return asserts(wanted, text) and (is_a_list(wanted) or not is_a_list(text))


def _pressure(found: re.Match[str]) -> set[object]:
    return {(int(found[1]), int(found[2]))}


def _days(found: re.Match[str]) -> set[object]:
    """The day comes first, unless the year does or the month cannot be one."""
    try:
        return {dates.parse(found[0], dayfirst=not found[0][:4].isdigit()).date()}
    except (ValueError, OverflowError):
        return set()


def _minutes(found: re.Match[str]) -> set[object]:
    written = found[0]
    digits = re.match(r"(\d\d?)[:.h]?(\d\d)?", written)
    if not digits:
        return {0 if written == "midnight" else 720}
    hour = int(digits[1])
    if half := re.search(r"([ap])\.?m", written):
        hour = hour % 12 + (12 if half[1] == "p" else 0)
    return {hour % 24 * 60 + int(digits[2] or 0)}


def _matches_in_order(text: str, parts: list[Expected], question: str, replies: list[str]) -> bool:
    """Whether the whole text can be cut, between clauses, into one right answer for each part in turn."""
    clauses = [clause for clause in _CLAUSE_START.split(text) if clause]
    if len(clauses) > _MOST_CLAUSES:
        return False

    def serves_both(passage: str) -> bool:
        return bool(_SAID_OF_BOTH.search(passage)) or 0 < len(replies) < len(parts)

    @cache
    def rest_is_right(index: int, start: int) -> bool:
        if index == len(parts):
            return start == len(clauses)
        part, later = parts[index], parts[index + 1 :]
        for end in range(start + 1, len(clauses) + 1):
            if _answers_a_later_part(clauses[end - 1], part, later):
                break
            passage = "".join(clauses[start:end]).strip()
            if not _matches(passage, part, question):
                continue
            if rest_is_right(index + 1, end):
                return True
            twin = bool(later) and part.answer in TRENDS and later[0].answer == part.answer
            if twin and serves_both(passage) and rest_is_right(index + 2, end):
                return True
        return False

    return rest_is_right(0, 0)


def _answers_a_later_part(clause: str, part: Expected, later: list[Expected]) -> bool:
    """A wrong trend must not be skipped over as if it were a remark on the number before it."""
    if part.answer in TRENDS or part.magnitude or not any(other.answer in TRENDS for other in later):
        return False
    return bool(directions(clause, comparatives=False))

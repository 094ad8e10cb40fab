"""Tell whether two answers say the same thing, for votes and for showing disagreement."""

import re
import unicodedata
from dataclasses import replace
from decimal import Decimal
from typing import NamedTuple

from agent.run import Run
from agent.text.numbers import Number, amounts_in, moments_in, numbers_in
from tools.maths.compound_units import factor
from tools.maths.units import converted
from tools.page.text.times import times_in

ARROW = "→"

_MISSING = re.compile(
    r"(?:\bnot|n't|\bnever) (?:been |be )?(?:recorded|charted|documented|available|shown|listed|given"
    r"|provided|printed|measured|found|stated|visible|present|on th|in th|show|contain|include|list|have|say)"
    r"|\bno (?:[\w:]+ ){0,3}(?:value|reading|record|data|entry|answer|result|information)"
    r"|\b(?:cannot|can't|could not|couldn't|unable to|unknown|missing|blank|unavailable|n/a|failed)\b",
    re.IGNORECASE,
)
_UNREAD = re.compile(
    r"\b(?:masked|hidden|redacted|blacked out|obscured|(?:il|not )legible|unreadable|not be read"
    r"|outside (?:\w+ ){0,3}region)\b",
    re.IGNORECASE,
)
_DIRECTIONS = {
    "rising": r"ris(?:e|es|en|ing)|rose|increas\w+|climb\w*|up(?! to)|upwards?",
    "falling": r"fall(?:s|en|ing)?|fell|decreas\w+|declin\w+|drop\w*|down|downwards?",
    "stable": r"steady(?! \w)|stable|unchanged|constant|flat|the same",
}
_FILLER = {"the", "a", "an", "is", "was", "are", "it", "its", "s", "answer", "final", "of", "and"}


class Part(NamedTuple):
    question: str
    answer: str
    start: int  # of `answer` within the whole answer


def parts_of(answer: str, question: str) -> list[Part]:
    """A many-part answer has one line a part, `question → answer`. Any other answer is one part."""
    lines = [re.fullmatch(rf"(.*?[^\W\d].*?) {ARROW} ?(.*)", line) for line in answer.split("\n")]
    parts, start = [], 0
    for line in lines:
        # In "pulse 76 → 104" the arrow belongs to the prose.
        if len(lines) < 2 or not line or any(n.text not in question for n in numbers_in(line[1])):
            return [Part(question, answer, 0)]
        parts.append(Part(line[1], line[2], start + line.start(2)))
        start += line.end() + 1
    return parts


def says_missing(text: str) -> bool:
    """Whether the text says that the value is not there, or could not be found."""
    return bool(_MISSING.search(text))


def owns_up(text: str) -> bool:
    """Whether it says that a value is there, but could not be read."""
    return bool(_UNREAD.search(text))


def directions_in(text: str) -> list[str]:
    """Which of rising, falling and stable the text claims."""
    text = re.sub(r"(?:\bnot|n't|\bno|\bneither|\bnor|\bthan) \w+", " ", text.lower())
    return [name for name, words in _DIRECTIONS.items() if re.search(rf"\b(?:{words})\b", text)]


def yes_or_no(text: str) -> list[str]:
    """Each yes or no that opens the text or one of its parts."""
    found = re.findall(
        r"(?:^|[;:\n→] ?)\W*(yes|yeah|yep|correct|true|indeed|no|nope|false)\b(?![ -]\w)", text.lower()
    )
    return ["no" if word in ("no", "nope", "false") else "yes" for word in found]


def normalise(answer: str, question: str = "") -> str:
    """What an answer claims, without its phrasing: "The HR at 12:00 was 91.0 bpm." becomes "91"."""
    return "; ".join(_claim(part.answer, part.question) for part in parts_of(answer, question))


def agree(one: str, other: str, question: str = "") -> bool:
    """By meaning: a yes is a yes whatever its reason, 1.5 L is 1500 mL, and 36.4 °C is not 36.4 °F."""
    verdicts = yes_or_no(one), yes_or_no(other)
    if verdicts[0] != verdicts[1] and all(verdicts):
        return False
    if all(verdicts) and ";" not in one + other:
        return True
    ways = directions_in(one), directions_in(other)
    if all(ways) and not set(ways[0]) & set(ways[1]):
        return False
    times = [{clock.time for clock in times_in(text) if clock.time not in question} for text in (one, other)]
    if all(times) and not times[0] & times[1]:
        return False
    fewer, more = sorted((_amounts(text, question) for text in (one, other)), key=len)
    if fewer:  # one may give more detail than the other, before its result or after it
        rest, is_an_end = iter(more), _is_same(fewer[0], more[0]) or _is_same(fewer[-1], more[-1])
        return is_an_end and all(any(_is_same(amount, rival) for rival in rest) for amount in fewer)
    return all(ways) or all(times) or normalise(one, question) == normalise(other, question)


def agreement(run: Run) -> list[list[str]]:
    """The columns that answered, grouped by what they said, largest group first."""
    groups: list[dict[str, str]] = []
    answers = {name: trace.answer for name, trace in run.traces.items() if trace.answer}
    for name, answer in reversed(answers.items()):  # a rounded answer sides with the tools
        alike = (g for g in groups if all(agree(answer, other, run.question) for other in g.values()))
        if (group := next(alike, None)) is None:
            groups.append(group := {})
        group[name] = answer
    return sorted(([*group][::-1] for group in groups[::-1]), key=len, reverse=True)


def _amounts(answer: str, question: str) -> list[tuple[Number, str]]:
    """Its numbers with their units, but for those that the question supplied."""
    units, given = dict(amounts_in(answer)), [number.value for number in numbers_in(question)]
    numbers = [number for number in numbers_in(answer) if number.value not in given] or numbers_in(answer)
    is_a_fall = len(numbers) == 1 and directions_in(answer) == ["falling"]
    if is_a_fall and re.search(r"\b(?:by|of) \D{0,15}$", answer[: numbers[0].span[0]]):  # "fell by 5" is -5
        numbers = [replace(numbers[0], value=-abs(numbers[0].value))]
    return [(number, units.get(number.text, "")) for number in numbers]


def _is_same(one: tuple[Number, str], other: tuple[Number, str]) -> bool:
    """Either may be the other, rounded."""
    for (number, unit), (rival, its) in ((one, other), (other, one)):
        value = Decimal(repr(rival.value))
        if {unit, its} == {"°C", "°F"}:
            value = converted(value, its, unit)
        elif unit and its:
            value *= factor(its, unit) or Decimal("NaN")
        if number.rounds(float(value)) and abs(number.value - float(value)) <= 0.02 * abs(number.value):
            return True
    return False


def _claim(answer: str, question: str) -> str:
    """A yes or no, directions, and the numbers that the question did not supply; failing those, the words."""
    values = list(dict.fromkeys(number.value for number, _ in _amounts(answer, question)))
    if not values and says_missing(answer):
        return "not recorded"
    words = re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", answer).casefold())
    verdict = words[:1] if words[:1] in (["yes"], ["no"]) else []
    directions = [way for way in directions_in(answer) if len(values) != 1 or way == "stable"]
    claims = verdict + directions + [f"{value:.12g}" for value in values]
    times = [moment.zfill(5) for moment in moments_in(answer) if moment not in question]
    asked = {*_FILLER, *re.findall(r"[^\W_]+", question.casefold())}
    for kept in (claims, times, *([word for word in words if word not in out] for out in (asked, _FILLER))):
        if kept:
            return " ".join(kept)
    return " ".join(words)

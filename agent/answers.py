"""Tell whether two answers say the same thing, for votes and for showing disagreement."""

import re
import unicodedata
from typing import NamedTuple

from agent.evidence.numbers import moments_in, numbers_in
from agent.run import Run

ARROW = " → "
_MISSING = re.compile(
    r"\b(?:not|n't|never) (?:been |be )?(?:recorded|charted|documented|available|shown|listed|given|provided"
    r"|printed|measured|found|stated|determined|on the|in the)|\bno (?:\w+ ){0,3}(?:value|reading|record|data|entry)"
    r"|\b(?:cannot|can't|could not|couldn't|unable to)\b|\b(?:unknown|missing|blank|unavailable|n/a)\b"
    r"|\bdoes(?: not|n't) (?:show|contain|include|list|have|say|give|record)",
    re.IGNORECASE,
)
_DIRECTIONS = {
    "rising": r"ris(?:e|es|en|ing)|rose|increas\w+|climb\w*|up|upwards?",
    "falling": r"fall(?:s|en|ing)?|fell|decreas\w+|declin\w+|drop\w*|down|downwards?",
    "steady": r"steady|stable|unchanged|constant|flat",
}
_FILLER = {"the", "a", "an", "is", "was", "are", "it", "its", "s", "answer", "final", "of", "and"}


class Part(NamedTuple):
    question: str
    answer: str
    start: int  # of `answer` within the whole answer


def parts_of(answer: str, question: str) -> list[Part]:
    """A many-part answer has one line a part, `question → answer`. Any other answer is one part."""
    lines = list(re.finditer(rf"^(.*?[^\W\d].*?){ARROW}(.*)$", answer, re.MULTILINE))
    if len(lines) < 2 or any(re.search(r"\d$", line[1]) and line[1] not in question for line in lines[:1]):
        return [Part(question, answer, 0)]
    ends = [line.start() - 1 for line in lines[1:]] + [len(answer)]
    if lines[0].start() > 0:
        return [Part(question, answer, 0)]
    return [
        Part(line[1], answer[line.start(2) : end], line.start(2))
        for line, end in zip(lines, ends, strict=True)
    ]


def says_missing(text: str) -> bool:
    """Whether the text says that the value is not there, or could not be found."""
    return bool(_MISSING.search(text))


def directions_in(text: str) -> list[str]:
    """Which of rising, falling and steady the text claims."""
    text = re.sub(r"(?:\bnot|n't|\bno|\bneither|\bnor|\bthan) \w+", " ", text.lower())
    return [name for name, words in _DIRECTIONS.items() if re.search(rf"\b(?:{words})\b", text)]


def normalise(answer: str) -> str:
    """What an answer claims, without its phrasing: "The HR at 12:00 was 91.0 bpm." becomes "91"."""
    return "; ".join(_claim(part.answer) for part in parts_of(answer, ""))


def agreement(run: Run) -> list[list[str]]:
    """The paradigms that answered, grouped by what they said, largest group first."""
    asked = {f"{number.value:.12g}" for number in numbers_in(run.question)}
    groups: dict[str, list[str]] = {}
    for name, trace in run.traces.items():
        if trace.answer:
            claim = normalise(trace.answer)
            own = " ".join(word for word in claim.split() if word not in asked)
            groups.setdefault(own or claim, []).append(name)
    return sorted(groups.values(), key=len, reverse=True)


def _claim(answer: str) -> str:
    numbers = [f"{number.value:.12g}" for number in numbers_in(answer)]
    if not numbers and says_missing(answer):
        return "not recorded"
    words = re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", answer).casefold())
    verdict = words[:1] if words[:1] in (["yes"], ["no"]) else []
    claims = verdict + directions_in(answer) + list(dict.fromkeys(numbers))
    times = [moment.zfill(5) if ":" in moment else moment for moment in moments_in(answer)]
    return " ".join(claims or times or [word for word in words if word not in _FILLER] or words)

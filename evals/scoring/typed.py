"""A right answer as a teacher types it, such as "28 bpm" or "Finland; Helsinki", made fit for the rules."""

import re

from agent.run import Run
from evals.cases import EvalCase, Expected
from evals.scoring.numbers import DATE, TIME, put_forward, readings, tidy
from evals.scoring.rules import ABSENT, is_correct, mark
from evals.scoring.wording import directions, says_absent, verdicts
from tools.errors import InputError
from tools.page.text.signs import sign_of, signs_in
from tools.page.text.units import is_unit
from tools.text import well_formed

LONGEST_ANSWER = 300
MOST_PARTS = 12

_PRESSURE = re.compile(r"(?<![\w.])\d{2,3} ?/ ?\d{2,3}")
_NUMBER = re.compile(r"(?<![\w.])[-+]?(?:\d{1,3}(?: \d{3})+(?!\d)|\d+(?:[.,]\d+)*|\.\d+)")
_WORDS_THEN_NUMBER = re.compile(r"([^\d;(]+) \([^;)]*\d[^;)]*\)")
_WORKING = re.compile(r"^.*[=≈] ?(?=[-+]?\.?\d)")  # the result follows the last equals sign
_FILLER = {"a", "about", "an", "at", "by", "is", "it", "of", "rs", "the", "was"}


def mark_typed(run: Run, answer: str) -> None:
    """Mark the run's latest answers. An empty right answer takes the marks away."""
    if case := typed_case(run.question, answer):
        mark(run, case)
        if words := _WORDS_THEN_NUMBER.fullmatch(tidy(case.answer)):
            _accept_words(run, words[1])
        return
    run.expected = None
    for trace in run.traces.values():
        trace.correct = None


def _accept_words(run: Run, words: str) -> None:
    """Of "High risk (9)", the words are enough for an answer that gives no number."""
    case = EvalCase(id="typed", question=run.question or "?", answer=words, match="text")
    for trace in run.traces.values():
        if trace.correct is False and not put_forward(tidy(trace.answer or ""), tidy(run.question), ()):
            trace.correct = not signs_in(words) and is_correct(trace.answer, case)


def typed_case(question: str, answer: str) -> EvalCase | None:
    """Semicolons part the answers of a many-part question."""
    answer = " ".join(well_formed(answer).split())
    if len(answer) > LONGEST_ANSWER:
        raise InputError(f"The right answer has {len(answer):,} characters; the limit is {LONGEST_ANSWER}.")
    typed = [part for part in map(tidy, answer.split(";")) if part]
    if len(typed) > MOST_PARTS:
        raise InputError(f"The right answer has {len(typed)} parts; the limit is {MOST_PARTS}.")
    if not typed:
        return None
    parts = [_expected(part, tidy(question)) for part in typed]
    # As the only part, one answer keeps its rule while the case keeps the teacher's own words.
    return EvalCase(id="typed", question=question or "?", answer=answer, match="text", parts=parts)


def _expected(typed: str, question: str) -> Expected:
    typed = _WORKING.sub("", typed)
    if (said := verdicts(typed)) and typed.startswith(("yes", "no", "true", "false")):
        return Expected(answer=min(said), match="text")
    found = filter(None, (pattern.search(typed) for pattern in (DATE, TIME, _PRESSURE, _NUMBER)))
    value = min(found, key=lambda match: match.start(), default=None)
    if says_absent(typed) and not (value and value.re is _NUMBER):
        return Expected(answer=ABSENT, match="text")
    before = typed[: value.start()] if value else typed
    moved = directions(before)
    if len(moved) == 1 and (not value or re.search(r"\bfrom $", before)):
        return Expected(answer=moved.pop(), match="text")
    if not value or not (moved or _is_the_answer(value, question)):
        return Expected(answer=typed, match="text")
    if value.re is not _NUMBER or not readings(value[0]):
        return Expected(answer=value[0], match="text")
    number = readings(value[0])[0]
    return Expected(
        answer=repr(-abs(number) if moved == {"falling"} else number),
        match="number",
        tolerance=_half_a_last_digit(value[0], number) / abs(number) if number else 0.0,
        magnitude=bool(moved),
    )


def _is_the_answer(value: re.Match[str], question: str) -> bool:
    """So it is in "K 5.8" and "High risk (9)". In "type 2 diabetes" it is only a part."""
    before, after = value.string[: value.start()].strip(), value.string[value.end() :].split()
    is_set_apart = before.endswith(("(", ":", ",")) or bool(after and is_unit(after[0]))
    words = set(re.findall(r"\w+", before)) - _FILLER - set(re.findall(r"\w+", question))
    is_named = all(sign_of(word) for word in words) or bool(sign_of(before))
    return is_set_apart or is_named or not value[0].isdigit()


def _half_a_last_digit(written: str, number: float) -> float:
    """An answer is right if it rounds to what was typed."""
    decimals = re.search(r"[.,](\d+)$", written)
    whole = readings(re.sub(r"[., ]", "", written))[:1] == (number,)  # the mark parted thousands
    return 0.499 * 10.0 ** -(len(decimals[1]) if decimals and not whole else 0)

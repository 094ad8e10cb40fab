"""The actions on offer at one step. The harness narrows; the model chooses; the trace shows the menu."""

import re
from dataclasses import dataclass
from itertools import permutations

from agent.guided.grammar import NUMBER, arithmetic, either, literal, one_of, prose
from agent.guided.reads import Reads
from agent.run import Step
from tools.convert import targets, units_in
from tools.page.signs import sign_of, signs_in
from tools.page.times import DATE

ANSWER_WORDS = 14
CONSTANTS = ["1", "2", "3", "100"]
_QUANTITY = re.compile(r"\d+(?:[.,]\d+)* ?(?:°? ?[A-Za-z]+(?:/[A-Za-z]+)?)")
_PRESSURE = re.compile(r"(?<![\d/])\d{2,3}/\d{2,3}(?![\d/])")


@dataclass(frozen=True)
class Option:
    shown: str
    pattern: str

    @classmethod
    def exactly(cls, action: str) -> "Option":
        return cls(action, literal(action))

    @classmethod
    def open(cls, tool: str, described: str, argument: str) -> "Option":
        return cls(f"{tool}[{described}]", rf"{tool}\[{argument}\]")


def menu(
    question: str, reads: Reads | None, steps: list[Step], tools: set[str], shown: set[str]
) -> list[Option]:
    """`reads` is None without an image. `shown` holds the tools that the worked examples use."""
    taken = {f"{step.tool}[{step.argument}]" for step in steps}
    actions: list[str] = []
    if reads:
        unread = [ways for ways in reads.named if taken.isdisjoint(ways)]
        if "news2" in {mention.sign for mention in signs_in(question)}:
            actions += [f"news2[{column}]" for column in reads.columns or ["last"]]
        # No sum and no answer while a value that the question names has not been looked at.
        if unread or not steps:
            actions += [way for ways in unread for way in ways] + reads.other
            return [Option.exactly(action) for action in dict.fromkeys(actions)]
        actions += reads.other + [way for ways in reads.named for way in ways if not way.startswith("row[")]
    good = [step for step in steps if not step.error]
    actions += _formulas(question, good, from_question=reads is None)
    options = [Option.exactly(action) for action in dict.fromkeys(actions) if action not in taken]
    options += _open_ended(question, good, taken, shown, from_question=reads is None)
    return [option for option in options if option.shown.partition("[")[0] in tools] + [
        finish(question, steps)
    ]


def finish(question: str, steps: list[Step]) -> Option:
    seen = [step.observation for step in steps if not step.error]
    return Option.open("finish", "words, and numbers already seen", prose(seen or [question], ANSWER_WORDS))


def _formulas(question: str, steps: list[Step], from_question: bool) -> list[str]:
    """The clinical tools and conversions whose inputs have been seen."""
    readings = [
        (sign_of(s.cells[0].label), s.answers[0]) for s in steps if s.tool == "crop" and s.cells and s.answers
    ]
    readings = [(sign, text) for sign, text in readings if NUMBER.search(text)]
    by_sign = dict(readings)
    quantities = [text for _, text in readings]
    if from_question:
        quantities += [quantity for quantity in _QUANTITY.findall(question) if units_in(quantity)]
        for quantity in quantities:
            unit = units_in(quantity)[0]
            by_sign[
                "weight"
                if "kg" in (unit, *targets(unit))
                else "height"
                if "cm" in (unit, *targets(unit))
                else None
            ] = quantity
    pressures = _PRESSURE.findall(" ".join([*quantities, question if from_question else ""]))
    if "sbp" in by_sign and "dbp" in by_sign:
        pressures.append("/".join(by_sign[sign].split()[0] for sign in ("sbp", "dbp")))

    actions = [f"map[{pressure}]" for pressure in pressures]
    if "weight" in by_sign and "height" in by_sign:
        actions.append(f"bmi[{by_sign['weight']}, {by_sign['height']}]")
    if "hr" in by_sign:
        actions += [f"shock_index[{by_sign['hr'].split()[0]}, {p.split('/')[0]}]" for p in pressures]
    wanted = units_in(question)
    for quantity in quantities:
        for unit in units_in(quantity)[:1]:
            actions += [f"convert[{quantity} to {target}]" for target in targets(unit) if target in wanted]
    return actions


def _open_ended(
    question: str, steps: list[Step], taken: set[str], shown: set[str], from_question: bool
) -> list[Option]:
    options = []
    found = [step.answers[0] for step in steps if step.answers]
    sources = [question, *found] if from_question else found
    operands = [_operand(number) for text in sources for number in re.findall(r"\d+(?:[.,]\d+)*", text)]
    if from_question and operands:
        options.append(Option.open("calc", "a sum of numbers already seen", arithmetic(operands + CONSTANTS)))
    elif len(operands) > 1 and not any(action.startswith("calc[") for action in taken):
        pairs = [f"{literal(a)} (-|\\+|/|\\*) {literal(b)}" for a, b in permutations(operands[:6], 2)]
        options.append(Option.open("calc", "two numbers already read", either(pairs)))

    dates = list(dict.fromkeys(match[0] for text in sources for match in DATE.finditer(text)))
    options += [Option.exactly(f"date_diff[{a}, {b}]") for a, b in permutations(dates[:3], 2)]
    if "today" in shown:
        options.append(Option.exactly("today[]"))
    if from_question or "search" in shown:
        observed = [step.observation for step in steps if step.tool in ("search", "lookup")]
        if phrases := [
            phrase for phrase in _phrases([question, *observed[-1:]]) if f"search[{phrase}]" not in taken
        ]:
            options.append(
                Option.open("search", "words from the question or an observation", one_of(phrases))
            )
        if observed and (keywords := re.findall(r"[^\W\d]{4,}", question)):
            options.append(Option.open("lookup", "a word from the question", one_of(keywords)))
    return [option for option in options if option.shown not in taken]


def _operand(number: str) -> str:
    """A number as the calculator reads it: a decimal comma becomes a point, and thousands lose theirs."""
    return re.sub(r",(?=\d{1,2}$)", ".", number).replace(",", "")


def _phrases(texts: list[str]) -> list[str]:
    """Runs of up to three words that could be a title: in an observation, only names."""
    phrases = []
    for index, text in enumerate(texts):
        words = re.findall(r"[^\W\d][\w-]+", text)[:120]
        for start in range(len(words)):
            for run in (words[start : start + size] for size in (1, 2, 3)):
                if len(run[0]) > 3 and len(run[-1]) > 3 and (not index or run[0][0].isupper()):
                    phrases.append(" ".join(run))
    return phrases

"""The actions on offer at one step. The harness narrows; the model chooses; the trace shows the menu."""

import re
from dataclasses import dataclass
from itertools import permutations

from agent.protocols.grammar import any_answer, arithmetic, literal, one_of, prose
from agent.protocols.guided.examples import Example
from agent.protocols.guided.formulas import formulas
from agent.protocols.guided.reads import Reads
from agent.run import Step
from agent.text.numbers import numbers_in
from tools.page.lookup.telling import NOT_RECORDED
from tools.page.text.signs import inputs_of, signs_in
from tools.page.text.times import DATE

MOST_WORDS = 24  # in a thought or an answer
CONSTANTS = ["1", "2", "3", "100"]
_POLAR = re.compile(
    r"\b(?:whether|if)\b|(?:^|[.,:] )(?:should|shall|must|is|are|was|were|do|does|did|has)\b", re.I
)


@dataclass(frozen=True)
class Option:
    shown: str
    pattern: str
    plainly: str = ""  # the action that it comes to when no model fills it in, if there is one

    @property
    def tool(self) -> str:
        return self.shown.partition("[")[0]

    @classmethod
    def exactly(cls, action: str) -> "Option":
        return cls(action, literal(action), action)

    @classmethod
    def open(cls, tool: str, described: str, argument: str, plainly: str = "") -> "Option":
        return cls(f"{tool}[‹{described}›]", rf"{tool}\[{argument}\]", plainly and f"{tool}[{plainly}]")


@dataclass(frozen=True)
class Situation:
    question: str
    known: str  # earlier parts of the question, with their answers
    reads: Reads | None  # None without an image
    examples: list[Example]  # the nearest last
    steps: list[Step]

    @property
    def taken(self) -> set[str]:
        return {f"{step.tool}[{step.argument}]" for step in self.steps}


def menu(now: Situation, tools: set[str]) -> list[Option]:
    """First the values that the question names, then the sums that it calls for, then the answer."""
    if reads := _reads_due(now):
        return [Option.exactly(action) for action in dict.fromkeys(reads)] + _searches(now)
    given = "" if now.reads else f"{now.known} {now.question}"
    options = [*map(Option.exactly, formulas(now.question, given, now.steps))]
    options += _sums(now, given) + _dates(now, given) + _searches(now)
    options = [
        option for option in dict.fromkeys(options) if option.tool in tools and option.shown not in now.taken
    ]
    if _work_is_due(now, options):
        return options
    looks = _second_looks(now)
    short_of_operands = looks and now.reads and now.reads.named and "calc" in now.examples[-1].tools
    return options + looks + ([] if short_of_operands else answers(now))


def answers(now: Situation) -> list[Option]:
    """The findings of the latest result; after a passage of text, its own choice of that text's words."""
    found = [step for step in now.steps if step.answers or step.link]
    decides = _POLAR.search(now.question) and any(e.steps[-1][1] == "finish[no]" for e in now.examples)
    if found and found[-1].answers and decides:
        findings = ["yes", "no", *([] if _is_prose(found[-1].answers[0]) else found[-1].answers)]
    elif not found:
        # No tool has helped, so it may answer as Direct would.
        return [Option.open("finish", "any short answer", any_answer(MOST_WORDS))]
    elif found[-1].link or _is_prose(found[-1].answers[0]):
        pattern = prose([step.observation for step in found], MOST_WORDS, any_words=False)
        passage = "".join(found[-1].answers[:1])
        return [Option.open("finish", "words and numbers from the observations", pattern, passage)]
    elif found[-1].tool == "row":
        findings = [*found[-1].answers, *(finding.split()[-1] for finding in found[-1].answers)]
    elif found[-1].tool != "crop":
        findings = found[-1].answers
    elif any(" and " in example.steps[-1][1] for example in now.examples):
        findings = [" and ".join(step.answers[0] for step in found), *found[-1].answers]
    else:
        # With one input of a sum missing, the other is no answer.
        gaps = now.reads and now.reads.named and any(step.answers == [NOT_RECORDED] for step in found)
        findings = [NOT_RECORDED] if gaps else found[-1].answers
    findings = [finding.replace("[", "(").replace("]", ")") for finding in findings]
    return [Option.exactly(f"finish[{finding}]") for finding in dict.fromkeys(findings) if finding]


def _is_prose(text: str) -> bool:
    return len(text.split()) > 4


def _reads_due(now: Situation) -> list[str]:
    if now.reads is None or any(step.tool == "search" for step in now.steps):
        return []
    unread = now.reads.unread(now.taken)
    if now.reads.columns and not _shown(now, "row"):
        unread = [way for way in unread if not way.startswith("row[")] or unread
    if now.steps:
        return unread
    scores = []
    if "news2" in {mention.sign for mention in signs_in(now.question)}:
        scores = [f"news2[{column}]" for column in now.reads.columns or ["last"]]
    return scores or unread + now.reads.other


def _second_looks(now: Situation) -> list[Option]:
    """Another guess where the question named no label; the row's other end where a sum may need it."""
    others = now.reads.other if now.reads else []
    if now.reads and _shown(now, "calc"):
        cropped = [values[0] for values in now.reads.named if not now.taken.isdisjoint(values[0][1:])]
        others = others + [way for ways in cropped for way in ways[1:] if way.startswith("crop[")]
    return [Option.exactly(action) for action in dict.fromkeys(others) if action not in now.taken]


def _work_is_due(now: Situation, options: list[Option]) -> bool:
    """A small model loves to answer with the last value it saw. It may not while a sum is plainly wanted."""
    used = {step.tool for step in now.steps}
    wanted = (now.examples[-1].tools if now.examples else set()) | {"convert"}
    if inputs_of(now.question):
        wanted |= {"bmi", "map", "shock_index"}
    return any(option.tool in wanted - used - {"lookup"} for option in options)


def _sums(now: Situation, given: str) -> list[Option]:
    found = [step.answers[0] for step in now.steps if step.answers and step.tool == "crop"]
    found += [finding for step in now.steps if step.tool == "row" for finding in step.answers[:4]]
    # A reading gives one number, so two pressures compare by their systolic. A lone pressure gives both.
    numbers = [
        n for text in found for n in numbers_in(text)[: 2 if found == [text] and "/" in text[:4] else 1]
    ]
    if len(numbers) < 2:
        numbers += numbers_in(given or now.question)
    operands = [f"{number.value:.{number.decimals}f}" for number in numbers]
    operands = [f"({operand})" if operand.startswith("-") else operand for operand in operands]
    if not _shown(now, "calc") or len(operands) < 2 or any(step.tool == "calc" for step in now.steps):
        return []
    if given:
        return [Option.open("calc", "a sum of numbers already seen", arithmetic(operands + CONSTANTS))]
    sums = [
        action for example in now.examples for _, action, _ in example.steps if action.startswith("calc[")
    ]
    forms = dict.fromkeys(re.sub(r"[\d.]+", "{}", action) for action in sums)
    return [Option.exactly(form.format(*pair)) for form in forms for pair in permutations(operands[:4], 2)]


def _dates(now: Situation, given: str) -> list[Option]:
    texts = [given, *(step.observation for step in now.steps if not step.error)]
    dates = list(dict.fromkeys(match[0] for text in texts for match in DATE.finditer(text)))
    counted = any(step.tool == "date_diff" and not step.error for step in now.steps)
    actions = [] if counted else [f"date_diff[{a}, {b}]" for a, b in permutations(dates[:3], 2)]
    if _shown(now, "today") and len(dates) < 2:
        actions.append("today[]")
    return [Option.exactly(action) for action in actions]


def _searches(now: Situation) -> list[Option]:
    if not _shown(now, "search"):
        return []
    read = [step.observation for step in now.steps if step.tool in ("search", "lookup")]
    titles = _titles(now.question, names_only=False) + _titles(
        " ".join([now.known, *read[-1:]]), names_only=True
    )
    options = []
    if titles := [title for title in titles if f"search[{title}]" not in now.taken]:
        names = [title for title in titles if title.istitle() and not now.question.startswith(title)]
        plainly = "" if read else max(names, key=len, default=now.question.rstrip("?")[:200])
        described = "words of the question or of what was found"
        options.append(Option.open("search", described, one_of(titles), plainly))
    if read and (keywords := re.findall(r"[^\W\d]{4,}", now.question)):
        options.append(Option.open("lookup", "a word of the question", one_of(keywords)))
    return options


def _shown(now: Situation, tool: str) -> bool:
    return any(tool in example.tools for example in now.examples)


def _titles(text: str, names_only: bool) -> list[str]:
    """Runs of up to three words that could be the title of an article."""
    words = re.findall(r"[^\W\d][\w-]+", text)[:120]
    runs = [words[start : start + size] for start in range(len(words)) for size in (1, 2, 3)]
    return [
        " ".join(run)
        for run in runs
        if len(run[0]) > 3 and len(run[-1]) > 3 and (not names_only or run[0][0].isupper())
    ]

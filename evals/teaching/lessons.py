"""Composes lessons: one question, worked once on the real tools, and written down in all four paradigms."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, timedelta
from random import Random

from agent.backends.protocol import Message
from agent.lane.earlier import Earlier
from agent.prompts.taught import conversation, said
from agent.run import Step, Trace
from evals.sheets.questions import Unsuitable, require
from evals.teaching.detours import take_a_detour
from evals.teaching.kinds import (
    cells,
    charts,
    formulas,
    judgement,
    knowledge,
    own,
    pages,
    papers,
    reading,
    rows,
    sums,
)
from evals.teaching.pages.document import Document
from evals.teaching.wording import as_typed, capitalised, lowered
from evals.teaching.work import Asked, Missing, Work
from tools.errors import InputError
from tools.routing import reaching_every_page
from tools.tool import Context, Sheet, Tool
from tools.toolbox import toolbox

Kind = Callable[[Work], Asked]
_DECLINED = {judgement.drug_safety: 0.6, judgement.advice: 0.4}
# What is asked of each kind of page, and how often.
KINDS: dict[str, dict[Kind, float]] = {
    "sheet": {**cells.KINDS, **rows.KINDS, **formulas.KINDS, **judgement.KINDS, papers.field: 4},
    "lab": {papers.lab_value: 9, papers.lab_sum: 3, papers.field: 2, **_DECLINED},
    "form": {papers.field: 9, papers.stay: 4, formulas.bmi: 0.3, formulas.dose: 0.5, **_DECLINED},
    "receipt": {papers.receipt: 4, papers.field: 1},
    "picture": {papers.sight: 1},
    "chart": {**charts.KINDS, papers.sight: 0.5},
    "pair": {**cells.KINDS, **rows.KINDS, formulas.bmi: 5, formulas.news2: 2, papers.field: 6, **pages.KINDS},
}
_MOST_STEPS = 10
_TRIES = 12  # of one kind, before another is chosen: a kind that is often unsuitable keeps its share
_MOST_CHOICES = 200
_JOINS = (" and ", " and ", ", and ", ", plus ", ", then ")
_DETOURS, _OFFLINE, _MANY_PARTS = 0.13, 0.2, 0.14


@dataclass
class Lesson:
    kind: str
    question: str
    document: Document | None
    steps: list[Step]  # the last is the answer
    astray: int  # this many steps at the start are a wrong turn, which is shown but not learnt
    reasoning: str
    unaided: str  # the answer without tools
    before: Sequence["Lesson"] = ()  # the earlier turns of its thread

    def turns(self, *, acts: bool) -> list[Earlier]:
        """The earlier turns, as a paradigm with tools or one without would have left them."""
        return [
            Earlier(
                one.question,
                Trace(answer=one.steps[-1].argument, steps=one.steps) if acts else Trace(answer=one.unaided),
            )
            for one in self.before
        ]

    def conversations(self) -> Iterator[tuple[str, list[Message], list[str]]]:
        """For each paradigm: its name, its messages, and what it learns of each of its turns."""
        page, images = (self.document.page, self.document.images) if self.document else (None, [])
        for name, thinks in (("direct", False), ("cot", True)):
            reply = f"Thought: {self.reasoning}\n" * thinks + f"Answer: {self.unaided}"
            asked = conversation(
                self.question, page, images, thinks=thinks, acts=False, turns=self.turns(acts=False)
            )
            yield name, [*asked, Message("assistant", reply)], [reply]
        for name, thinks in (("act", False), ("react", True)):
            steps = [step if thinks else step.model_copy(update={"thought": ""}) for step in self.steps]
            messages = conversation(
                self.question,
                page,
                images,
                thinks=thinks,
                acts=True,
                steps=steps,
                turns=self.turns(acts=True),
            )
            learnt = [said(step) for step in steps]
            # Even a wrong thought is followed by its own action: that is what makes a thought count.
            learnt[: self.astray] = [turn.rpartition("\n")[2] * thinks for turn in learnt[: self.astray]]
            yield name, messages[:-1], learnt


class Author:
    def __init__(self, wiki_url: str, own_tools: Sequence[Tool] = ()) -> None:
        self.wiki_url, self.own_tools = wiki_url, own_tools

    def about_page(self, document: Document, rng: Random) -> Lesson:
        is_misread = document.drawing.chart and not document.topics
        kinds = KINDS["picture" if is_misread else "pair" if document.parts else document.drawing.kind]
        return self.lesson(
            kinds, document, rng, many=not document.drawing.sights and rng.random() < _MANY_PARTS
        )

    def apart_from_page(self, document: Document | None, rng: Random) -> Lesson:
        return self.lesson(knowledge.KINDS if rng.random() < 0.24 else sums.KINDS, document, rng)

    def about_articles(self, number: int, seed: int, rng: Random) -> Lesson:
        return self.lesson({reading.dealt(number, seed): 1}, None, rng)

    def about_own_tool(self, document: Document | None, rng: Random) -> Lesson:
        return self.lesson({own.kind_for(tool): 1 for tool in self.own_tools if tool.examples}, document, rng)

    def lesson(
        self, kinds: dict[Kind, float], document: Document | None, rng: Random, many: bool = False
    ) -> Lesson:
        for _ in range(_MOST_CHOICES):
            parts = rng.choice((2, 2, 2, 3, 3, 4)) if many else 1
            chosen = rng.choices(list(kinds), list(kinds.values()), k=parts)
            for _ in range(_TRIES):
                with suppress(Unsuitable):
                    return self._worked(chosen, self.work(document, rng), kinds in KINDS.values())
        raise InputError("No lesson could be written: the tools refused every example.")

    def work(self, document: Document | None, rng: Random) -> Work:
        tools = toolbox(image=True, network=rng.random() > _OFFLINE, extra=self.own_tools, refusing=True)
        today = date(2026, 3, 1) + timedelta(rng.randrange(900))
        context = Context(today=today, brief=True, terse=True, wiki_url=self.wiki_url)
        if document:
            context = replace(context, image=document.drawing.image, read_page=lambda: document.page)
        if document and document.parts:
            sheets = (Sheet(n, part.drawing.image, part.page) for n, part in enumerate(document.parts, 1))
            context = replace(context, sheets=tuple(sheets))
            tools = {name: reaching_every_page(tool) for name, tool in tools.items()}
        return Work(document, tools, context, rng)

    def _worked(self, kinds: list[Kind], work: Work, on_page: bool) -> Lesson:
        if on_page and len(kinds) == 1 and work.chance(_DETOURS):
            take_a_detour(work)
        astray = len(work.steps)
        parts = [_part(kind, work) for kind in kinds]
        actions = [(step.tool, step.argument) for step in work.steps]
        require(len(actions) <= _MOST_STEPS and len(set(actions[: astray + 1])) == len(actions[: astray + 1]))
        require(len(parts) == 1 or not (work.unaided or {papers.sight, cells.read_set} & set(kinds)))
        return written("+".join(kind.__name__ for kind in kinds), parts, work, astray)


def written(kind: str, parts: list[Asked], work: Work, astray: int = 0) -> Lesson:
    """Finish the work, and word its question."""
    answer = capitalised(parts[0].answer) if len(parts) == 1 else "; ".join(map(_titled, parts))
    answer = f"About {answer}" if _is_measured(answer, work.steps[astray:]) else answer
    thought = work.known if work.known.startswith("I need") else f"{work.known} I can answer."
    steps = [*work.steps, Step(thought=thought.strip(), tool="finish", argument=answer)]
    question = as_typed(_worded(parts, work), work.rng, keep=" ".join(step.argument for step in steps))
    return Lesson(
        kind, question, work.document, steps, astray, " ".join(work.reasoning), work.unaided or answer
    )


def _is_measured(answer: str, steps: list[Step]) -> bool:
    """Whether it is an amount that rests on a plot. A time, a year or a count is exact all the same."""
    is_exact = any(step.argument.startswith(("when", "count")) for step in steps)
    return answer[:1].isdigit() and not is_exact and any(cell.axis for step in steps for cell in step.cells)


def _part(kind: Kind, work: Work) -> Asked:
    try:
        return kind(work)
    except Missing as missing:
        return replace(work.answered(str(missing)), title="")


def _titled(part: Asked) -> str:
    return capitalised(f"{part.title} {part.answer}".strip().rstrip("."))


def _worded(parts: list[Asked], work: Work) -> str:
    if len(parts) == 1:
        question = _sentence(parts[0], work)
    elif all(part.phrase for part in parts) and work.chance(0.55):
        listed = work.listed([part.phrase for part in parts], _JOINS)
        question = work.say("joins", list=listed)
    else:
        sentences = [_sentence(part, work) for part in parts]
        if work.chance(0.5):
            question = ", ".join(text.rstrip("?.") for text in map(lowered, sentences[:-1]))
            question += work.pick([", and ", " and "]) + lowered(sentences[-1])
        else:
            later = [work.pick(["{}", "{}", "And {}", "Also, {}"]) for _ in sentences[1:]]
            ended = [text if text[-1] in "?." else f"{text}?" for text in sentences]
            rest = [
                capitalised(form.format(lowered(text))) for form, text in zip(later, ended[1:], strict=True)
            ]
            question = " ".join([ended[0], *rest])
    if work.document and work.chance(0.12):
        question = work.say("leads", q=lowered(question), Q=capitalised(question))
    return question


def _sentence(part: Asked, work: Work) -> str:
    text = part.sentence
    if not text:
        bare = re.sub(r"^(?:the patient's|the|her|his|their) ", "", part.phrase)
        text = work.say("frames", p=part.phrase, bare=bare)
    return text.lstrip(", ")

"""Works out what each paradigm's card and column show: box numbers, evidence links, agreement, cost."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from agent.paradigms import FOUR, PARADIGMS
from agent.run import Call, Evidence, Flag, Run, Step, Trace
from agent.text.answers import Part, agreement, parts_of
from tools.page.box import Box

THUMBNAIL_SHAPES = (1.4, 3.2)  # width over height, least and most


class Chain(NamedTuple):
    key: str
    evidence: Evidence


Piece = tuple[str, Chain | None]


class AnswerLine(NamedTuple):
    part: str  # of a many-part question
    pieces: list[Piece]


@dataclass(frozen=True)
class Row:
    step: Step
    index: int
    key: str
    lit_by: list[str]
    section: str  # the latest heading
    number: int | None  # of its box
    pins_before: int  # earlier boxes that start at the same corner
    retry: int  # how many unreadable replies came just before
    flags: list[Flag]

    def window(self, size: tuple[int, int]) -> str:
        """The thumbnail's viewBox: the step's regions and a little of their surroundings."""
        left, top, right, bottom = Box.around(self.step.regions).pixels(size)
        margin = max(size) / 100
        width, height = right - left + 2 * margin, bottom - top + 2 * margin
        narrowest, widest = THUMBNAIL_SHAPES
        width, height = max(width, height * narrowest), max(height, width / widest)
        return f"{(left + right - width) / 2:.1f} {(top + bottom - height) / 2:.1f} {width:.1f} {height:.1f}"


@dataclass(frozen=True)
class Column:
    index: int  # keys are made of indexes, because a loaded run may name a trace anything
    name: str
    run: Run
    trace: Trace

    @property
    def title(self) -> str:
        return _title(self.name)

    @property
    def caption(self) -> str:
        return PARADIGMS[self.name].caption if self.name in PARADIGMS else ""

    @property
    def hue(self) -> str:
        return self.name if self.name in FOUR else "challenger"

    @property
    def has_boxes(self) -> bool:
        uses_tools = self.name in PARADIGMS and PARADIGMS[self.name].uses_tools
        return uses_tools or any(step.regions for step in self.trace.steps)

    @property
    def from_menus(self) -> bool:
        return any(step.offered for step in self.trace.steps)

    @property
    def edits(self) -> list[str]:
        return [f"step {at}’s {step.edited}" for at, step in enumerate(self.trace.steps, 1) if step.edited]

    @property
    def doubts(self) -> list[Flag]:
        return [flag for flag in self.trace.flags if flag.kind == "unsure"]

    @property
    def calls(self) -> list[Call]:
        return [call for step in self.trace.steps for call in step.calls]

    @property
    def tokens(self) -> int:
        return _tokens(self.trace)

    @property
    def time_multiple(self) -> float | None:
        direct = self._finished_direct
        return self.trace.cost.seconds / direct.cost.seconds if direct and direct.cost.seconds else None

    @property
    def token_multiple(self) -> float | None:
        direct = self._finished_direct
        return self.tokens / _tokens(direct) if direct and _tokens(direct) else None

    @property
    def _finished_direct(self) -> Trace | None:
        direct = self.run.traces.get("direct")
        return direct if direct and direct.outcome == "answered" else None

    @property
    def agreement(self) -> str:
        groups = _groups(self.run)
        group = next((group for group in groups if self.name in group), [])
        if not group or len(groups) == 1:
            return ""
        others = [_title(name) for name in group if name != self.name]
        others = [f"“{title}”" if "," in title else title for title in others]
        return f"= {', '.join(others)}" if others else "≠ the others"

    @property
    def chains(self) -> list[Chain]:
        return [Chain(f"e{self.index}-{at}", evidence) for at, evidence in enumerate(self.trace.evidence)]

    @property
    def flags_key(self) -> str:
        return f"f{self.index}"

    @property
    def lines(self) -> list[AnswerLine]:
        parts = parts_of(self.trace.answer or "", self.run.question)
        return [AnswerLine(part.question if len(parts) > 1 else "", self._pieces(part)) for part in parts]

    def _pieces(self, part: Part) -> list[Piece]:
        answer, start, end = self.trace.answer or "", part.start, part.start + len(part.answer)
        pieces: list[Piece] = []
        for chain in sorted(self.chains, key=lambda chain: chain.evidence.span or (0, 0)):
            first, last = chain.evidence.span or (0, 0)
            if start <= first < last <= end:
                pieces += [(answer[start:first], None), (answer[first:last], chain)]
                start = last
        return [*pieces, (answer[start:end], None)]

    @property
    def rows(self) -> list[Row]:
        reach = {chain.key: set(_steps_behind(chain.evidence)) for chain in self.chains}
        reach[self.flags_key] = {flag.step for flag in self.trace.flags if flag.step is not None}
        rows: list[Row] = []
        corners: list[tuple[float, float]] = []
        section, unreadable = "", 0
        for index, step in enumerate(self.trace.steps):
            key, section = f"s{self.index}-{index}", step.heading or section
            pins_before = 0
            if step.regions:
                corner = round(step.regions[0].left, 2), round(step.regions[0].top, 2)
                pins_before = corners.count(corner)
                corners.append(corner)
            lit_by = [key, *(other for other, steps in reach.items() if index in steps)]
            number = len(corners) if step.regions else None
            flags = [flag for flag in self.trace.flags if flag.step == index]
            retry = 0 if step.heading else unreadable
            rows.append(Row(step, index, key, lit_by, section, number, pins_before, retry, flags))
            unreadable = retry + 1 if step.error and step.tool is None else 0
        return rows


def columns_of(run: Run) -> list[Column]:
    traces = run.traces or {name: Trace() for name in FOUR}
    return [Column(index, name, run, trace) for index, (name, trace) in enumerate(traces.items())]


def consensus(run: Run) -> str:
    groups = _groups(run)
    if sum(map(len, groups)) < 2:
        return ""
    return "= The answers agree" if len(groups) == 1 else f"≠ {len(groups)} different answers"


def _groups(run: Run) -> list[list[str]]:
    return agreement(run) if all(trace.outcome for trace in run.traces.values()) else []


def _title(name: str) -> str:
    return PARADIGMS[name].title if name in PARADIGMS else name


def _tokens(trace: Trace) -> int:
    return trace.cost.prompt_tokens + trace.cost.output_tokens


def _steps_behind(evidence: Evidence) -> Iterator[int]:
    if evidence.step is not None:
        yield evidence.step
    for operand in evidence.operands:
        yield from _steps_behind(operand)

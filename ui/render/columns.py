"""Works out what each paradigm's card and column show: box numbers, evidence links, agreement, cost."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from agent.paradigms import FOUR, PARADIGMS
from agent.run import PASTED, Call, Evidence, Flag, Run, Step, Trace
from agent.text.answers import Part, agreement, parts_of
from tools.page.box import Box
from ui.render.pages import by_page
from ui.render.words import title_of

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
    boxes: dict[int, list[Box]] = field(default_factory=dict)  # by page
    edits: tuple[str, ...] = ()  # what a person may rewrite here, to run on from

    def window(self, size: tuple[int, int], page: int | None = None) -> str:
        """The thumbnail's viewBox: the step's regions, or those on one page, and a little around them."""
        left, top, right, bottom = Box.around(self.boxes[page] if page else self.step.regions).pixels(size)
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
    original: Trace | None = None  # that this one branched from, and stands beside

    @property
    def title(self) -> str:
        return f"{title_of(self.name)}, what if" if self.original else title_of(self.name)

    @property
    def layer(self) -> str:
        """The name of its boxes on the image."""
        return "edited" if self.original else self.name

    @property
    def caption(self) -> str:
        if self.original:
            return f"after editing {' and '.join(self.edits)}"
        return (
            PARADIGMS[self.name].caption
            if self.name in PARADIGMS
            else "from elsewhere" * (self.name == PASTED)
        )

    @property
    def hue(self) -> str:
        return self.name if self.name in FOUR else "challenger"

    @property
    def has_boxes(self) -> bool:
        uses_tools = self.name in PARADIGMS and PARADIGMS[self.name].uses_tools and not self.original
        return uses_tools or any(step.regions for step in self.trace.steps)

    @property
    def from_menus(self) -> bool:
        return any(step.offered for step in self.trace.steps)

    @property
    def edits(self) -> list[str]:
        return [f"step {at}’s {part}" for at, step in enumerate(self.trace.steps, 1) for part in step.edits]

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
        if self.original:
            pair = self.run.model_copy(update={"traces": {"original": self.original, "edited": self.trace}})
            return "= the original" if any(len(group) > 1 for group in _groups(pair)) else "≠ the original"
        groups = _groups(self.run)
        group = next((group for group in groups if self.name in group), [])
        if not group or len(groups) == 1:
            return ""
        others = [title_of(name) for name in group if name != self.name]
        others = [f"“{title}”" if "," in title else title for title in others]
        return f"= {', '.join(others)}" if others else "≠ the others"

    @property
    def chains(self) -> list[Chain]:
        return [Chain(f"e{self.index}-{at}", evidence) for at, evidence in enumerate(self.trace.evidence)]

    def boxes_of(self, found: Step | Evidence) -> dict[int, list[Box]]:
        return by_page(self.run.placed(found))

    def keys_on(self, page: int) -> list[str]:
        """Of the steps and numbers that have a box there."""
        steps = [row.key for row in self.rows if page in row.boxes]
        return steps + [chain.key for chain in self.chains if page in self.boxes_of(chain.evidence)]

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

    @cached_property
    def rows(self) -> list[Row]:
        reach = {chain.key: set(_steps_behind(chain.evidence)) for chain in self.chains}
        reach[self.flags_key] = {flag.step for flag in self.trace.flags if flag.step is not None}
        rows: list[Row] = []
        corners: list[tuple[int, float, float]] = []
        section, unreadable = "", 0
        for index, step in enumerate(self.trace.steps):
            key, section = f"s{self.index}-{index}", step.heading or section
            pins_before = 0
            if step.regions:
                page, first = self.run.placed(step)[0]
                corner = page, round(first.left, 2), round(first.top, 2)
                pins_before = corners.count(corner)
                corners.append(corner)
            lit_by = [key, *(other for other, steps in reach.items() if index in steps)]
            number = len(corners) if step.regions else None
            flags = [flag for flag in self.trace.flags if flag.step == index]
            retry = 0 if step.heading else unreadable
            boxes, edits = self.boxes_of(step), self._edits_of(step)
            rows.append(
                Row(step, index, key, lit_by, section, number, pins_before, retry, flags, boxes, edits)
            )
            unreadable = retry + 1 if step.error and step.tool is None else 0
        return rows

    def _edits_of(self, step: Step) -> tuple[str, ...]:
        if self.name not in PARADIGMS or step.tool is None:
            return ()
        has = {"observation": step.tool != "finish", "thought": PARADIGMS[self.name].thinks and step.thought}
        return tuple(part for part in has if has[part])


def columns_of(run: Run) -> list[Column]:
    traces = run.traces or {name: Trace() for name in FOUR}
    return [Column(index, name, run, trace) for index, (name, trace) in enumerate(traces.items())]


def pair_of(run: Run, branch: Run) -> list[Column]:
    """A branch, after the trace that it came from."""
    edited = columns_of(branch)[0]
    if (original := run.traces.get(edited.name)) is None:
        return [edited]
    return [Column(0, edited.name, run, original), Column(1, edited.name, branch, edited.trace, original)]


def consensus(run: Run) -> str:
    groups = _groups(run)
    if sum(map(len, groups)) < 2:
        return ""
    return "= The answers agree" if len(groups) == 1 else f"≠ {len(groups)} different answers"


def _groups(run: Run) -> list[list[str]]:
    return agreement(run) if all(trace.outcome for trace in run.traces.values()) else []


def _tokens(trace: Trace) -> int:
    return trace.cost.prompt_tokens + trace.cost.output_tokens


def _steps_behind(evidence: Evidence) -> Iterator[int]:
    if evidence.step is not None:
        yield evidence.step
    for operand in evidence.operands:
        yield from _steps_behind(operand)

"""Works out what each paradigm's card and column show: box numbers, evidence links, agreement, cost."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import NamedTuple

from agent.paradigms import PARADIGMS
from agent.run import PASTED, Call, Cost, Evidence, Flag, Run, Step, Trace
from agent.text.answers import Part, agreement, parts_of
from tools.page.box import Box
from ui.render.close_up import CloseUp, close_up, deciding_boxes
from ui.render.pages import ShownPage, by_page
from ui.render.words import title_of

MOST_CLOSE_UPS = 3  # of one step, which has one for each of its pages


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
    pins_before: int  # earlier boxes that start at the same corner
    retry: int  # how many unreadable replies came just before
    flags: list[Flag]
    boxes: dict[int, list[Box]]  # by page
    edits: tuple[str, ...]  # what a person may rewrite here, to run on from

    def close_ups(self, pages: dict[int, ShownPage]) -> list[CloseUp]:
        numbers = [number for number in self.boxes if number in pages][:MOST_CLOSE_UPS]
        return [close_up(self.step, self.boxes[number], pages[number]) for number in numbers]


@dataclass(frozen=True)
class Column:
    index: int  # keys are made of indexes, because a loaded run may name a trace anything
    name: str
    run: Run
    trace: Trace
    groups: Callable[[], list[list[str]]]  # of those that agree: slow, so worked out once, and only if shown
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
        if self.name in PARADIGMS:
            return PARADIGMS[self.name].caption
        return "from elsewhere" if self.name == PASTED else ""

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
    def baseline(self) -> Cost | None:
        """Direct's, for the others to be measured against."""
        direct = self.run.traces.get("direct")
        return direct.cost if direct and direct is not self.trace and direct.outcome == "answered" else None

    @property
    def agreement(self) -> str:
        groups = self.groups()
        if self.original:
            is_same = any(len(group) > 1 for group in groups)
            return "Agrees with the original" if is_same else "Differs from the original"
        group = next((group for group in groups if self.name in group), [])
        if not group or len(groups) == 1:
            return ""
        others = [title_of(name) for name in group if name != self.name]
        others = [f"“{title}”" if "," in title else title for title in others]
        return f"Agrees with {', '.join(others)}" if others else "Differs from the others"

    @cached_property
    def chains(self) -> list[Chain]:
        return [Chain(f"e{self.index}-{at}", evidence) for at, evidence in enumerate(self.trace.evidence)]

    def boxes_of(self, found: Step | Evidence) -> dict[int, list[Box]]:
        return by_page(self.run.placed(found))

    def keys_on(self, page: int) -> list[str]:
        """Of the steps and numbers that have a box there."""
        steps = [row.key for row in self.rows if page in row.boxes]
        return steps + [chain.key for chain in self.chains if page in self.boxes_of(chain.evidence)]

    def source_of(self, evidence: Evidence, page: int) -> list[Box]:
        """Where a number is read, or which cell of a row it is."""
        boxes = self.boxes_of(evidence).get(page, [])
        steps = [row.step for row in self.rows if row.index == evidence.step]
        return deciding_boxes(steps[0], boxes) if steps else boxes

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
            boxes, edits = self.boxes_of(step), self._edits_of(step)
            for page, regions in list(boxes.items())[:1]:
                first = deciding_boxes(step, regions)[0]
                corner = page, round(first.left, 2), round(first.top, 2)
                pins_before = corners.count(corner)
                corners.append(corner)
            lit_by = [key, *(other for other, steps in reach.items() if index in steps)]
            flags = [flag for flag in self.trace.flags if flag.step == index]
            retry = 0 if step.heading else unreadable
            rows.append(Row(step, index, key, lit_by, section, pins_before, retry, flags, boxes, edits))
            unreadable = retry + 1 if step.error and step.tool is None else 0
        return rows

    def _edits_of(self, step: Step) -> tuple[str, ...]:
        if self.name not in PARADIGMS or step.tool is None:
            return ()
        has = {"observation": step.tool != "finish", "thought": PARADIGMS[self.name].thinks and step.thought}
        return tuple(part for part in has if has[part])


def columns_of(run: Run) -> list[Column]:
    groups = _groups(run)
    return [Column(at, name, run, trace, groups) for at, (name, trace) in enumerate(run.traces.items())]


def pair_of(run: Run, branch: Run) -> list[Column]:
    """A branch, after the trace that it came from."""
    edited = columns_of(branch)[0]
    if (original := run.traces.get(edited.name)) is None:
        return [edited]
    pair = branch.model_copy(update={"traces": {"original": original, "edited": edited.trace}})
    return [
        Column(0, edited.name, run, original, _groups(run)),
        replace(edited, index=1, groups=_groups(pair), original=original),
    ]


def consensus(columns: list[Column]) -> str:
    groups = columns[0].groups() if columns else []
    if sum(map(len, groups)) < 2:
        return ""
    return "The answers agree" if len(groups) == 1 else f"{len(groups)} different answers"


def _groups(run: Run) -> Callable[[], list[list[str]]]:
    return cache(lambda: agreement(run) if all(trace.outcome for trace in run.traces.values()) else [])


def _steps_behind(evidence: Evidence) -> Iterator[int]:
    if evidence.step is not None:
        yield evidence.step
    for operand in evidence.operands:
        yield from _steps_behind(operand)

"""Put a person's thought or observation into a saved trace, and let the model go on from there."""

import threading
from collections.abc import Generator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from functools import partial

from agent.backends.protocol import Backend, Message, ModelInfo, Request
from agent.case import Case
from agent.comparison import check_request, perform
from agent.events import Event
from agent.faults import HarnessFault
from agent.lane import Lane
from agent.paradigms import PARADIGMS
from agent.prompts import GO_ON
from agent.protocols import PROTOCOLS
from agent.protocols.grammar import LINE, with_thought
from agent.run import PageCost, Run, Step, Trace, now
from agent.settings import Settings
from agent.task import BLANKED
from agent.text.numbers import numbers_in
from agent.text.plain_text import neutralise
from tools.errors import InputError
from tools.text import well_formed
from tools.toolbox import OwnTools

MAX_EDIT = 1000  # characters
OFF_COURSE = "The paradigm no longer follows the saved steps as far as the edit, so there is no branch."


@dataclass(frozen=True)
class Replay:
    steps: Sequence[Step]  # kept from a saved run
    thought: str = ""  # a person's, for the step after them
    was: str = ""  # the thought that it replaces


def branch(
    run: Run,
    paradigm: str,
    step: int,
    *,
    thought: str | None = None,
    observation: str | None = None,
    backend: Backend,
    settings: Settings = Settings(),  # noqa: B008 (frozen)
    cancel: threading.Event | None = None,
    tools: OwnTools = (),
) -> Generator[Event, None, None]:
    """Yield the events of a new run, which holds the new trace alone. Steps count from 1."""
    replay = replay_of(run, paradigm, step, thought, observation)
    blank_crops = any(saved.observation == BLANKED for saved in run.traces[paradigm].steps)
    fresh, settings = _anew(run, paradigm, replay), _like(run, settings, backend.info)
    settings = replace(settings, max_steps=max(settings.max_steps, _latest_loop(replay) + 1))
    lane = partial(ReplayingLane, replay=replay)
    yield from perform(fresh, Case.of(fresh), backend, settings, cancel, blank_crops, tools, lane)


def replay_of(run: Run, paradigm: str, number: int, thought: str | None, observation: str | None) -> Replay:
    """What is kept and what is put in. Raises InputError, and needs no model."""
    if (thought is None) == (observation is None):
        raise InputError("Give either --thought or --observation, and not both.")
    if paradigm not in run.traces:
        raise InputError(f"The run has no trace {paradigm!r}. It has: {', '.join(run.traces) or 'none'}.")
    check_request(run.question, [paradigm])
    steps, title = run.traces[paradigm].steps, PARADIGMS[paradigm].title
    if not 1 <= number <= len(steps):
        extent = f"Its steps count from 1 to {len(steps)}." if steps else "It has no steps."
        raise InputError(f"{title} has no step {number} in this run. {extent}")
    text = " ".join(well_formed(thought or observation or "").split())
    if not 0 < len(text) <= MAX_EDIT:
        raise InputError(f"The text to put in must have 1 to {MAX_EDIT:,} characters.")

    text = run.hidden.taken_from(text)
    *kept, step = steps[:number]
    if steps[0].heading.startswith("Part 1 of "):
        raise InputError("This run was put in parts by guided steps, which are gone. Ask its question again.")
    if observation is not None:
        if not step.calls_a_tool:
            others = ", ".join(str(at) for at, other in enumerate(steps, 1) if other.calls_a_tool)
            hint = f"Steps that do: {others}." if others else "None of its steps does."
            raise InputError(f"Step {number} of {title} calls no tool, so it has no observation. {hint}")
        return Replay([*kept, _planted(step, text)])
    if not PARADIGMS[paradigm].thinks:
        raise InputError(f"{title} writes no thought before a step, so there is none to replace.")
    if step.tool is None and not step.error and step.heading:
        raise InputError(f"Step {number} of {title} is neither an action nor an answer. Choose another.")
    return Replay(kept, text, was=step.was.get("thought", step.thought))


def _anew(run: Run, paradigm: str, replay: Replay) -> Run:
    """A branch is a later run, so it has the corrections that now stand. The kept steps took time too."""
    fresh = run.model_copy(update={"more_pages": [page.model_copy() for page in run.more_pages]})
    for page in fresh.pages:
        page.page, page.corrections, page.corrected_since = page.page_now, page.corrections_now, None
    fresh.traces, fresh.today, fresh.created = {paradigm: Trace()}, _day(run), now()
    fresh.seconds, fresh.page_cost = sum(step.seconds for step in replay.steps), PageCost()
    fresh.branches, fresh.added_since, fresh.origin = [], [], ""
    return fresh


def _planted(step: Step, text: str) -> Step:
    """Nothing that the tool found stays: no cell, no box, no link."""
    finding = text.rpartition(" = ")[2]
    numbers = numbers_in(finding)
    kept = ("thought", "tool", "argument", "heading", "offered", "calls", "seconds", "source")
    return Step(
        **{field: getattr(step, field) for field in kept},
        observation=text,
        answers=[finding],
        value=numbers[0].value if len(numbers) == 1 else None,
        was={**dict.fromkeys(step.edits, ""), "observation": step.observation, **step.was},
        edited="observation",
    )


def _like(run: Run, settings: Settings, info: ModelInfo) -> Settings:
    """Unless another is asked for, go on in the run's own protocol, if this model can."""
    saved = next((protocol for name, protocol in PROTOCOLS.items() if name == run.protocol), None)
    if settings.protocol != "auto" or saved is None:
        return settings
    lacking = run.adapter and not info.adapter
    return settings if lacking else replace(settings, protocol=saved.name)


def _latest_loop(replay: Replay) -> int:
    """How many kept steps belong to the part or attempt that goes on."""
    return len(replay.steps) - max((at for at, step in enumerate(replay.steps) if step.heading), default=0)


def _day(run: Run) -> str:
    try:
        return date.fromisoformat((run.today or run.created)[:10]).isoformat()
    except ValueError:
        return date.today().isoformat()


@dataclass
class ReplayingLane(Lane):
    """The paradigm runs again from its start, is handed the kept steps, and cannot tell the difference."""

    replay: Replay

    def ask(self, request: Request, *, aside: bool = False) -> str:
        """The model is not asked for a kept step: `record` replaces whatever comes of the empty reply."""
        if self._kept:
            return ""
        return super().ask(self._going_on(request) if self._thought and not aside else request, aside=aside)

    def take(self, step: Step) -> Step:
        """A kept step's tool runs again, only for what it leaves behind: a named row, an open article."""
        if not self._kept:
            return super().take(step)
        step = self.record(step)
        with suppress(Exception):  # the saved observation stands, whatever the tool makes of it now
            result = self.given.tools[step.tool or ""](step.argument, replace(self.given.context, look=None))
            if step.edited != "observation":
                self._keep_crop(step, result)
        return step

    def record(self, step: Step) -> Step:
        if self._kept:
            return self._show(self._kept[0].model_copy(deep=True))
        if self._thought:
            step.thought, step.edited, step.was = self._thought, "thought", {"thought": self.replay.was}
        return super().record(step)

    def finish(self) -> None:
        if self._kept or self._thought:
            raise HarnessFault(OFF_COURSE)

    @property
    def _kept(self) -> Sequence[Step]:
        """Those still to come."""
        return self.replay.steps[len(self.trace.steps) :]

    @property
    def _thought(self) -> str:
        """The person's, if it belongs to the step that comes next."""
        return self.replay.thought if len(self.trace.steps) == len(self.replay.steps) else ""

    def _going_on(self, request: Request) -> Request:
        """A grammar forces the thought as the start of the reply. Without one, it is a turn by itself."""
        thought = neutralise(self._thought)
        # A native call is made of special tokens, which no grammar of text allows.
        if request.tools or not self.backend.info.takes_grammar:
            turns = Message("assistant", f"Thought: {thought}"), Message("user", GO_ON)
            return replace(request, messages=(*request.messages, *turns))
        form = (
            request.grammar or rf" ?Thought: {LINE}\n{'Action' if request.stop_when else 'Answer'}: (.|\n)+"
        )
        return replace(
            request,
            grammar=with_thought(form, thought),
            max_tokens=request.max_tokens + len(thought.encode()),  # the person's words are not the model's
        )

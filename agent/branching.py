"""Put a person's thought or observation into a saved trace, and let the model go on from there."""

import threading
from collections.abc import Generator
from dataclasses import replace
from datetime import date

from agent.backends.protocol import Backend, ModelInfo
from agent.case import Case
from agent.comparison import check_request, perform
from agent.events import Event
from agent.lane.replay import Replay
from agent.lane.using import BLANKED
from agent.paradigms import PARADIGMS
from agent.protocols import PROTOCOLS
from agent.run import PageCost, Run, RunPage, Step, Trace
from agent.settings import Settings
from agent.text.numbers import numbers_in
from tools.errors import InputError
from tools.text import well_formed
from tools.toolbox import OwnTools

MAX_EDIT = 1000  # characters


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
    anew = {"traces": {paradigm: Trace()}, "today": _day(run), "page_cost": PageCost(), "branches": []}
    fresh = run.model_copy(
        update={**anew, **_corrected(run), "added_since": [], "origin": "", "seconds": 0.0}
    )
    fresh.more_pages = [page.model_copy(update=_corrected(page)) for page in run.more_pages]
    image = Case.of(fresh)
    settings = _like(run, settings, backend.info)
    settings = replace(settings, max_steps=max(settings.max_steps, _latest_loop(replay) + 1))
    yield from perform(fresh, image, backend, settings, cancel, blank_crops, tools, replay)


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
        if not _observes(step):
            others = ", ".join(str(at) for at, other in enumerate(steps, 1) if _observes(other))
            hint = f"Steps that do: {others}." if others else "None of its steps does."
            raise InputError(f"Step {number} of {title} calls no tool, so it has no observation. {hint}")
        return Replay([*kept, _planted(step, text)])
    if not PARADIGMS[paradigm].thinks:
        raise InputError(f"{title} writes no thought before a step, so there is none to replace.")
    if step.tool is None and not step.error and step.heading:
        raise InputError(f"Step {number} of {title} is neither an action nor an answer. Choose another.")
    return Replay(kept, text, was=step.was.get("thought", step.thought))


def _corrected(page: RunPage) -> dict[str, object]:
    """A branch is a later run, so it has the corrections that now stand."""
    now = page.corrections if page.corrected_since is None else page.corrected_since
    return {"page": page.page_now, "corrections": now, "corrected_since": None}


def _observes(step: Step) -> bool:
    return step.tool not in (None, "finish")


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

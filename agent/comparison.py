"""One question, put to one model in several ways at once."""

import os
import queue
import threading
import time
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import Future
from dataclasses import replace
from datetime import UTC, date, datetime
from functools import partial

from PIL.Image import Image

from agent.answering import NO_ANSWER, TICK_SECONDS, answer
from agent.backends.families import fit
from agent.backends.protocol import Backend, ModelInfo
from agent.events import Ended, Event, Finished, PageRead, Started, Tick
from agent.lane import Lane, Mode, ToolFault
from agent.lane.replay import Replay
from agent.memory import release_memory
from agent.paradigm import Paradigm
from agent.paradigms import FOUR, PARADIGMS
from agent.protocols import PROTOCOLS, Protocol, choose_protocol
from agent.run import Run, Trace
from agent.settings import Settings
from tools.errors import InputError
from tools.page.box import Box
from tools.page.content import Correction, Page
from tools.page.lookup.aliases import Aliases, aliased, load_aliases
from tools.page.pixels import data_url, masked
from tools.page.read import read_page
from tools.tool import Context
from tools.toolbox import OwnTools, own_tools, toolbox

__all__ = ["NO_ANSWER", "check_request", "choose_mode", "compare", "perform", "tools_notice"]

MAX_QUESTION = 4000


def compare(
    question: str,
    image: Image | None = None,
    *,
    backend: Backend,
    settings: Settings = Settings(),  # noqa: B008 (frozen)
    paradigms: Sequence[str] = FOUR,
    cancel: threading.Event | None = None,
    masks: Sequence[Box] = (),
    corrections: Sequence[Correction] = (),
    focus: Box | None = None,
    blank_crops: bool = False,
    tools: OwnTools = (),
    page_number: int = 1,
    aliases: str | os.PathLike[str] | None = None,
) -> Generator[Event, None, None]:
    """Yield a comparison's events. Setting `cancel` ends it early; closing the generator abandons it.

    `tools` are added to the built-in ones: Tool objects, or the path of a file that holds some.
    `aliases` is a CSV file of one's own names for labels, in place of `settings.aliases`.
    """
    question = check_request(question, paradigms)
    settings = replace(settings, aliases=os.fspath(aliases)) if aliases else settings
    if focus and not focus.area:
        raise InputError("The region to ask about is empty. Draw it again.")
    if image is not None and masks:
        image = masked(image, list(masks))
    run = Run(
        question=question,
        model=backend.info.model,
        today=date.today().isoformat(),
        image=data_url(image) if image else None,
        image_size=image.size if image else None,
        page_number=page_number,
        masks=list(masks),
        corrections=list(corrections),
        focus=focus,
        traces={name: Trace() for name in paradigms},
    )
    yield from perform(run, image, backend, settings, cancel, blank_crops, tools)


def perform(
    run: Run,
    image: Image | None,
    backend: Backend,
    settings: Settings,
    cancel: threading.Event | None,
    blank_crops: bool,
    tools: OwnTools,
    replay: Replay = Replay(),  # noqa: B008 (frozen)
) -> Generator[Event, None, None]:
    """Fill the empty traces of `run`, whose picture, already masked, is `image`."""
    began, info = time.monotonic(), backend.info
    protocol, own = choose_protocol(info, settings), own_tools(settings.tools, tools)
    aliases = load_aliases(settings.aliases)
    run.model, run.backend, run.protocol, run.adapter = info.model, info.backend, protocol.name, info.adapter
    run.notice, run.offline = tools_notice(info, settings, own), settings.offline
    run.created = datetime.now(UTC).isoformat(timespec="seconds")
    yield Started(run)

    events: queue.SimpleQueue[Event] = queue.SimpleQueue()
    stop = threading.Event()
    page: Future[Page] = Future()
    # With a focus, every paradigm and tool sees that region alone.
    view = image.crop(run.focus.pixels(image.size)) if image and run.focus else image
    shown = (fit(view, info.family),) if view else ()
    context = Context(
        question=run.question,
        today=date.fromisoformat(run.today),
        image=view,
        read_page=page.result,
        box_convention=settings.boxes or info.family.boxes,
        shown_size=shown[0].size if shown else None,
        wiki_url=settings.wiki_url,
    )

    def lane(name: str) -> Lane:
        its = _protocol_for(PARADIGMS[name], protocol, info)
        return Lane(
            name,
            backend,
            settings,
            its.name,
            shown,
            replace(context, memory={}, brief=its.brief, terse=its.terse),
            toolbox(
                image=image is not None, network=not settings.offline, extra=own, refusing=its.every_tool
            ),
            events.put,
            stop,
            run.focus,
            blank_crops,
            look=protocol.look,
            replay=replay,
        )

    lanes = [lane(name) for name in run.traces]
    threads = [_start(lambda: _read(image, run, page, events.put, aliases))]
    threads += [_start(partial(answer, lane, run.question, page)) for lane in lanes]
    try:
        running, timed_out = len(lanes), False
        while running:
            if not stop.is_set():
                timed_out = time.monotonic() - began > settings.time_limit
                if timed_out or (cancel is not None and cancel.is_set()):
                    stop.set()
            try:
                event = events.get(timeout=TICK_SECONDS)
            except queue.Empty:
                event = Tick()
            if isinstance(event, Ended):
                running -= 1
                if timed_out and event.trace.outcome == "cancelled":
                    event.trace.detail = f"Stopped at the time limit of {settings.time_limit:g} s."
            yield event
        yield Finished(time.monotonic() - began)
    finally:
        stop.set()
        for thread in threads:
            thread.join(timeout=TICK_SECONDS)
        release_memory()


def check_request(question: str, paradigms: Sequence[str] = FOUR) -> str:
    question = question.encode(errors="replace").decode().strip()  # a lone surrogate could not be saved
    if not question:
        raise InputError("The question is empty.")
    if len(question) > MAX_QUESTION:
        raise InputError(f"The question has {len(question):,} characters; the limit is {MAX_QUESTION:,}.")
    if unknown := [name for name in paradigms if name not in PARADIGMS]:
        raise InputError(f"There is no paradigm {unknown[0]!r}. Choose from {', '.join(PARADIGMS)}.")
    if not paradigms:
        raise InputError(f"Name at least one paradigm from {', '.join(PARADIGMS)}.")
    return question


def choose_mode(backend: Backend, settings: Settings) -> Mode:
    return choose_protocol(backend.info, settings).name


def tools_notice(info: ModelInfo, settings: Settings, tools: OwnTools) -> str:
    """What to say if the model cannot use some of these tools of one's own."""
    names = [tool.name for tool in own_tools(tools)]
    return choose_protocol(info, settings).unusable(names, info.taught_tools) if names else ""


def _protocol_for(paradigm: Paradigm, protocol: Protocol, info: ModelInfo) -> Protocol:
    if paradigm.mode:
        return PROTOCOLS[paradigm.mode]
    stand_in = protocol.for_other_forms(info) if paradigm.own_form else None
    return PROTOCOLS[stand_in] if stand_in else protocol


def _start(work: Callable[[], None]) -> threading.Thread:
    thread = threading.Thread(target=work, name="comparison", daemon=True)
    thread.start()
    return thread


def _read(
    image: Image | None, run: Run, page: Future[Page], emit: Callable[[Event], None], aliases: Aliases
) -> None:
    if not image:
        page.set_result(Page())
        return
    try:
        read = run.page or read_page(image).numbered(run.page_number).corrected(run.corrections)
    except Exception as fault:
        page.set_exception(ToolFault(f"Text recognition failed ({type(fault).__name__})."))
    else:
        read = aliased(read, aliases)
        emit(PageRead(read))
        page.set_result(read)

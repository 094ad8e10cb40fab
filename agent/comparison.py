"""One question, put to one model in several ways at once."""

import os
import queue
import threading
import time
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import Future, wait
from dataclasses import replace
from datetime import UTC, date, datetime
from functools import partial

from PIL.Image import Image

from agent.answering import NO_ANSWER, TICK_SECONDS, answer
from agent.backends.families import fit
from agent.backends.protocol import Backend, ModelInfo
from agent.case import CasePage
from agent.events import Ended, Event, Finished, PageRead, Started, Tick
from agent.lane import Lane, Mode, ToolFault
from agent.lane.replay import Replay
from agent.memory import release_memory
from agent.paradigm import Paradigm
from agent.paradigms import FOUR, PARADIGMS
from agent.protocols import PROTOCOLS, Protocol, choose_protocol
from agent.questions.no_image import ADD_AN_IMAGE, wants_an_image
from agent.run import Run, Trace
from agent.settings import Settings
from tools.errors import InputError
from tools.page.box import Box
from tools.page.content import Correction, Page
from tools.page.lookup.aliases import Aliases, aliased, load_aliases
from tools.page.read import read_page
from tools.tool import Context
from tools.toolbox import OwnTools, own_tools, toolbox

__all__ = ["NO_ANSWER", "check_request", "choose_mode", "compare", "perform", "tools_notice"]

MAX_QUESTION = 4000


def compare(
    question: str,
    image: Image | CasePage | None = None,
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

    A CasePage brings its own masks, corrections, focus and page number. A sideways page is turned upright.
    `tools` are added to the built-in ones: Tool objects, or the path of a file that holds some.
    `aliases` is a CSV file of one's own names for labels, in place of `settings.aliases`.
    """
    question = check_request(question, paradigms)
    settings = replace(settings, aliases=os.fspath(aliases)) if aliases else settings
    if focus and not focus.area:
        raise InputError("The region to ask about is empty. Draw it again.")
    run = Run(
        question=question,
        model=backend.info.model,
        today=date.today().isoformat(),
        page_number=page_number,
        traces={name: Trace() for name in paradigms},
    )
    if isinstance(image, Image):
        image = CasePage(image, page_number, masks=tuple(masks), corrections=tuple(corrections), focus=focus)
    if image is not None:
        run = run.model_copy(update=image.recorded(question))
    yield from perform(run, image, backend, settings, cancel, blank_crops, tools)


def perform(
    run: Run,
    image: Image | CasePage | None,
    backend: Backend,
    settings: Settings,
    cancel: threading.Event | None,
    blank_crops: bool,
    tools: OwnTools,
    replay: Replay = Replay(),  # noqa: B008 (frozen)
) -> Generator[Event, None, None]:
    """Fill the empty traces of `run`, which is made from `image`: a case, or the run's own picture."""
    began, info = time.monotonic(), backend.info
    protocol, own = choose_protocol(info, settings), own_tools(settings.tools, tools)
    aliases = load_aliases(settings.aliases)
    run.model, run.backend, run.protocol, run.adapter = info.model, info.backend, protocol.name, info.adapter
    run.notice, run.offline = tools_notice(info, settings, own), settings.offline
    run.created = datetime.now(UTC).isoformat(timespec="seconds")
    if image is None and wants_an_image(run.question):
        run.notice = f"{ADD_AN_IMAGE} {run.notice}".strip()
    yield Started(run)

    def timed_out() -> bool:
        return time.monotonic() - began > settings.time_limit

    def is_over() -> bool:
        return timed_out() or (cancel is not None and cancel.is_set())

    events: queue.SimpleQueue[Event] = queue.SimpleQueue()
    stop = threading.Event()
    page: Future[Page] = Future()
    question, focus, view = run.question, None, None
    if image is None:
        page.set_result(Page())
    else:
        case = image if isinstance(image, CasePage) else CasePage.of(run, image)
        case = yield from _read(run, case, page, aliases, is_over)
        question, focus, view = case.discreet(question), case.focus, case.view
    shown = (fit(view, info.family),) if view else ()
    context = Context(
        question=question,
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
            toolbox(image=view is not None, network=not settings.offline, extra=own, refusing=its.every_tool),
            events.put,
            stop,
            focus,
            blank_crops,
            look=protocol.look,
            replay=replay,
        )

    lanes = [lane(name) for name in run.traces]
    threads = [_start(partial(answer, lane, question, page)) for lane in lanes]
    try:
        running, too_long = len(lanes), False
        while running:
            if not stop.is_set() and is_over():
                too_long = timed_out()
                stop.set()
            try:
                event = events.get(timeout=TICK_SECONDS)
            except queue.Empty:
                event = Tick()
            if isinstance(event, Ended):
                running -= 1
                if too_long and event.trace.outcome == "cancelled":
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
    run: Run, case: CasePage, page: Future[Page], aliases: Aliases, is_over: Callable[[], bool]
) -> Generator[Event, None, CasePage]:
    """Settle `page`, unless the run ends first. Returns the case as read, which may have turned it."""
    amended = {}
    if case.reading is None:
        reading: Future[Page] = Future()
        _start(partial(_recognise, case.original, reading))
        while not wait([reading], TICK_SECONDS).done:
            if is_over():
                return case
            yield Tick()
        if fault := reading.exception():
            page.set_exception(ToolFault(f"Text recognition failed ({type(fault).__name__})."))
            return case
        case = case.read_as(reading.result())
        amended = case.recorded(run.question) if case.turn or case.masks else {}
    page.set_result(aliased(run.page or case.page or Page(), aliases))
    yield PageRead(page.result(), amended)
    return case


def _recognise(image: Image, reading: Future[Page]) -> None:
    try:
        reading.set_result(read_page(image))
    except Exception as fault:
        reading.set_exception(fault)

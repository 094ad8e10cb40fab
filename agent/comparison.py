"""One question, put to one model in several ways at once."""

import os
import queue
import threading
import time
from collections.abc import Callable, Generator, Sequence
from dataclasses import replace
from datetime import date
from functools import partial

from PIL.Image import Image

from agent.backends.protocol import TEXT_ONLY, Backend, BackendError, ModelInfo
from agent.case import Case, CasePage
from agent.events import TICK_SECONDS, Ended, Event, Finished, Started, Tick
from agent.evidence import label
from agent.faults import Cancelled, HarnessFault, log_fault
from agent.lane import Lane
from agent.paradigm import Ending
from agent.paradigms import FOUR, PARADIGMS
from agent.protocols import choose_protocol, taught
from agent.questions.no_image import ADD_AN_IMAGE, wants_an_image
from agent.reading import Reading
from agent.run import Flag, Run, Trace, now
from agent.settings import Settings
from agent.thread import MAX_QUESTION, own_turns, turns_before_next
from tools.errors import InputError
from tools.library.opening import library_or_damaged
from tools.machine import release_memory
from tools.page.read import read_page
from tools.text import well_formed
from tools.toolbox import OwnTools, own_tools

NOT_THE_SAME_PAGES = (
    "A page has been masked or removed since the last question, whose answers may hold what is now hidden. "
    "Start a new case."
)

Pages = Image | CasePage | Case | Sequence[Image | CasePage] | None


def compare(
    question: str,
    image: Pages = None,
    *,
    backend: Backend,
    settings: Settings = Settings(),  # noqa: B008 (frozen)
    paradigms: Sequence[str] = FOUR,
    cancel: threading.Event | None = None,
    blank_crops: bool = False,
    tools: OwnTools = (),
    aliases: str | os.PathLike[str] | None = None,
    after: Run | None = None,
) -> Generator[Event, None, None]:
    """Yield a comparison's events. Setting `cancel` ends it early; closing the generator abandons it.

    A CasePage brings its own masks, corrections, focus and page number. A sideways page is turned upright.
    `tools` are added to the built-in ones: Tool objects, or the path of a file that holds some.
    `aliases` is a CSV file of one's own names for labels, in place of `settings.aliases`.
    `after` makes it a follow-up to that run. `image` is then all the pages, or None for the run's own.
    """
    question = check_request(question, paradigms)
    settings = replace(settings, aliases=os.fspath(aliases)) if aliases else settings
    run, case = begin(question, image, after)
    run.traces = {name: Trace() for name in paradigms}
    yield from perform(run, case, backend, settings, cancel, blank_crops, tools)


def begin(question: str, image: Pages, after: Run | None) -> tuple[Run, Case]:
    """A run with no column yet, and the case that it is made from, with all that is masked taken out."""
    case = Case.of(after) if after and image is None else case_of(image)
    if any(page.focus and not page.focus.area for page in case.pages):
        raise InputError("The region to ask about is empty. Draw it again.")
    case = replace(case, hidden=case.hidden or after.hidden) if after else case
    case = case.concealed(read_page)
    if after and not case.continues(after):
        raise InputError(NOT_THE_SAME_PAGES)
    earlier = turns_before_next(after) if after else []
    today = date.today().isoformat()
    return Run(**case.recorded(question), model="", today=today, created=now(), earlier=earlier), case


def case_of(pages: Pages) -> Case:
    if isinstance(pages, Case):
        return pages
    return Case().adding([pages] if isinstance(pages, Image | CasePage) else pages or ())


def perform(
    run: Run,
    case: Case,
    backend: Backend,
    settings: Settings,
    cancel: threading.Event | None,
    blank_crops: bool,
    tools: OwnTools,
    new_lane: Callable[..., Lane] = Lane,
) -> Generator[Event, None, None]:
    """Fill the empty traces of a run that is made from this case. Each paradigm has a lane and a thread."""
    began, stop = time.monotonic(), threading.Event()
    protocol, own = choose_protocol(backend.info, settings), own_tools(settings.tools, tools)
    reading = Reading(case, settings.aliases)
    _say_how_it_is_made(run, backend.info, settings, own)
    yield Started(run)

    def timed_out() -> bool:
        return time.monotonic() - began > settings.time_limit

    def is_over() -> bool:
        return timed_out() or (cancel is not None and cancel.is_set())

    # Text recognition comes first: it would fight a local model for the same cores.
    yield from reading.read(read_page, is_over)
    given, scope = reading.given(run, backend.info, settings, own), reading.scope(blank_crops)
    events: queue.SimpleQueue[Event] = queue.SimpleQueue()
    # In taught steps the acting paradigms are shown no image, so the others' must not hold them up.
    first = [name for name in run.traces if protocol.name == "taught" and PARADIGMS[name].uses_tools]
    running = set(run.traces)

    def column(name: str) -> threading.Thread:
        def gives_way() -> bool:
            return name not in first and not stop.is_set() and any(other in running for other in first)

        context, turns = replace(given.context, memory={}), own_turns(run.earlier, name)
        its_own, key = replace(given, context=context, turns=turns, crops={}), _cache_key(run, name)
        lane = new_lane(name, backend, protocol, its_own, scope, events.put, stop, key, gives_way)
        work = partial(_answer, lane, run.question, reading)
        thread = threading.Thread(target=work, name="comparison", daemon=True)
        thread.start()
        return thread

    if is_over():
        stop.set()
    threads = [column(name) for name in run.traces]
    try:
        while running:
            if is_over():
                stop.set()
            try:
                event = events.get(timeout=TICK_SECONDS)
            except queue.Empty:
                event = Tick()
            if isinstance(event, Ended):
                running.remove(event.paradigm)
                if event.trace.outcome == "cancelled" and timed_out():
                    event.trace.detail = f"Stopped at the time limit of {settings.time_limit:g} s."
            yield event
        yield Finished(run.seconds + time.monotonic() - began)
    finally:
        stop.set()
        for thread in threads:
            thread.join(timeout=TICK_SECONDS)
        release_memory()


def _answer(lane: Lane, question: str, reading: Reading) -> None:
    """Run one paradigm to a named outcome, whatever happens, and check its answer."""
    try:
        if lane.cancel.is_set():
            raise Cancelled
        ending = PARADIGMS[lane.name].solve(lane, question)
        lane.finish()
    except Cancelled:
        ending = Ending(None, "cancelled", "Stopped.")
    except (BackendError, HarnessFault) as fault:
        ending = Ending(None, "error", str(fault))
    except BaseException as fault:  # even a tool's sys.exit() must not leave the run waiting
        log_fault("answering", fault)
        detail = f"Fourlens failed here ({type(fault).__name__}). The paradigm is not to blame."
        ending = Ending(None, "error", detail)
    lane.record_unfinished()
    trace, scope = lane.trace, lane.scope
    trace.answer, trace.outcome = ending.answer or None, ending.outcome
    trace.detail, trace.tally = ending.detail, ending.tally
    try:
        label(trace, question, reading.to_check_against(scope), scope.page_numbers, lane.given.turns)
    except Exception as fault:
        log_fault("tracing numbers", fault)
        trace.detail += f" Its numbers could not be traced ({type(fault).__name__})."
    if not trace.is_judged:
        trace.flags = [Flag(kind="in_doubt", message="The checks could not be run.")]
    lane.emit(Ended(lane.name, trace))


def _say_how_it_is_made(run: Run, info: ModelInfo, settings: Settings, tools: OwnTools) -> None:
    library = library_or_damaged(settings.library)
    run.model, run.backend, run.adapter = info.model, info.backend, info.adapter
    run.protocol = choose_protocol(info, settings).name
    run.library, run.offline = library.name if library else "", settings.offline and not library
    notices = (
        TEXT_ONLY if run.pages and not info.sees_images else "",
        ADD_AN_IMAGE if not run.pages and wants_an_image(run.question) else "",
        tools_notice(info, settings, tools),
    )
    run.notice = " ".join(filter(None, notices))


def check_request(question: str, paradigms: Sequence[str] = FOUR) -> str:
    question = well_formed(question).strip()
    if not question:
        raise InputError("The question is empty.")
    if len(question) > MAX_QUESTION:
        raise InputError(f"The question has {len(question):,} characters; the limit is {MAX_QUESTION:,}.")
    if "rules" in paradigms:
        raise InputError("The rules challenger is gone. Use page_text, which also has no loop, or react.")
    if unknown := [name for name in paradigms if name not in PARADIGMS]:
        raise InputError(f"There is no paradigm {unknown[0]!r}. Choose from {', '.join(PARADIGMS)}.")
    if not paradigms:
        raise InputError(f"Name at least one paradigm from {', '.join(PARADIGMS)}.")
    return question


def tools_notice(info: ModelInfo, settings: Settings, tools: OwnTools) -> str:
    """What to say if the model cannot use some of these tools of one's own."""
    names = [tool.name for tool in own_tools(tools)]
    return taught.unusable(names, info.taught_tools) if choose_protocol(info, settings).terse else ""


def _cache_key(run: Run, paradigm: str) -> str:
    """The same for every turn of a thread, so that a follow-up starts from what the model has read."""
    first = run.earlier[0] if run.earlier else run
    return f"{paradigm} {hash((first.created, first.question))}"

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

from agent.answering import TICK_SECONDS, answer
from agent.backends.families import fit
from agent.backends.protocol import TEXT_ONLY, Backend, ModelInfo
from agent.case import Case, CasePage
from agent.events import Ended, Event, Finished, Started, Tick
from agent.lane.earlier import own_turns
from agent.lane.lane import Lane
from agent.lane.replay import Replay, ReplayingLane
from agent.lane.using import Scope
from agent.memory import release_memory
from agent.paradigms import FOUR, PARADIGMS
from agent.protocols import choose_protocol, taught
from agent.questions.no_image import ADD_AN_IMAGE, wants_an_image
from agent.reading import read_case
from agent.run import Run, Trace
from agent.settings import Settings
from agent.task import Given
from agent.thread import MAX_QUESTION, turns_before_next
from tools.clinical.measures import read_measures
from tools.errors import InputError
from tools.library.opening import library_or_damaged
from tools.page.box import Box
from tools.page.content import Correction, Page
from tools.page.lookup.aliases import load_aliases
from tools.page.read import read_page
from tools.page.samples import is_sample
from tools.page.together import together
from tools.routing import reaching_every_page
from tools.text import well_formed
from tools.tool import Context, NumberedPage
from tools.toolbox import OwnTools, own_tools, toolbox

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
    masks: Sequence[Box] = (),
    corrections: Sequence[Correction] = (),
    focus: Box | None = None,
    blank_crops: bool = False,
    tools: OwnTools = (),
    page_number: int = 1,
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
    case = Case.of(after) if after and image is None else case_of(image)
    case = replace(case, hidden=case.hidden or after.hidden) if after else case
    case = case.concealed(read_page)  # before the first event, which holds the pictures and the question
    if after and not case.continues(after):
        raise InputError(NOT_THE_SAME_PAGES)
    run = run.model_copy(
        update={**case.recorded(question), "earlier": turns_before_next(after) if after else []}
    )
    yield from perform(run, case, backend, settings, cancel, blank_crops, tools)


def case_of(pages: Pages) -> Case:
    if isinstance(pages, Case):
        return pages
    return Case().adding([pages] if isinstance(pages, Image | CasePage) else pages or ())


def perform(
    run: Run,
    image: Pages,
    backend: Backend,
    settings: Settings,
    cancel: threading.Event | None,
    blank_crops: bool,
    tools: OwnTools,
    replay: Replay | None = None,
) -> Generator[Event, None, None]:
    """Fill the empty traces of `run`, which is made from `image`: a case, or the run's own picture."""
    began, info = time.monotonic(), backend.info
    protocol, own = choose_protocol(info, settings), own_tools(settings.tools, tools)
    aliases, library = load_aliases(settings.aliases), library_or_damaged(settings.library)
    run.model, run.backend, run.protocol, run.adapter = info.model, info.backend, protocol.name, info.adapter
    run.notice, run.offline = tools_notice(info, settings, own), settings.offline and not library
    run.library = library.name if library else ""
    run.created = datetime.now(UTC).isoformat(timespec="seconds")
    case = case_of(CasePage.of(run, image) if isinstance(image, Image) else image)
    if not case.pages and wants_an_image(run.question):
        run.notice = f"{ADD_AN_IMAGE} {run.notice}".strip()
    if case.pages and not info.sees_images:
        run.notice = f"{TEXT_ONLY} {run.notice}".strip()
    yield Started(run)

    def timed_out() -> bool:
        return time.monotonic() - began > settings.time_limit

    def is_over() -> bool:
        return timed_out() or (cancel is not None and cancel.is_set())

    events: queue.SimpleQueue[Event] = queue.SimpleQueue()
    stop = threading.Event()
    page: Future[Page] = Future()
    case, texts = yield from read_case(case, page, read_page, aliases, is_over)
    question, asked = run.question, case.asked_about
    views = [one.view for one in asked]
    shown = tuple(fit(view, info.family) for view in views)
    sheets = tuple(
        NumberedPage(one.number, view, texts.get(one.number, Page()), fitted.size)
        for one, view, fitted in zip(asked, views, shown, strict=True)
    )
    focus = asked[0].focus if asked else None
    context = Context(
        question=question,
        today=date.fromisoformat(run.today),
        image=views[0] if views else None,
        read_page=page.result,
        box_convention=settings.boxes or info.family.boxes,
        shown_size=shown[0].size if shown else None,
        terse=protocol.terse,
        wiki_url=settings.wiki_url,
        library=library,
        measures=read_measures(settings.measures),
        sheets=sheets if len(sheets) > 1 else (),
        whole_case=together(texts) if focus else None,
        hidden=case.hidden,
        may_send=lambda: settings.wikipedia or all(is_sample(one.sheet) for one in case.pages),
    )

    scope = Scope(
        [one.number for one in case.pages],
        focus,
        asked[0].number if focus and len(case.pages) > 1 else 0,
        blank_crops,
    )
    offered = toolbox(
        image=bool(views),
        network=not settings.offline,
        extra=own,
        refusing=protocol.terse,
        library=bool(library),
    )
    if context.sheets:
        offered = {name: reaching_every_page(tool) for name, tool in offered.items()}

    def lane(name: str) -> Lane:
        turns = own_turns(run.earlier, name)
        given = Given(info, shown, offered, replace(context, memory={}), settings.max_steps, turns)
        parts = name, backend, protocol, given, scope, events.put, stop, _cache_key(run, name)
        return ReplayingLane(*parts, replay) if replay else Lane(*parts)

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
        kept = sum(step.seconds for step in replay.steps) if replay else 0.0
        yield Finished(time.monotonic() - began + kept)
    finally:
        stop.set()
        for thread in threads:
            thread.join(timeout=TICK_SECONDS)
        release_memory()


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


def _start(work: Callable[[], None]) -> threading.Thread:
    thread = threading.Thread(target=work, name="comparison", daemon=True)
    thread.start()
    return thread

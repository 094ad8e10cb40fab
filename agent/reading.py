"""Text recognition at the start of a comparison, a page at a time."""

import threading
from collections.abc import Callable, Generator
from concurrent.futures import Future, wait

from PIL.Image import Image

from agent.answering import TICK_SECONDS
from agent.case import Case
from agent.events import Event, PageRead, Tick
from agent.faults import HarnessFault
from tools.page.content import Page
from tools.page.lookup.aliases import Aliases, aliased
from tools.page.together import continued, together

Reader = Callable[[Image], Page]


def read_case(
    case: Case, whole: Future[Page], read: Reader, aliases: Aliases, is_over: Callable[[], bool]
) -> Generator[Event, None, tuple[Case, dict[int, Page]]]:
    """Settle `whole`, unless the run ends first. Returns the case as read, perhaps turned, and its text."""
    pages: dict[int, Page] = {}
    for index, one in enumerate(case.pages):
        amended = {}
        if one.reading is None:
            reading: Future[Page] = Future()
            threading.Thread(
                target=_recognise, args=(read, one.original, reading), name="comparison", daemon=True
            ).start()
            while not wait([reading], TICK_SECONDS).done:
                if is_over():
                    return case, pages
                yield Tick()
            if fault := reading.exception():
                whole.set_exception(HarnessFault(f"Text recognition failed ({type(fault).__name__})."))
                return case, pages
            one = one.read_as(reading.result())
            case = case.replacing(one)
            amended = one.recorded() if one.turn else {}
        page = continued(one.page or Page(), pages.get(one.number - 1))
        pages[one.number] = aliased(page, aliases)
        yield PageRead(pages[one.number], amended, index)
    asked = {one.number: pages[one.number] for one in case.asked_about}
    whole.set_result(together(asked) if len(asked) > 1 else next(iter(asked.values()), Page()))
    return case, pages


def _recognise(read: Reader, image: Image, reading: Future[Page]) -> None:
    try:
        reading.set_result(read(image))
    except Exception as fault:
        reading.set_exception(fault)

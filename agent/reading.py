"""A case's text, recognised a page at a time, and all that the paradigms are given from it."""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, wait
from datetime import date

from PIL.Image import Image

from agent.backends.families import fit
from agent.backends.protocol import ModelInfo
from agent.case import Case
from agent.events import TICK_SECONDS, Event, PageRead, Tick
from agent.faults import HarnessFault
from agent.protocols import choose_protocol
from agent.run import Run
from agent.settings import Settings
from agent.task import Given, Scope
from tools.clinical.measures import read_measures
from tools.library.opening import library_or_damaged
from tools.page.content import Page
from tools.page.lookup.aliases import aliased, load_aliases
from tools.page.pixels import is_sample
from tools.page.together import continued, stacked, together
from tools.routing import reaching_every_page
from tools.tool import Context, NumberedPage, Tool
from tools.toolbox import toolbox


class Reading:
    def __init__(self, case: Case, aliases: str | None) -> None:
        self.case = case  # as read so far: a sideways page is turned upright
        self._aliases = load_aliases(aliases)
        self._pages: dict[int, Page] = {}
        self._whole: Page | None = None
        self._fault = "Text recognition was stopped."

    def read(self, reader: Callable[[Image], Page], is_over: Callable[[], bool] = bool) -> Iterator[Event]:
        for index, one in enumerate(self.case.pages):
            amended = {}
            if one.reading is None:
                recognised: Future[Page] = Future()
                work = reader, one.original, recognised
                threading.Thread(target=_recognise, args=work, name="comparison", daemon=True).start()
                while not wait([recognised], TICK_SECONDS).done:
                    if is_over():
                        return
                    yield Tick()
                if fault := recognised.exception():
                    self._fault = f"Text recognition failed ({type(fault).__name__})."
                    return
                one = one.read_as(recognised.result())
                self.case = self.case.replacing(one)
                amended = one.recorded() if one.turn else {}
            page = continued(one.page or Page(), self._pages.get(one.number - 1))
            self._pages[one.number] = aliased(page, self._aliases)
            yield PageRead(self._pages[one.number], amended, index)
        asked = {one.number: self._pages[one.number] for one in self.case.asked_about}
        self._whole = together(asked) if len(asked) > 1 else next(iter(asked.values()), Page())

    def text(self) -> Page:
        """Of the pages that the question is about. If they could not be read, whoever needs them fails."""
        if self._whole is None:
            raise HarnessFault(self._fault)
        return self._whole

    def to_check_against(self, scope: Scope) -> Page | None:
        if not (self.case.pages and self._whole):
            return None
        if not scope.focus:
            return self._whole
        return self._whole.inside(scope.focus).moved(lambda box: stacked(box, scope.focus_page))

    def scope(self, blank_crops: bool) -> Scope:
        numbers = [one.number for one in self.case.pages]
        focused = next((one for one in self.case.pages if one.focus), None)
        on_page = focused.number if focused and len(numbers) > 1 else 0
        return Scope(numbers, focused.focus if focused else None, on_page, blank_crops)

    def given(self, run: Run, info: ModelInfo, settings: Settings, own: Sequence[Tool]) -> Given:
        terse, library = choose_protocol(info, settings).terse, library_or_damaged(settings.library)
        case, views = self.case, [one.view for one in self.case.asked_about]
        shown = tuple(fit(view, info.family) for view in views)
        sheets = tuple(
            NumberedPage(one.number, view, self._pages.get(one.number, Page()), fitted.size)
            for one, view, fitted in zip(case.asked_about, views, shown, strict=True)
        )
        context = Context(
            question=run.question,
            today=date.fromisoformat(run.today),
            image=views[0] if views else None,
            read_page=self.text,
            box_convention=settings.boxes or info.family.boxes,
            shown_size=shown[0].size if shown else None,
            terse=terse,
            wiki_url=settings.wiki_url,
            library=library,
            measures=read_measures(settings.measures),
            sheets=sheets if len(sheets) > 1 else (),
            whole_case=together(self._pages) if any(one.focus for one in case.pages) else None,
            hidden=case.hidden,
            may_send=lambda: settings.wikipedia or all(is_sample(one.sheet) for one in case.pages),
        )
        offered = toolbox(
            image=bool(views), network=not settings.offline, extra=own, refusing=terse, library=bool(library)
        )
        if context.sheets:
            offered = {name: reaching_every_page(tool) for name, tool in offered.items()}
        return Given(info, shown, offered, context, settings.max_steps, turns=[])


def _recognise(reader: Callable[[Image], Page], image: Image, recognised: Future[Page]) -> None:
    try:
        recognised.set_result(reader(image))
    except Exception as fault:
        recognised.set_exception(fault)

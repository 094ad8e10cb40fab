"""What the server holds for one browser tab, and the changes that its visitor can make."""

import secrets
import threading
from dataclasses import dataclass, field, replace

from PIL.Image import Image

from agent.case import MOST_MASKS, CasePage
from agent.run import Run
from tools.errors import InputError
from tools.page.box import Box
from tools.page.content import Correction, Page
from tools.page.lookup.identifiers import Identifier
from tools.page.pixels import data_url
from tools.page.read import read_page
from ui.web.binder import Binder
from ui.web.work import Leaf, Work

__all__ = ["MOST_MASKS", "Visitor"]

MOST_SET_ASIDE = 3


@dataclass
class Visitor:
    """`case` owns the image and all that was done to it. `_hold` copies out what it comes to, for reading."""

    token: str = field(default_factory=secrets.token_urlsafe)
    lock: threading.RLock = field(default_factory=threading.RLock)
    version: int = 0  # counts views, so that the browser can drop a late one

    image: Image | None = None  # as it was opened
    picture: str | None = None  # turned and masked, as a data URL
    picture_id: str = ""
    document: bytes = b""  # the uploaded file, kept only if it has more pages
    page_number: int = 1
    page_count: int = 1
    sample: str | None = None
    masks: list[Box] = field(default_factory=list)
    masks_by_page: dict[int, list[Box]] = field(default_factory=dict)  # for pages not yet turned to
    corrections: list[Correction] = field(default_factory=list)
    focus: Box | None = None
    page: Page | None = None  # masked and corrected; None until it has been read

    run: Run | None = None
    origin: str = ""  # of a run that was not made just now
    cancel: threading.Event | None = None  # present while a comparison waits or runs
    stopped: str = ""  # the ticket of the last Stop, which may overtake its Run

    case: CasePage | None = None
    question: str = ""  # as it stands in the browser, to put back after a reload
    leaves: dict[int, Leaf] = field(default_factory=dict)  # the pages turned away from, if worked on
    set_aside: list[Work] = field(default_factory=list)  # what an example or a file displaced, newest first
    binder: Binder = field(default_factory=Binder)  # the lesson being made

    def __post_init__(self) -> None:
        if self.image and not self.case:
            masks, corrections = tuple(self.masks), tuple(self.corrections)
            self.case = CasePage(self.image, self.page_number, 0, masks, corrections, self.focus, self.page)

    @property
    def weight(self) -> int:
        """About how many bytes are held."""
        return (
            sum(work.weight for work in (self._work, *self.set_aside))
            + len(self.picture or "")
            + self.binder.weight
        )

    @property
    def identifiers(self) -> list[Identifier]:
        return self.case.suggestions if self.case else []

    @property
    def run_to_keep(self) -> Run | None:
        """The run, with any corrections that were made after it."""
        if self.run is None or self.run.page is None or self.page is None:
            return self.run
        run = self.run.model_copy(update={"corrected_since": self.page.corrections})
        return run if run.page_now != run.page else run.model_copy(update={"corrected_since": None})

    def show_image(self, image: Image | None) -> None:
        """Removing the image deletes it. Anything else that takes its place sets it aside."""
        if image is not None:
            self._set_aside()
        self._take_up(Work(Leaf(image and CasePage(image))))

    def show_run(self, run: Run, image: Image | None, origin: str) -> None:
        self._set_aside()
        self._take_up(Work(Leaf(image and CasePage.of(run, image), run, origin)))

    def start_afresh(self) -> None:
        self._set_aside()
        self.show_image(None)

    def bring_back(self, index: int) -> None:
        if not 0 <= index < len(self.set_aside):
            raise InputError("That work is no longer kept.")
        work = self.set_aside.pop(index)
        self._set_aside()
        self._take_up(work)

    def turn_to(self, number: int, image: Image) -> None:
        """Each page keeps its own masks, corrections and run."""
        if (leaf := self._work.leaf).is_worked_on:
            self.leaves[self.page_number] = leaf
        fresh = CasePage(image, number, masks=tuple(self.masks_by_page.get(number, ())))
        self._show(self.leaves.pop(number, Leaf(fresh)))

    def rotate(self, degrees: int) -> None:
        turned = self.open_case().turned(degrees)
        if self.run:
            self._set_aside()
        self._show(Leaf(turned))

    def set_masks(self, masks: list[Box]) -> None:
        bare = replace(self.open_case(), masks=(), undo_to=())
        self.remask(bare.masking(masks) if masks else bare)

    def remask(self, case: CasePage) -> None:
        """The run goes, and any copy set aside: they may hold what is now masked."""
        self.set_aside = [work for work in self.set_aside if not work.shows(case.original) or work.sample]
        self._show(Leaf(case))

    def ask_about(self, box: Box | None) -> None:
        if self.case:
            self._hold(replace(self.case, focus=box))

    def correct(self, index: int, text: str) -> None:
        if self.case is None:
            raise InputError("That value is no longer on the page.")
        self._hold(self.case.correcting(index, text))

    def open_case(self) -> CasePage:
        if self.case is None:
            raise InputError("There is no image. Add one first.")
        return self.case

    def read(self) -> None:
        """Takes seconds, so it holds the lock only to look and to store."""
        with self.lock:
            image = self.image
            if image is None or self.page is not None:
                return
        reading = None
        try:
            reading = read_page(image)
        finally:
            with self.lock:
                if self.case and self.image is image and self.page is None:
                    self._take_in(self.case, reading)

    def _take_in(self, case: CasePage, reading: Page | None) -> None:
        if reading is None:
            self.page = Page()  # the browser stops asking; a run tries again, and says why it failed
            return
        read = case.read_as(reading)
        self._hold(read)
        if read.turn != (case.turn or 0):
            self._repaint()

    @property
    def _work(self) -> Work:
        leaf = Leaf(self.case, self.run, self.origin)
        return Work(leaf, dict(self.leaves), self.document, self.page_count, self.sample)

    def _set_aside(self) -> None:
        if (work := self._work).is_their_own:
            self.set_aside.insert(0, work)
        if len(self.set_aside) > MOST_SET_ASIDE:  # work on an example goes before an upload does
            self.set_aside.remove(max(reversed(self.set_aside[1:]), key=lambda work: bool(work.sample)))

    def _take_up(self, work: Work) -> None:
        self.leaves, self.document, self.page_count = dict(work.leaves), work.document, work.page_count
        self.sample, self.masks_by_page = work.sample, {}
        self._show(work.leaf)

    def _show(self, leaf: Leaf) -> None:
        self.run, self.origin = leaf.run, leaf.origin
        self._hold(leaf.case)
        self._repaint(leaf.run and leaf.run.image)

    def _hold(self, case: CasePage | None) -> None:
        self.case = case
        self.image, self.page_number = (case.original, case.number) if case else (None, 1)
        self.masks, self.corrections = (list(case.masks), list(case.corrections)) if case else ([], [])
        self.focus, self.page = (case.focus, case.page) if case else (None, None)

    def _repaint(self, encoded: str | None = None) -> None:
        self.picture = self.case and (encoded or data_url(self.case.picture))
        self.picture_id = secrets.token_hex(8)

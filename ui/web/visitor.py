"""What the server holds for one browser tab: the work in hand, what of it is shown, and what is set aside."""

import secrets
import threading
from dataclasses import dataclass, field, replace

from PIL.Image import Image

from agent.case import Case, CasePage
from agent.run import Run
from agent.thread import turns_of
from tools.errors import InputError
from tools.page.box import Box
from tools.page.content import Correction, Page
from tools.page.lookup.identifiers import Identifier
from tools.page.read import read_page
from ui.web.binder import Binder
from ui.web.pictures import Picture, pictures_of
from ui.web.work import Work

MOST_SET_ASIDE = 3


@dataclass
class Visitor:
    """`work` owns the case and its thread. `hold` copies out what it comes to, for reading."""

    token: str = field(default_factory=secrets.token_urlsafe)
    lock: threading.RLock = field(default_factory=threading.RLock)
    version: int = 0  # counts views, so that the browser can drop a late one

    image: Image | None = None  # the open page, as it came
    picture: str | None = None  # turned and masked, as a data URL
    picture_id: str = ""
    document: bytes = b""  # stays empty: a file's pages are drawn when it comes
    page_number: int = 1
    page_count: int = 1
    sample: str | None = None
    masks: list[Box] = field(default_factory=list)
    masks_by_page: dict[int, list[Box]] = field(default_factory=dict)
    corrections: list[Correction] = field(default_factory=list)
    focus: Box | None = None
    page: Page | None = None  # masked and corrected; None until it has been read

    run: Run | None = None
    origin: str = ""  # of the turn that is shown, if it was not made just now
    cancel: threading.Event | None = None  # present while a comparison waits or runs
    stopped: str = ""  # the ticket of the last Stop, which may overtake its Run

    case: CasePage | None = None  # the open page
    question: str = ""  # as it stands in the browser, to put back after a reload
    set_aside: list[Work] = field(default_factory=list)  # what something else displaced, newest first
    binder: Binder = field(default_factory=Binder)  # the lesson being made
    work: Work = field(default_factory=Work)
    turn: int = 0  # the one shown, from 0
    fork: int = 0  # its branch that is shown, from 1; 0 for none
    pictures: dict[int, Picture] = field(default_factory=dict)
    unreadable: set[int] = field(default_factory=set)  # the ids of images whose recognition failed

    def __post_init__(self) -> None:
        if self.image and not self.case:
            masks, corrections = tuple(self.masks), tuple(self.corrections)
            self.case = CasePage(self.image, self.page_number, 0, masks, corrections, self.focus, self.page)
        if self.case or self.run:
            case = Case((self.case,) if self.case else ())
            self.show(Work(case, self.run, self.origin, int(bool(self.origin)), self.sample))

    @property
    def weight(self) -> int:
        """About how many bytes are held."""
        images = {id(image): image for work in (self.work, *self.set_aside) for image in work.images}
        pixels = sum(image.width * image.height for image in images.values())
        return 4 * pixels + sum(len(one.url) for one in self.pictures.values()) + self.binder.weight

    @property
    def identifiers(self) -> list[Identifier]:
        return self.case.suggestions if self.case else []

    @property
    def run_to_keep(self) -> Run | None:
        return self.work.to_keep({number: picture.url for number, picture in self.pictures.items()})

    @property
    def shown_turn(self) -> Run | None:
        """With its pictures."""
        if self.run is None or self.turn == len(self.run.earlier):
            return self.run
        return turns_of(self.run)[self.turn]

    @property
    def unread(self) -> list[CasePage]:
        """The open page comes first."""
        pages = [page for page in self.work.case.pages if page.reading is None]
        pages = [page for page in pages if id(page.original) not in self.unreadable]
        return sorted(pages, key=lambda page: page.number != self.page_number)

    def hold(self, work: Work) -> None:
        """A change to the work in hand. As far as it can, the same page and turn stay in view."""
        self.pictures = pictures_of(work, self.pictures)
        self.work, self.run, self.sample = work, work.run, work.sample
        turns, pages = work.turns, work.case.pages
        self.turn = min(self.turn, max(len(turns) - 1, 0))
        self.fork = min(self.fork, len(turns[self.turn].branches)) if turns else 0
        self.origin = work.origin if self.turn < work.brought else ""
        self.page_count = len(pages) or 1
        self.masks_by_page = {page.number: list(page.masks) for page in pages if page.masks}

        self.case = case = min(pages, key=lambda page: abs(page.number - self.page_number), default=None)
        self.image, self.page_number = (case.original, case.number) if case else (None, 1)
        self.masks, self.corrections = (list(case.masks), list(case.corrections)) if case else ([], [])
        self.focus, self.page = (case.focus, case.page) if case else (None, None)
        self.picture = self.pictures[case.number].url if case else None
        self.picture_id = " ".join(picture.id for picture in self.pictures.values())

    def show(self, work: Work, turn: int | None = None, fork: int = 0) -> None:
        """Hold that work, and show one of its turns: the latest, if none is named."""
        self.turn, self.fork = len(work.turns) if turn is None else max(turn, 0), max(fork, 0)
        self.hold(work)

    def take_up(self, work: Work) -> None:
        """Other work, which sets aside what is here."""
        self.put_aside(self.work)
        self.page_number, self.unreadable = 1, set()
        self.show(work)

    def put_aside(self, work: Work) -> None:
        if work.is_their_own:
            self.set_aside.insert(0, work)
        if len(self.set_aside) > MOST_SET_ASIDE:
            # The only copy of an upload is the last to go.
            in_hand = {id(image) for image in self.work.images}

            def is_spare(work: Work) -> bool:
                return bool(work.sample) or any(id(image) in in_hand for image in work.images)

            self.set_aside.remove(max(reversed(self.set_aside[1:]), key=is_spare))

    def forget(self, images: list[Image]) -> None:
        """Nothing that was set aside may still show these, unless it is an example."""
        gone = {id(image) for image in images}
        self.set_aside = [
            work for work in self.set_aside if work.sample or gone.isdisjoint(map(id, work.images))
        ]

    def bring_back(self, index: int) -> None:
        if not 0 <= index < len(self.set_aside):
            raise InputError("That work is no longer kept.")
        self.take_up(self.set_aside.pop(index))

    def show_image(self, image: Image | None) -> None:
        """Removing the image deletes it. Anything else that takes its place sets it aside."""
        if image is None:
            self.forget(self.work.images)
            self.show(Work())
        else:
            self.take_up(Work(Case().adding([image])))

    def show_run(self, run: Run, image: Image | None, origin: str) -> None:
        """`image` stands for the picture of a run that has one page."""
        alone = image and not run.more_pages and not run.added_since
        self.take_up(Work.of(run, origin, Case((CasePage.of(run, image),)) if image and alone else None))

    def start_afresh(self) -> None:
        self.take_up(Work())

    def turn_to(self, number: int, image: Image | None = None) -> None:
        """Open that page. If the case lacks it, `image` becomes it."""
        pages = {page.number: page for page in self.work.case.pages}
        if image and number not in pages:
            pages[number] = CasePage(image, number)
            self.hold(replace(self.work, case=Case().adding(pages[at] for at in sorted(pages))))
        self.page_number = self.work.page(number).number
        self.hold(self.work)

    def correct(self, index: int, text: str) -> None:
        if self.case is None:
            raise InputError("That value is no longer on the page.")
        self.hold(self.work.with_page(self.case.correcting(index, text)))

    def open_case(self) -> CasePage:
        return self.work.page(self.page_number)

    def read(self) -> None:
        """Reads one page. That takes seconds, so it holds the lock only to look and to store."""
        with self.lock:
            if not self.unread:
                return
            image = self.unread[0].original
        try:
            reading = read_page(image)
        except Exception:
            self.unreadable.add(
                id(image)
            )  # the browser stops asking; a run tries again, and says why it failed
            raise
        with self.lock:
            for page in self.unread:
                if page.original is image:
                    self.hold(self.work.with_page(page.read_as(reading)))

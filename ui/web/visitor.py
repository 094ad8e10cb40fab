"""What the server holds for one browser tab: its work and its lesson, and what of them is shown."""

import secrets
import threading
from dataclasses import dataclass, field, replace

from agent.case import Case, CasePage
from agent.run import Run
from agent.thread import turns_of
from tools.page.pixels import is_sample
from tools.page.read import read_page
from ui.classroom.lesson import Lesson
from ui.web.casework import Casework
from ui.web.history import History, State
from ui.web.pictures import Picture, pictures_of


@dataclass
class Visitor:
    token: str = field(default_factory=secrets.token_urlsafe)
    lock: threading.RLock = field(default_factory=threading.RLock)
    version: int = 0  # counts views, so that the browser can drop a late one
    history: History = field(default_factory=History)

    page_number: int = 1  # the open one
    turn: int = 0  # the one shown, from 0
    fork: int = 0  # its branch that is shown, from 1; 0 for none
    question: str = ""  # as it stands in the browser, to put back after a reload
    pictures: dict[int, Picture] = field(default_factory=dict)
    unreadable: set[str] = field(default_factory=set)  # the sheets whose recognition failed

    live: Run | None = None  # the thread that a comparison is writing; it joins the work when that ends
    cancel: threading.Event | None = None  # present while a comparison waits or runs
    stopped: str = ""  # the ticket of the last Stop, which may overtake its Run
    searches: bool = True  # until the Wikipedia switch is turned off
    searchable: set[str] = field(default_factory=set)  # the sheets for which it was turned on

    saved_lessons: list[Lesson] = field(default_factory=list)  # those states that were opened or saved
    thumbnails: dict[str, str] = field(default_factory=dict)  # of the lesson's pictures

    @property
    def work(self) -> Casework:
        return self.history.now.work

    @property
    def lesson(self) -> Lesson:
        return self.history.now.lesson

    @property
    def shown(self) -> Casework:
        return replace(self.work, run=self.live) if self.live else self.work

    @property
    def shown_turn(self) -> Run | None:
        """With its pictures."""
        run = self.shown.run
        return run if run is None or self.turn == len(run.earlier) else turns_of(run)[self.turn]

    @property
    def run_to_keep(self) -> Run | None:
        return self.work.to_keep({number: picture.url for number, picture in self.pictures.items()})

    @property
    def weight(self) -> int:
        """About how many bytes are held."""
        return self.history.weight + sum(len(one.url) for one in self.pictures.values())

    @property
    def unread(self) -> list[CasePage]:
        """The open page comes first."""
        pages = [page for page in self.work.case.pages if page.reading is None]
        pages = [page for page in pages if page.sheet not in self.unreadable]
        return sorted(pages, key=lambda page: page.number != self.page_number)

    @property
    def wikipedia(self) -> bool | None:
        """The switch. None if it has not been set for a page of their own that is here."""
        own = [page for page in self.work.case.pages if page.sheet not in self.searchable]
        if self.searches and not all(is_sample(page.sheet) for page in own):
            return None
        return self.searches

    @property
    def has_unsaved_lesson(self) -> bool:
        return bool(self.lesson.entries) and not any(self.lesson is saved for saved in self.saved_lessons)

    def change(
        self, name: str, work: Casework | None = None, lesson: Lesson | None = None, typing: object = None
    ) -> None:
        """All that they do comes through here, so that it can be undone, and masks reach the lesson."""
        work, lesson = work or self.work, lesson or self.lesson
        if _masks_of(work.case) != _masks_of(self.work.case):
            lesson = lesson.held_to(work.case)
        self.history.change(name, State(work, lesson), typing)
        self.show(self.turn, self.fork)

    def take_up(self, name: str, work: Casework) -> None:
        """Other work, in place of what is here."""
        self.page_number, self.unreadable = 1, set()
        self.change(name, work)
        self.show()

    def travel(self, back: bool) -> str:
        """Undo or redo. Returns what to tell them."""
        run = self.work.run
        name = self.history.undo() if back else self.history.redo()
        self.show(self.turn, self.fork) if self.work.run is run else self.show()
        return f"{'Undid' if back else 'Redid'} {name}."

    def show(self, turn: int | None = None, fork: int = 0) -> None:
        """That turn, or the latest; and as far as it can be, the same page."""
        turns, numbers = self.shown.turns, [page.number for page in self.work.case.pages]
        self.turn = max(min(len(turns) if turn is None else turn, len(turns) - 1), 0)
        self.fork = max(min(fork, len(turns[self.turn].branches)), 0) if turns else 0
        self.page_number = min(numbers, key=lambda number: abs(number - self.page_number), default=1)
        self.pictures = pictures_of(self.work, self.pictures)

    def note_saving(self) -> None:
        held = {id(step.state.lesson) for step in self.history.done}
        self.saved_lessons = [*(saved for saved in self.saved_lessons if id(saved) in held), self.lesson]
        self.history.end_typing()

    def concealed(self, case: Case) -> Case:
        return case.concealed(read_page)

    def read(self) -> None:
        """Reads one page. That takes seconds, so it holds the lock only to look and to store."""
        with self.lock:
            if not self.unread:
                return
            first = self.unread[0]
        try:
            reading = read_page(first.original)
        except Exception:
            self.unreadable.add(first.sheet)  # the browser stops asking; a run tries again
            raise
        with self.lock:
            for page in self.unread:
                if page.original is first.original:  # nobody did this, so it is no step to undo
                    work = self.work.with_page(page.read_as(reading))
                    self.history.now = replace(self.history.now, work=work)
            self.show(self.turn, self.fork)


def _masks_of(case: Case) -> object:
    """Rotating a page moves its masks, and hides nothing new."""
    return case.hidden, [(page.sheet, len(page.masks)) for page in case.pages if page.masks]

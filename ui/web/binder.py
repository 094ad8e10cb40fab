"""The lesson that one visitor is making, with its earlier states for Undo."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from agent.run import RunPage
from evals.classroom.file import lesson_json
from evals.classroom.lesson import Entry, Lesson
from tools.errors import InputError
from ui.render.thumbnails import thumbnail

MOST_UNDONE = 20
THUMBNAIL = (300, 300)


@dataclass
class Binder:
    lesson: Lesson = field(default_factory=Lesson)
    history: list[Lesson] = field(default_factory=list)
    weight: int = 0  # about how many bytes are held
    _saved: list[Lesson] = field(default_factory=list)  # those states that were opened or saved
    _typing: object = None  # the field of the last change, whose keystrokes undo together
    _masked_since: set[int] = field(default_factory=set)  # hashes of pictures
    _thumbnails: dict[str, str] = field(default_factory=dict)

    def change(self, lesson: Lesson, typing: object = None) -> None:
        if lesson == self.lesson:
            return
        if typing is None or typing != self._typing:
            self.history = [*self.history, self.lesson][-MOST_UNDONE:]
        self._typing = typing
        self._hold(lesson)

    def undo(self) -> None:
        if not self.history:
            raise InputError("There is nothing to undo.")
        self._typing = None
        self._hold(self.history.pop())

    def open(self, lesson: Lesson) -> str:
        """Returns what to tell the visitor, if that displaced their work."""
        displaced = self.is_unsaved
        self.change(lesson)
        self.note_saving()
        return "The lesson that was here is not saved. Undo brings it back." if displaced else ""

    def entry(self, index: int) -> Entry:
        if not 0 <= index < len(self.lesson.entries):
            raise InputError("That run is no longer in the lesson.")
        return self.lesson.entries[index]

    def splice(self, start: int, end: int, *entries: Entry) -> Lesson:
        """The lesson with those entries in place of the ones from `start` up to `end`."""
        held = self.lesson.entries
        return replace(self.lesson, entries=(*held[:start], *entries, *held[end:]))

    def take_in(self, lesson: Lesson, max_bytes: int) -> None:
        """A change that brings a run must leave a lesson that can be opened again."""
        if len(lesson_json(lesson).encode()) > max_bytes:
            raise InputError(f"With that run the lesson would pass {max_bytes >> 20} MB. Split it in two.")
        self.change(lesson)

    def add(self, entry: Entry, max_bytes: int) -> str:
        count = len(self.lesson.entries)
        self.take_in(self.splice(count, count, entry), max_bytes)
        return f"Added to the lesson as run {count + 1}. Give it a title and the right answer under Lesson."

    def note_saving(self) -> None:
        self._saved = [*filter(self._was_saved, self.history), self.lesson]
        self._typing = None

    def note_masking(self, pictures: Iterable[str | None]) -> bool:
        """Those pictures have just been masked. Returns whether the lesson shows one as it was."""
        hashes = {hash(picture) for picture in pictures if picture}
        self._masked_since |= hashes
        return any(hash(picture) in hashes for picture in _pictures(self.lesson))

    def note_unmasking(self, pictures: Iterable[str | None]) -> None:
        """An undone mask has brought those pictures back."""
        self._masked_since -= set(map(hash, pictures))

    def is_unmasked(self, entry: Entry) -> bool:
        return any(hash(page.image) in self._masked_since for page in _pages(entry))

    @property
    def is_unsaved(self) -> bool:
        return bool(self.lesson.entries) and not self._was_saved(self.lesson)

    def thumbnail(self, entry: Entry) -> str | None:
        picture = entry.run.image
        if picture and picture not in self._thumbnails:
            self._thumbnails[picture] = thumbnail(picture, THUMBNAIL)
        return picture and self._thumbnails[picture]

    def _was_saved(self, lesson: Lesson) -> bool:
        return any(lesson is saved for saved in self._saved)

    def _hold(self, lesson: Lesson) -> None:
        self.lesson = lesson
        pictures = {id(picture): picture for held in (lesson, *self.history) for picture in _pictures(held)}
        self.weight = 4 * sum(map(len, pictures.values()))  # readings and prompts outweigh the picture
        shown = set(_pictures(lesson))
        self._thumbnails = {whole: small for whole, small in self._thumbnails.items() if whole in shown}


def _pictures(lesson: Lesson) -> list[str]:
    return [page.image for entry in lesson.entries for page in _pages(entry) if page.image]


def _pages(entry: Entry) -> list[RunPage]:
    return [*entry.run.pages, *entry.run.added_since]

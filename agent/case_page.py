"""One page of a case, with all that a person has done to it: turns, masks, corrections and a region."""

from collections.abc import Container, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from PIL.Image import Image

from agent.run import RunPage
from tools.errors import InputError
from tools.page.box import Box
from tools.page.content import Correction, Page
from tools.page.lookup.identifiers import Identifier, find_identifiers
from tools.page.lookup.mentions import GAP, HiddenWords, box_of, mentions, spellings_in
from tools.page.masking import is_under, terms_under, without, words_of
from tools.page.pixels import data_url, fingerprint, from_data_url, masked

_FEWEST_WORDS = 4  # to trust the way that text runs: one shop sign must not turn a photograph


@dataclass(frozen=True, eq=False)
class CasePage:
    """A change gives a new one. Every box is on the picture as it is now turned."""

    original: Image  # as it was opened
    number: int = 1  # in its file, unless a case has had to give it another
    turn: int | None = None  # degrees anticlockwise; None until the reading or a person decides
    masks: tuple[Box, ...] = ()
    corrections: tuple[Correction, ...] = ()
    focus: Box | None = None  # the region that the next question is about
    reading: Page | None = None  # what was recognised, before masks and corrections; never shown or saved
    sheet: str = ""  # as in a RunPage

    def __post_init__(self) -> None:
        object.__setattr__(self, "sheet", self.sheet or _sheet_of(self.original))

    @classmethod
    def of(cls, run: RunPage, image: Image) -> "CasePage":
        """A saved run's picture has its turn and its masks in its pixels, for good."""
        return cls(
            image,
            run.page_number,
            turn=0,
            masks=tuple(run.masks),
            corrections=tuple(run.corrections_now),
            focus=run.focus,
            reading=run.page and run.page.as_read(),
            sheet=run.sheet,
        )

    @property
    def picture(self) -> Image:
        """Turned and masked: the only pixels that may go further."""
        image = self.original.rotate(self.turn, expand=True) if self.turn else self.original
        return masked(image, self.masks) if self.masks else image

    @property
    def size(self) -> tuple[int, int]:
        width, height = self.original.size
        return (height, width) if self.turn in (90, 270) else (width, height)

    @property
    def view(self) -> Image:
        """What every paradigm and tool is shown: with a region, that alone."""
        picture = self.picture
        return picture.crop(self.focus.pixels(picture.size)) if self.focus else picture

    @cached_property
    def page(self) -> Page | None:
        """Corrected and masked: the only text that may go further."""
        return self.reading and without(self.reading.corrected(list(self.corrections)), self.masks)

    def recorded(self) -> dict[str, Any]:
        """The fields of a RunPage, but for its reading."""
        return self.described(self._encoded)

    @cached_property
    def _encoded(self) -> str:
        """Kept, since every turn of a thread records every page."""
        return data_url(self.picture)

    def described(self, picture: str) -> dict[str, Any]:
        """The same, for a caller who has the data URL of its picture."""
        clear = [fix for fix in self.corrections if not any(mask.share_of(fix.box) for mask in self.masks)]
        return {
            "image": picture,
            "image_size": self.size,
            "sheet": self.sheet,
            "page_number": self.number,
            "turn": self.turn or 0,
            "masks": list(self.masks),
            "corrections": self.page.corrections if self.page else clear,
            "focus": self.focus,
        }

    def read_as(self, reading: Page) -> "CasePage":
        """Take in what was recognised on the original. A sideways page is turned upright."""
        read = replace(self, reading=reading.numbered(self.number).turned(self.turn or 0))
        if self.turn is not None:
            return read
        words = sum(len(word.text) > 1 for line in reading.lines for word in line.words)
        return read.turned(reading.turn if words >= _FEWEST_WORDS else 0)

    def turned(self, degrees: int) -> "CasePage":
        return replace(
            self,
            turn=((self.turn or 0) + degrees) % 360,
            masks=tuple(mask.turned(degrees) for mask in self.masks),
            corrections=tuple(Correction(box=c.box.turned(degrees), text=c.text) for c in self.corrections),
            focus=self.focus and self.focus.turned(degrees),
            reading=self.reading and self.reading.turned(degrees),
        )

    def masking(self, boxes: Sequence[Box]) -> "CasePage":
        masks = tuple(dict.fromkeys([*self.masks, *boxes]))
        return self if masks == self.masks else replace(self, masks=masks)

    def hiding(self, words: HiddenWords) -> "CasePage":
        """With a mask wherever they are printed, and without them in its corrections."""
        fixes = tuple(Correction(box=fix.box, text=words.taken_from(fix.text)) for fix in self.corrections)
        page = self if fixes == self.corrections else replace(self, corrections=fixes)
        return page.masking(*self.places_of(words)) if words else page

    def correcting(self, index: int, text: str) -> "CasePage":
        if self.reading is None or not 0 <= index < len(self.reading.cells):
            raise InputError("That value is no longer on the page.")
        correction = Correction(box=self.reading.cells[index].box, text=text)
        corrections = self.reading.corrected([*self.corrections, correction]).corrections
        return replace(self, corrections=tuple(corrections))

    def places_of(self, *sought: Container[str]) -> list[list[Box]]:
        """For each set of terms, wherever it can still be seen."""
        places: list[list[Box]] = [[] for _ in sought]
        for line in self.reading.lines if self.reading and sought else ():
            spellings = list(spellings_in(line.text))
            for terms, boxes in zip(sought, places, strict=True):
                boxes += (box_of(line, *span) for span in mentions(line.text, terms, spellings))
        return [self._unmasked(boxes) for boxes in places]

    @cached_property
    def identifiers(self) -> list[Identifier]:
        return find_identifiers(self.reading) if self.reading else []

    @cached_property
    def masked_terms(self) -> set[str]:
        return (
            terms_under(self.reading, self.masks, self.identifiers) if self.reading and self.masks else set()
        )

    def is_bared_by(self, saved: RunPage) -> bool:
        """Whether that is a copy of this picture, any way up, which lacks one of its masks."""
        theirs = [mask.turned(degrees) for mask in saved.masks for degrees in (0, 90, 180, 270)]
        lacks = any(all(other.share_of(mask) < 0.999 for other in theirs) for mask in self.masks if mask.area)
        return lacks and self.sheet == (saved.sheet or _sheet_of(from_data_url(saved.image or "")))

    def _unmasked(self, boxes: Sequence[Box]) -> list[Box]:
        """Those that have a word in them which no mask covers whole."""
        words = [word for line in (self.reading or Page()).lines for word in words_of(line)]

        def shows(box: Box) -> bool:
            inside = (word for word in words if box.holds(word.box) and word.text != GAP)
            return any(not is_under(word, self.masks, wholly=True) for word in inside)

        return [box for box in boxes if not self.masks or shows(box)]


def _sheet_of(image: Image) -> str:
    return fingerprint(image)[:8]

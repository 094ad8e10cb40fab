"""The pages of a case, each with all that a person has done to it: turns, masks, corrections and a region.

The view, the model, the tools, the flags and the saved run all take their picture and their text from here.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from PIL.Image import Image

from agent.run import Run, RunPage
from tools.errors import InputError
from tools.page.box import Box
from tools.page.content import Correction, Page
from tools.page.lookup.identifiers import Identifier, find_identifiers
from tools.page.lookup.mentions import Kind, box_of, boxes_of, mentions
from tools.page.masking import GAP, is_under, without, words_of
from tools.page.pixels import data_url, from_data_url, masked
from tools.page.selection import chosen_from
from tools.page.upload import count_pixels, open_picture

MOST_MASKS = 100
MOST_PAGES = 20
MOST_PIXELS = 320_000_000  # of all its pages: as many as they can have if they come from a PDF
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
    undo_to: tuple[int, ...] = ()  # how many masks there were before each masking that can be undone

    @classmethod
    def of(cls, run: RunPage, image: Image) -> "CasePage":
        """A saved run's picture has its turn and its masks in its pixels, for good."""
        return cls(
            image,
            run.page_number,
            turn=0,
            masks=tuple(run.masks),
            corrections=tuple(run.corrections if run.corrected_since is None else run.corrected_since),
            focus=run.focus,
            reading=run.page and run.page.as_read(),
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

    def recorded(self, question: str) -> dict[str, Any]:
        """The fields of a Run that say what it was made from."""
        return {"question": self.discreet(question), **self.described(self._encoded)}

    @cached_property
    def _encoded(self) -> str:
        """Kept, since every turn of a thread records every page."""
        return data_url(self.picture)

    def described(self, picture: str) -> dict[str, Any]:
        """The fields of a RunPage, but for its reading. `picture` is the data URL of this one's."""
        clear = [fix for fix in self.corrections if not any(mask.share_of(fix.box) for mask in self.masks)]
        return {
            "image": picture,
            "image_size": self.size,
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
        if len(masks) > MOST_MASKS:
            raise InputError(
                f"An image can have {MOST_MASKS} masks at most. Undo some, and draw larger ones."
            )
        if masks == self.masks:
            raise InputError("That is masked already.")
        return replace(self, masks=masks, undo_to=(*self.undo_to, len(self.masks)))

    def unmasking(self) -> "CasePage":
        if not self.undo_to:
            saved = "These masks are part of the saved picture. Upload the original to mask it afresh."
            raise InputError(saved if self.masks else "There is no mask to undo.")
        return replace(self, masks=self.masks[: self.undo_to[-1]], undo_to=self.undo_to[:-1])

    def correcting(self, index: int, text: str) -> "CasePage":
        if self.reading is None or not 0 <= index < len(self.reading.cells):
            raise InputError("That value is no longer on the page.")
        correction = Correction(box=self.reading.cells[index].box, text=text)
        corrections = self.reading.corrected([*self.corrections, correction]).corrections
        return replace(self, corrections=tuple(corrections))

    def places_of(self, text: str) -> list[Box]:
        """Wherever those words can still be seen."""
        return self._unmasked(boxes_of(self.reading or Page(), text))

    @cached_property
    def suggestions(self) -> list[Identifier]:
        """Each identifier that can still be seen somewhere, with all of those places."""
        found: dict[str, Identifier] = {}
        for one in self.identifiers:
            if places := self._unmasked(one.boxes):
                found.setdefault(one.text, replace(one, box=places[0], repeats=tuple(places[1:])))
        return list(found.values())

    def mentions_of(self, kind: Kind, text: str) -> list[Box]:
        """Wherever that identifier, which another page may have given away, can still be seen."""
        if (kind, text) not in self._mentions:
            lines = (self.reading or Page()).lines
            own = [
                box for one in self.identifiers if (one.kind, one.text) == (kind, text) for box in one.boxes
            ]
            others = (box_of(line, *span) for line in lines for span in mentions(line.text, kind, text))
            self._mentions[kind, text] = self._unmasked(list(dict.fromkeys(own or others)))
        return self._mentions[kind, text]

    @cached_property
    def _mentions(self) -> dict[tuple[Kind, str], list[Box]]:
        return {}

    def discreet(self, text: str) -> str:
        """Without the identifiers that are masked on the page, which a person may well type in a question."""
        for one in self.identifiers if self.masks else ():
            if not self._unmasked([one.box]):
                for start, end in reversed(mentions(text, one.kind, one.text)):
                    text = text[:start] + GAP + text[end:]
        return text

    @cached_property
    def identifiers(self) -> list[Identifier]:
        return find_identifiers(self.reading) if self.reading else []

    def _unmasked(self, boxes: Sequence[Box]) -> list[Box]:
        """Those that have a word in them which no mask covers whole."""
        words = [word for line in (self.reading or Page()).lines for word in words_of(line)]

        def shows(box: Box) -> bool:
            inside = (word for word in words if box.holds(word.box) and word.text != GAP)
            return any(not is_under(word, self.masks, wholly=True) for word in inside)

        return [box for box in boxes if not self.masks or shows(box)]


@dataclass(frozen=True, eq=False)
class Case:
    """The pages that a question is put to. A change gives a new one."""

    pages: tuple[CasePage, ...] = ()

    @classmethod
    def of(cls, run: Run) -> "Case":
        pages = (*run.pages, *run.added_since)
        return cls(tuple(CasePage.of(page, from_data_url(page.image)) for page in pages if page.image))

    def adding(self, pages: Iterable[Image | CasePage]) -> "Case":
        """A page keeps its number if that is higher than the one before it, and otherwise takes the next."""
        held = list(self.pages)
        for given in pages:
            check_page_count(len(held) + 1)
            page = given if isinstance(given, CasePage) else CasePage(given)
            if held and page.number <= held[-1].number:
                number = held[-1].number + 1
                page = replace(page, number=number, reading=page.reading and page.reading.numbered(number))
            held.append(page)
            check_pixel_count(_pixels(held))
        return Case(tuple(held))

    def opening(self, paths: Sequence[Path], choice: str = "1") -> "Case":
        """With those pages of these files added. Too much is refused before any is drawn."""
        chosen = chosen_from(paths[: MOST_PAGES + 1], choice)
        check_page_count(len(self.pages) + len(chosen))
        check_pixel_count(_pixels(self.pages) + sum(count_pixels(*one) for one in chosen))
        return self.adding(CasePage(open_picture(path, number), number) for path, number in chosen)

    def replacing(self, page: CasePage) -> "Case":
        """With this in place of the page of the same number."""
        return Case(tuple(page if old.number == page.number else old for old in self.pages))

    @property
    def asked_about(self) -> tuple[CasePage, ...]:
        """With a region drawn, a question is about that alone: the first, should there be several."""
        return tuple(page for page in self.pages if page.focus)[:1] or self.pages

    def continues(self, run: Run) -> bool:
        """Whether a question can follow that run, whose answers may hold what has since been taken away."""
        masks = {page.number: set(page.masks) for page in self.pages}
        return all(masks.get(page.page_number) == set(page.masks) for page in run.pages)

    def discreet(self, text: str) -> str:
        for page in self.pages:
            text = page.discreet(text)
        return text

    def recorded(self, question: str) -> dict[str, Any]:
        """The fields of a Run that say what it was made from."""
        first, *more = [page.recorded(question) for page in self.pages] or [{}]
        return {
            **first,
            "question": self.discreet(question),
            "more_pages": [RunPage(**page) for page in more],
        }


def check_page_count(count: int) -> None:
    if count > MOST_PAGES:
        raise InputError(f"A case holds {MOST_PAGES} pages at most. Choose fewer, or start a new case.")


def check_pixel_count(count: int) -> None:
    if count > MOST_PIXELS:
        raise InputError(
            f"A case holds {MOST_PIXELS // 10**6} megapixels at most. Use fewer or smaller pictures."
        )


def _pixels(pages: Sequence[CasePage]) -> int:
    return sum(page.original.width * page.original.height for page in pages)

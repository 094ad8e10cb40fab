"""The pages that questions are put to, and the words that are masked on any of them.

The view, the model, the tools, the flags and the saved run all take their picture and their text from here.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from PIL.Image import Image

from agent.case_page import CasePage
from agent.run import Run, RunPage
from tools.errors import InputError
from tools.page.box import Box
from tools.page.content import Page
from tools.page.lookup.mentions import HiddenWords, Kind, terms_in
from tools.page.pixels import from_data_url
from tools.page.together import patients_of
from tools.page.upload import chosen_from, count_pixels, open_picture

MOST_MASKS = 100
MOST_PAGES = 20
MOST_PIXELS = 320_000_000  # of all its pages: as many as they can have if they come from a PDF

Places = Mapping[int, Sequence[Box]]  # by page number


@dataclass(frozen=True)
class Suggestion:
    """Something that may identify a person."""

    kind: Kind
    places: Places  # where it can still be seen

    @property
    def count(self) -> int:
        return sum(map(len, self.places.values()))

    def covers(self, other: "Suggestion") -> bool:
        """As a whole name does its surname."""
        return all(
            any(own.share_of(box) > 0.9 for own in self.places.get(number, ()))
            for number, boxes in other.places.items()
            for box in boxes
        )


@dataclass(frozen=True, eq=False)
class Case:
    """A change gives a new one. Words that are masked once stay hidden, on every page and in questions."""

    pages: tuple[CasePage, ...] = ()
    hidden: HiddenWords = HiddenWords()  # noqa: RUF009 (frozen)

    @classmethod
    def of(cls, run: Run) -> "Case":
        pages = (*run.pages, *run.added_since)
        held = (CasePage.of(page, from_data_url(page.image)) for page in pages if page.image)
        return cls(tuple(held), run.hidden)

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
        return replace(self, pages=tuple(held))

    def opening(self, paths: Sequence[Path], choice: str = "1") -> "Case":
        """With those pages of these files added. Too much is refused before any is drawn."""
        chosen = chosen_from(paths[: MOST_PAGES + 1], choice)
        check_page_count(len(self.pages) + len(chosen))
        check_pixel_count(_pixels(self.pages) + sum(count_pixels(*one) for one in chosen))
        return self.adding(CasePage(open_picture(path, number), number) for path, number in chosen)

    def replacing(self, page: CasePage) -> "Case":
        """With this in place of the page of the same number."""
        return replace(self, pages=tuple(page if old.number == page.number else old for old in self.pages))

    @property
    def asked_about(self) -> tuple[CasePage, ...]:
        """With a region drawn, a question is about that alone: the first, should there be several."""
        return tuple(page for page in self.pages if page.focus)[:1] or self.pages

    @property
    def masks(self) -> list[Box]:
        return [mask for page in self.pages for mask in page.masks]

    @cached_property
    def suggestions(self) -> list[Suggestion]:
        """A name that one page gives away is looked for on all of them."""
        named = list(dict.fromkeys((one.text, one.kind) for page in self.pages for one in page.identifiers))
        sought = [terms_in(*one) for one in named]
        seen = {page.number: page.places_of(*sought) for page in self.pages}
        places = (
            {number: boxes[at] for number, boxes in seen.items() if boxes[at]} for at in range(len(named))
        )
        found = [Suggestion(kind, where) for (_, kind), where in zip(named, places, strict=True) if where]
        return [one for at, one in enumerate(found) if not any(other.covers(one) for other in found[:at])]

    @cached_property
    def patients(self) -> list[int]:
        """All 0, unless the pages name different ones."""
        return patients_of([page.reading or Page() for page in self.pages])

    def masking(self, places: Places, words: str = "") -> "Case":
        """With those boxes drawn and those words remembered. `concealed` does the rest."""
        pages = tuple(page.masking(places.get(page.number, ())) for page in self.pages)
        if any(len(page.masks) > MOST_MASKS for page in pages if page.number in places):
            raise InputError(
                f"An image can have {MOST_MASKS} masks at most. Undo some, and draw larger ones."
            )
        case = Case(pages, self.hidden.learning(terms_in(words, "typed")))
        if (case.masks, case.hidden) == (self.masks, self.hidden):
            raise InputError("That is masked already.")
        return case

    def concealed(self, read: Callable[[Image], Page]) -> "Case":
        """Remember what lies under each mask, and mask it everywhere else. That takes every page's text."""
        if not (self.masks or self.hidden):
            return self
        case = self
        for page in self.pages:
            if page.reading is None:
                with suppress(Exception):  # a run tries again, and says why it failed
                    case = case.replacing(page.read_as(read(page.original)))
        for page, patient in zip(case.pages, case.patients, strict=True):
            if page.reading and page.reading.patient != patient:
                case = case.replacing(
                    replace(page, reading=page.reading.model_copy(update={"patient": patient}))
                )
        while True:  # a new mask may cover another word
            hidden = case.hidden.learning(term for page in case.pages for term in page.masked_terms)
            before, case = case, Case(tuple(page.hiding(hidden) for page in case.pages), hidden)
            if case.masks == before.masks:
                return case

    def is_bared_by(self, run: Run) -> bool:
        """Whether that run, whenever it was made, shows something that is masked here."""
        if any(page.is_bared_by(saved) for page in self.pages for saved in (*run.pages, *run.added_since)):
            return True
        return not self.hidden.digests <= run.hidden.digests and any(
            map(self.hidden.are_in, set(_texts(run)))
        )

    def continues(self, run: Run) -> bool:
        """Whether a question can follow that run, whose answers may hold what has since been taken away."""
        masks = {page.number: set(page.masks) for page in self.pages}
        return all(
            masks.get(page.page_number) == set(page.masks) for page in run.pages
        ) and not self.is_bared_by(run)

    def recorded(self, question: str) -> dict[str, Any]:
        """The fields of a Run that say what it was made from."""
        first, *more = [page.recorded() for page in self.pages] or [{}]
        more_pages = [RunPage(**page) for page in more]
        return {
            **first,
            "question": self.hidden.taken_from(question),
            "hidden": self.hidden,
            "more_pages": more_pages,
        }


def _texts(run: Run) -> Iterator[str]:
    """Whatever a person, a model or a page put into it. Its prompts only repeat these."""
    yield from (run.question, run.expected or "")
    for saved in (*run.pages, *run.added_since):
        yield from (line.text for line in (saved.page or Page()).lines)
        yield from (fix.text for fix in (*saved.corrections, *(saved.corrected_since or ())))
    for step in (step for trace in run.traces.values() for step in trace.steps):
        yield from (step.thought, step.argument, step.observation, *step.was.values())
    for other in (*run.earlier, *run.branches):
        yield from _texts(other)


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

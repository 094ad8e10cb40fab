"""A visitor's case, with the thread of questions that was put to it."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from PIL.Image import Image

from agent.case import Case, CasePage
from agent.run import Run, RunPage
from agent.thread import turns_of
from tools.errors import InputError
from tools.page.box import Box


@dataclass(frozen=True, eq=False)
class Work:
    """A change gives a new one. The thread ends when a page that it saw is masked, turned or removed."""

    case: Case = field(default_factory=Case)
    run: Run | None = None  # the latest turn, which holds the others
    origin: str = ""  # of the turns that were not made here
    brought: int = 0  # how many those are
    sample: str | None = None
    maskings: tuple[tuple[int, ...], ...] = ()  # the pages of each masking that can be undone
    withheld: "Work | None" = None  # the thread that a mask ended, which undoing the mask brings back

    @classmethod
    def of(cls, run: Run, origin: str, case: Case | None = None) -> "Work":
        case = Case.of(run) if case is None else case
        run.image_size = None  # the pictures have the last word on their sizes
        for saved, page in zip(run.pages, case.pages, strict=False):
            saved.image_size = page.size
        return cls(case, run.model_copy(update={"added_since": []}), origin, len(run.earlier) + 1)

    @property
    def turns(self) -> list[Run]:
        """Only the last has its pictures."""
        return [*self.run.earlier, self.run] if self.run else []

    @property
    def is_their_own(self) -> bool:
        """An untouched example can be had again with one click."""
        if self.sample is None:
            return bool(self.case.pages or self.run)
        is_edited = any(page.turn or page.masks or page.corrections or page.focus for page in self.case.pages)
        return is_edited or len(self.turns) > self.brought or any(turn.branches for turn in self.turns)

    @property
    def images(self) -> list[Image]:
        return [page.original for page in self.case.pages]

    def page(self, number: int) -> CasePage:
        for page in self.case.pages:
            if page.number == number:
                return page
        raise InputError(
            f"There is no page {number}." if self.case.pages else "There is no image. Add one first."
        )

    def was_asked_about(self, number: int) -> bool:
        return bool(self.run) and any(page.page_number == number for page in self.turns[-1].pages)

    def with_page(self, page: CasePage) -> "Work":
        return replace(self, case=self.case.replacing(page))

    def without_thread(self) -> "Work":
        return replace(self, run=None, origin="", brought=0, withheld=None)

    def without_last_turn(self) -> "Work":
        if self.run is None or not self.run.earlier:
            return self.without_thread()
        return replace(self, run=turns_of(self.run)[-2], brought=min(self.brought, len(self.run.earlier)))

    def without_page(self, number: int) -> "Work":
        gone = self.page(number)
        kept = (tuple(one for one in pages if one != number) for pages in self.maskings)
        case = Case(tuple(page for page in self.case.pages if page is not gone))
        return replace(self._before_changing(number), case=case, maskings=tuple(filter(None, kept)))

    def turned(self, number: int, degrees: int) -> "Work":
        return self._before_changing(number).with_page(self.page(number).turned(degrees))

    def asking_about(self, number: int, region: Box | None) -> "Work":
        """A case has one region at most."""
        pages = (replace(page, focus=region if page.number == number else None) for page in self.case.pages)
        return replace(self, case=Case(tuple(pages)))

    def masking(self, places: dict[int, list[Box]]) -> "Work":
        places = {at: boxes for at, boxes in places.items() if set(boxes) - set(self.page(at).masks)}
        if not places:
            raise InputError("That is masked already.")
        work = replace(self, maskings=(*self.maskings, tuple(places)))
        for number, boxes in places.items():
            work = work.with_page(self.page(number).masking(boxes))
        return work._after_masks()

    def unmasking(self, number: int) -> "Work":
        """Undoes the last masking, on all its pages. With none to undo, that page says why."""
        work = replace(self, maskings=self.maskings[:-1])
        for one in self.maskings[-1] if self.maskings else [number]:
            work = work.with_page(self.page(one).unmasking())
        return work._after_masks()

    def to_keep(self, pictures: dict[int, str]) -> Run | None:
        """The thread, with the corrections that were made and the pages that were added after it."""
        if self.run is None:
            return None
        now = {page.number: page for page in self.case.pages}
        first, *more = [
            _amended(saved, now.pop(saved.page_number, None), pictures) for saved in self.run.pages
        ] or [{}]
        more_pages = [
            saved.model_copy(update=new) for saved, new in zip(self.run.more_pages, more, strict=True)
        ]
        added = [RunPage(**page.described(pictures[number]), page=page.page) for number, page in now.items()]
        return self.run.model_copy(update={**first, "more_pages": more_pages, "added_since": added})

    def _before_changing(self, number: int) -> "Work":
        return self.without_thread() if self.was_asked_about(number) else replace(self, withheld=None)

    def _after_masks(self) -> "Work":
        held = self.withheld
        if self.run and not self._allows(self.run):
            return replace(self.without_thread(), withheld=replace(self, case=Case(), withheld=None))
        if held and held.run and not self.run and self._allows(held.run):
            return replace(self, run=held.run, origin=held.origin, brought=held.brought, withheld=None)
        return self

    def _allows(self, run: Run) -> bool:
        """A name may have been typed before the page that has it came and was masked."""
        return self.case.continues(run) and all(self.case.discreet(text) == text for text in _typed_in(run))


def _typed_in(run: Run) -> Iterator[str]:
    for turn in (*run.earlier, run):
        yield turn.question
        steps = (step for branch in turn.branches for trace in branch.traces.values() for step in trace.steps)
        yield from (getattr(step, step.edited) for step in steps if step.edited)


def _amended(saved: RunPage, now: CasePage | None, pictures: dict[int, str]) -> dict[str, object]:
    if now is None or now.page is None:
        return {}
    if saved.page is None:  # the turn was stopped before it had read this page
        return {**now.described(pictures[now.number]), "page": now.page}
    since = saved.model_copy(update={"corrected_since": now.page.corrections})
    return {"corrected_since": since.corrected_since if since.page_now != saved.page else None}

"""A visitor's case, with the thread of questions that was put to it."""

from dataclasses import dataclass, field, replace

from agent.case import Case, CasePage
from agent.run import Run, RunPage, Trace
from agent.thread import turns_of, with_origin
from tools.errors import InputError
from tools.page.box import Box


@dataclass(frozen=True, eq=False)
class Casework:
    """A change gives a new one. The thread ends when a page that it saw is masked, turned or removed."""

    case: Case = field(default_factory=Case)
    run: Run | None = None  # the latest turn, which holds the others
    sample: str | None = None
    identity: object = field(default_factory=object)  # the same through every change

    @classmethod
    def of(cls, run: Run, origin: str, case: Case | None = None) -> "Casework":
        case = Case.of(run) if case is None else case
        run.image_size = None  # the pictures have the last word on their sizes
        for saved, page in zip(run.pages, case.pages, strict=False):
            saved.image_size, saved.sheet = page.size, page.sheet
        return cls(case, with_origin(run.model_copy(update={"added_since": []}), origin))

    @property
    def turns(self) -> list[Run]:
        """Only the last has its pictures."""
        return [*self.run.earlier, self.run] if self.run else []

    @property
    def own_parts(self) -> set[object]:
        """The pages, answers and what-ifs that no click on an example would bring back.

        Every copy of a turn shares its steps, so they say which turn it is.
        """
        runs = [one for turn in self.turns for one in (turn, *turn.branches)]
        pages = [
            page
            for page in self.case.pages
            if not self.sample or page.turn or page.masks or page.corrections or page.focus
        ]
        answers = {
            id(next(iter(run.traces.values()), Trace()).steps)
            for run in runs
            if not (self.sample and run.origin)
        }
        return {*answers, *(id(page.original) for page in pages)}

    def page(self, number: int) -> CasePage:
        for page in self.case.pages:
            if page.number == number:
                return page
        raise InputError(
            f"There is no page {number}." if self.case.pages else "There is no image. Add one first."
        )

    def with_case(self, case: Case) -> "Casework":
        return replace(self, case=case, run=self.run if self.run and case.continues(self.run) else None)

    def with_page(self, page: CasePage) -> "Casework":
        """For a change that the thread can outlive."""
        return replace(self, case=self.case.replacing(page))

    def without_last_turn(self) -> "Casework":
        return replace(self, run=turns_of(self.run)[-2] if self.run and self.run.earlier else None)

    def without_page(self, number: int) -> "Casework":
        gone = self.page(number)
        pages = tuple(page for page in self.case.pages if page is not gone)
        return replace(self.with_case(replace(self.case, pages=pages)), sample=None)

    def turned(self, number: int, degrees: int) -> "Casework":
        was_seen = self.run and any(page.page_number == number for page in self.run.pages)
        return replace(self.with_page(self.page(number).turned(degrees)), run=None if was_seen else self.run)

    def asking_about(self, number: int, region: Box | None) -> "Casework":
        """A case has one region at most."""
        pages = (replace(page, focus=region if page.number == number else None) for page in self.case.pages)
        return replace(self, case=replace(self.case, pages=tuple(pages)))

    def to_keep(self, pictures: dict[int, str]) -> Run | None:
        """The thread, with the corrections, the masked words and the pages that came after it."""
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
        since = {"more_pages": more_pages, "added_since": added, "hidden": self.case.hidden}
        return self.run.model_copy(update={**first, **since})


def _amended(saved: RunPage, now: CasePage | None, pictures: dict[int, str]) -> dict[str, object]:
    if now is None or now.page is None:
        return {}
    if saved.page is None:  # the turn was stopped before it had read this page
        return {**now.described(pictures[now.number]), "page": now.page}
    since = saved.model_copy(update={"corrected_since": now.page.corrections})
    return {"corrected_since": since.corrected_since if since.page_now != saved.page else None}

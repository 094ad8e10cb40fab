"""What may identify someone in a case. A name that one page gives away is looked for on all of them."""

from dataclasses import dataclass

from agent.case import Case
from tools.page.box import Box
from tools.page.lookup.mentions import Kind


@dataclass(frozen=True)
class Suggestion:
    kind: Kind
    places: dict[int, list[Box]]  # where it can still be seen, by page

    @property
    def count(self) -> int:
        return sum(map(len, self.places.values()))


def suggestions_in(case: Case) -> list[Suggestion]:
    named = dict.fromkeys((one.kind, one.text) for page in case.pages for one in page.identifiers)
    found = []
    for kind, text in named:
        places = {page.number: boxes for page in case.pages if (boxes := page.mentions_of(kind, text))}
        if places:
            found.append(Suggestion(kind, places))
    return found


def places_of(suggestions: list[Suggestion]) -> dict[int, list[Box]]:
    places: dict[int, list[Box]] = {}
    for one in suggestions:
        for number, boxes in one.places.items():
            places.setdefault(number, []).extend(boxes)
    return places

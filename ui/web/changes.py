"""What a visitor does to a case and its thread. Each returns what to tell them, if anything."""

from dataclasses import replace
from pathlib import Path

from agent.case import MOST_PAGES, Case, Places, Suggestion
from agent.pasted import check, with_pasted
from agent.run import PASTED
from agent.thread import without_branch
from evals.scoring.typed import mark_typed
from tools.errors import InputError
from tools.page.box import Box
from tools.page.upload import chosen_from
from ui.web.casework import Casework
from ui.web.history import MASKING
from ui.web.visitor import Visitor

RUN_CLEARED = (
    "The earlier run was cleared, because it was made with other masks. "
    "Ask again, or choose Undo in the menu to bring it back."
)
RUN_SET_ASIDE = "The earlier run saw the image another way up, so it was set aside. Ask again."
SAW_THAT_PAGE = "The earlier answers were made with that page, so they were set aside with it."
STILL_IN_LESSON = "Your lesson still shows what you masked, so it is held back: see the ⚑ under Lesson."
NOT_ON_A_PAGE = (
    "Those words were not read on any page, so draw a box wherever they are. They are kept out of questions."
)


class TooManyPages(InputError):
    """Fewer of the file's pages would fit, so the browser asks which."""


def with_file(case: Case, path: Path, choice: str) -> Case:
    count, room = len(chosen_from([path], choice)), MOST_PAGES - len(case.pages)
    if not room:
        raise InputError(f"A case holds {MOST_PAGES} pages at most, and this one is full.")
    if count > room:
        left = f" and has room for {room} more" if case.pages else ""
        raise TooManyPages(f"That is {count} pages. A case holds {MOST_PAGES} at most{left}.")
    return case.opening([path], choice)


def places_of(suggestions: list[Suggestion]) -> Places:
    places: dict[int, list[Box]] = {}
    for one in suggestions:
        for number, boxes in one.places.items():
            places.setdefault(number, []).extend(boxes)
    return places


def suggested_places(visitor: Visitor, first: Box | None = None) -> Places:
    """Of every suggestion, or of the one whose first box on the open page is given."""
    suggestions = visitor.work.case.suggestions
    if first:
        suggestions = [one for one in suggestions if first in one.places.get(visitor.page_number, [])[:1]]
    return places_of(suggestions)


def mask(visitor: Visitor, places: Places, words: str = "") -> str:
    before = visitor.work.case
    case = visitor.concealed(before.masking(places, words))
    cleared = _change(visitor, MASKING, visitor.work.with_case(case), RUN_CLEARED)
    unseen = NOT_ON_A_PAGE if len(case.masks) == len(before.masks) else ""
    return " ".join(filter(None, [unseen, cleared, STILL_IN_LESSON if visitor.lesson.held else ""]))


def rotate(visitor: Visitor) -> str:
    return _change(visitor, "the rotation", visitor.work.turned(visitor.page_number, -90), RUN_SET_ASIDE)


def remove_page(visitor: Visitor) -> str:
    work = visitor.work.without_page(visitor.page_number)
    return _change(visitor, "removing the page", work, SAW_THAT_PAGE)


def correct(visitor: Visitor, index: int, text: str) -> None:
    work = visitor.work
    page = work.page(visitor.page_number).correcting(index, work.case.hidden.taken_from(text))
    visitor.change("the correction", work.with_page(page))


def paste(visitor: Visitor, question: str, answer: str, aliases: str | None) -> None:
    """Beside the latest answers if it is to their question, and otherwise as a turn of its own."""
    work, latest = visitor.work, visitor.work.run
    if latest and latest.question.split() == work.case.hidden.taken_from(question).split():
        run = with_pasted(latest, work.case.hidden.taken_from(answer))
    else:
        run = check(question, answer, work.case, aliases=aliases, after=latest)
    if run.expected:
        marked = run.model_copy(update={"traces": {PASTED: run.traces[PASTED]}})
        mark_typed(marked, run.expected)
    visitor.change("the pasted answer", replace(work, run=run))
    visitor.show()


def take_back(visitor: Visitor) -> str:
    """Returns the question, to be put right and asked again."""
    if (run := visitor.work.run) is None:
        raise InputError("There is no question to take back.")
    visitor.change("taking back the question", visitor.work.without_last_turn())
    visitor.show()
    return run.question


def discard_branch(visitor: Visitor) -> None:
    if visitor.work.run is None or not visitor.fork:
        raise InputError("No what-if is shown.")
    run = without_branch(visitor.work.run, visitor.turn, visitor.fork - 1)
    visitor.change("discarding the what-if", replace(visitor.work, run=run))
    visitor.show(visitor.turn)


def bring_back(visitor: Visitor, index: int) -> None:
    works = visitor.history.set_aside
    if not 0 <= index < len(works):
        raise InputError("That work is no longer kept.")
    visitor.take_up("going back", works[index])


def _change(visitor: Visitor, name: str, work: Casework, if_thread_ends: str) -> str:
    ends_thread = visitor.work.run and not work.run
    visitor.change(name, work)
    return if_thread_ends if ends_thread else ""

"""What a visitor does to a case and its thread. Each returns what to tell them, if anything."""

from dataclasses import replace

from agent.suggestions import places_of, suggestions_in
from agent.thread import without_branch
from tools.errors import InputError
from tools.page.box import Box
from ui.web.visitor import Visitor
from ui.web.work import Work

RUN_CLEARED = (
    "The earlier run was cleared, because it was made with other masks. "
    "Run the question again, or undo the change to bring it back."
)
RUN_SET_ASIDE = "The earlier run saw the image another way up, so it was set aside. Run the question again."
SAW_THAT_PAGE = "The earlier answers were made with that page, so they were set aside with it."
STILL_IN_LESSON = "Your lesson still shows this image without that mask: see the ⚑ under Lesson."

Places = dict[int, list[Box]]


def suggested_places(visitor: Visitor, first: Box | None = None) -> Places:
    """Of every suggestion, or of the one whose first box on the open page is given."""
    suggestions = suggestions_in(visitor.work.case)
    if first:
        suggestions = [one for one in suggestions if one.places.get(visitor.page_number, [])[:1] == [first]]
    return places_of(suggestions)


def places_of_words(visitor: Visitor, words: str) -> Places:
    places = {page.number: boxes for page in visitor.work.case.pages if (boxes := page.places_of(words))}
    if not places:
        raise InputError("Those words were not read on any page, or are masked already. Draw a box instead.")
    return places


def mask(visitor: Visitor, places: Places) -> str:
    """The thread goes, and any copy set aside: they may hold what is now masked."""
    before = visitor.work
    work = before.masking(places)
    pictures = [visitor.pictures[number].url for number in places]
    saved = [page.image for page in before.run.pages if page.page_number in places] if before.run else []
    in_lesson = visitor.binder.note_masking([*pictures, *saved])
    visitor.forget([before.page(number).original for number in places])
    return f"{_remasked(visitor, work)} {STILL_IN_LESSON if in_lesson else ''}".strip()


def unmask(visitor: Visitor) -> str:
    notice = _remasked(visitor, visitor.work.unmasking(visitor.page_number))
    visitor.binder.note_unmasking(picture.url for picture in visitor.pictures.values())
    return notice


def rotate(visitor: Visitor) -> str:
    return _setting_aside(visitor, visitor.work.turned(visitor.page_number, -90), RUN_SET_ASIDE)


def remove_page(visitor: Visitor) -> str:
    if len(visitor.work.case.pages) < 2:
        visitor.show_image(None)
        return ""
    return _setting_aside(visitor, visitor.work.without_page(visitor.page_number), SAW_THAT_PAGE)


def take_back(visitor: Visitor) -> str:
    """Returns the question, to be put right and asked again."""
    if visitor.run is None:
        raise InputError("There is no question to take back.")
    question = visitor.run.question
    visitor.put_aside(visitor.work)
    visitor.show(visitor.work.without_last_turn())
    return question


def discard_branch(visitor: Visitor) -> None:
    if visitor.run is None or not visitor.fork:
        raise InputError("No what-if is shown.")
    run = without_branch(visitor.run, visitor.turn, visitor.fork - 1)
    visitor.show(replace(visitor.work, run=run), visitor.turn)


def _remasked(visitor: Visitor, work: Work) -> str:
    had_run = visitor.run is not None
    if had_run == bool(work.run):
        visitor.hold(work)
    else:
        visitor.show(work)
    return RUN_CLEARED if had_run and not work.run else ""


def _setting_aside(visitor: Visitor, work: Work, why: str) -> str:
    ends_thread = visitor.run and not work.run
    if ends_thread:
        visitor.put_aside(visitor.work)
    visitor.hold(work)
    return why if ends_thread else ""

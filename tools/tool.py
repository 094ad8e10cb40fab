"""What a tool is, what it is given, and what it returns."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date
from typing import Literal

from PIL.Image import Image

from tools.clinical.measures import Measure
from tools.page.box import Box
from tools.page.content import Cell, Page
from tools.page.lookup.mentions import HiddenWords
from tools.wiki.reading import Library

BoxConvention = Literal["auto", "fractions", "pixels", "xy1000", "yx1000"]


class ToolError(Exception):
    """A refusal that the model can act on: it says what was wrong and what to write instead."""


@dataclass(frozen=True)
class Result:
    text: str
    ok: bool = True
    value: float | None = None
    regions: list[Box] = field(default_factory=list)
    cells: list[Cell] = field(default_factory=list)  # the page's values that `text` reports
    answers: list[str] = field(default_factory=list)  # the short findings in `text`, each as written there
    image: Image | None = None  # the enlarged crop, for models that can use it
    link: str | None = None
    seen_by_model: bool = False  # `text` is the model's own reading of the pixels
    ambiguous: bool = False  # several cells fit the request
    caveat: str | None = None  # a doubt that none of `cells` holds, such as a reading that was left out
    article: str = ""  # the title of the article whose sentences are in `answers`
    pages: list[int] = field(default_factory=list)  # the number of each region's page, if there are several
    source: Literal["calculated"] | None = None  # where a tool that reads has had to work its numbers out
    working: list[str] = field(default_factory=list)  # a sum's operations, as on paper
    names: list[str] = field(default_factory=list)  # what a sum looked up on the page

    @property
    def doubt(self) -> str | None:
        if self.ambiguous or self.seen_by_model:
            return (
                "Several cells fit the request." if self.ambiguous else "The model read it from the pixels."
            )
        doubts = (cell.doubt for cell in self.cells if cell.doubt and cell.corrected_from is None)
        return next(doubts, self.caveat)


@dataclass(frozen=True, eq=False)
class NumberedPage:
    """One of a case's several pages."""

    number: int
    image: Image
    page: Page
    shown_size: tuple[int, int] | None = None


@dataclass
class Context:
    """One paradigm's surroundings in one run. Nothing in it is shared with another paradigm."""

    question: str = ""
    today: date = field(default_factory=date.today)
    image: Image | None = None  # upright, full resolution, already masked
    read_page: Callable[[], Page] = Page  # waits for text recognition on first use
    look: Callable[[Image, str], str] | None = None  # asks the model about a picture
    box_convention: BoxConvention = "auto"
    shown_size: tuple[int, int] | None = None  # the size at which the model saw the image
    wiki_url: str | None = None
    memory: dict[str, object] = field(default_factory=dict)  # kept between calls, such as the last article
    terse: bool = False  # a taught model reads the result: no lists, rows go by name, and nothing is echoed
    library: Library | None = None  # searched in place of Wikipedia
    sheets: tuple[NumberedPage, ...] = ()  # only if there are several; `read_page` then gives them together
    whole_case: Page | None = None  # with a drawn region: every page, for the identifiers that it leaves out
    measures: tuple[Measure, ...] = ()  # a user's own
    hidden: HiddenWords = field(default_factory=HiddenWords)  # the words that are masked in the case
    may_send: Callable[[], bool] = lambda: True  # whether a search may leave the machine


@dataclass(frozen=True)
class Tool:
    name: str
    parameters: tuple[str, ...]  # names for function calling; their values join with ", " as the argument
    doc: str  # one sentence for the model, with an example call
    run: Callable[[str, Context], Result]
    source: Literal["crop", "calculated", "search"]  # where the numbers in its result come from
    needs: Literal["image", "network"] | None = None
    examples: tuple[tuple[str, str], ...] = ()  # a question and its argument, for `fourlens teach`

    def __call__(self, argument: str, context: Context) -> Result:
        """Run the tool. A refusal becomes a result; any other exception is a fault and propagates."""
        try:
            if self.needs == "image" and context.image is None:
                raise ToolError(f"{self.name} needs an image, and there is none.")
            return self.run(argument.strip(), context)
        except ToolError as refusal:
            return Result(str(refusal), ok=False)

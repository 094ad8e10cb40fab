"""The record of one comparison. The page, the export and the evaluation all read this, and only this."""

from datetime import UTC, datetime
from typing import Literal, get_args

from pydantic import BaseModel, Field, computed_field

from tools.page.box import Box
from tools.page.content import Cell, Correction, Page
from tools.page.lookup.mentions import HiddenWords

FORMAT = 2  # the newest that can be read
PASTED = "pasted"  # the column of an answer from elsewhere

Outcome = Literal["answered", "step_limit", "repeated", "format_error", "cancelled", "error"]
Part = Literal["thought", "observation"]
Verdict = Literal["checked", "in_doubt", "no_answer"]
Source = Literal["crop", "page", "calculated", "question", "search", "unsupported"]
FlagKind = Literal[
    "unsupported",
    "contradiction",
    "unseen_operand",
    "ignored_error",
    "other_cell",
    "unsure",
    "in_doubt",
    "ambiguous",
    "left_out",
    "misfit",
    "not_found",
    "disputed",
    "no_answer",
]


class Call(BaseModel):
    """One request to the model."""

    prompt: str  # exactly what was sent, with a marker in place of each image
    reply: str
    prompt_tokens: int = 0
    spared_tokens: int = 0  # of those, the page's images and whatever the model had read already
    output_tokens: int = 0
    seconds: float = 0.0
    log_probability: float | None = None  # of the tokens the model chose; forced tokens are left out
    cut_off: bool = False  # the reply ran into the token limit
    least_probability: float | None = None  # of the least likely token chosen, before any grammar's mask
    wavered: str = ""  # that choice and its runner-up, such as: “Pulse” or “Temp”


class Step(BaseModel):
    thought: str = ""
    tool: str | None = None  # lower case; "finish" for an answer; None if unreadable, or for a remark
    argument: str = ""
    observation: str = ""
    error: bool = False
    regions: list[Box] = []
    pages: list[int] = []  # the number of each region's page; empty where the case has one page
    value: float | None = None
    cells: list[Cell] = []  # the page's values that the observation reports
    answers: list[str] = []  # the short findings in the observation
    link: str | None = None
    article: str = ""  # the title of the article whose sentences are in `answers`
    seen_by_model: bool = False  # the observation is the model's own reading of the crop
    heading: str = ""  # opens a section: a part of the question, a sample, a second attempt
    note: str = ""  # what the harness did here, such as asking for a best answer
    offered: list[str] = []  # the choices, in a run saved with guided steps
    calls: list[Call] = []
    seconds: float = 0.0
    source: Literal["crop", "calculated", "search"] | None = None  # the tool's; None in older runs
    edited: Part | None = None  # what a person last wrote here
    was: dict[Part, str] = {}  # what stood in each part before a person wrote it; empty in older runs
    caveat: str | None = None  # the tool's doubt, where no cell holds it
    working: list[str] = []  # a sum's operations, as on paper

    @property
    def calls_a_tool(self) -> bool:
        return self.tool not in (None, "finish")

    @property
    def edits(self) -> list[Part]:
        """All that a person wrote here."""
        return [part for part in get_args(Part) if part == self.edited or part in self.was]


class Evidence(BaseModel):
    """Where one number came from. That is no proof that it is the right number."""

    value: float
    text: str = ""  # as written
    span: tuple[int, int] | None = None  # its place in the answer; None for an operand
    source: Source
    regions: list[Box] = []  # of the whole chain, back to the pixels
    pages: list[int] = []  # as in a step
    step: int | None = None  # index of the step that produced it
    detail: str = ""  # such as "HR at 12:00" or "104 - 76"
    operands: list["Evidence"] = []
    is_points: bool = False  # the value is what the input named in `detail` adds to a score
    earlier_turn: int | None = None  # the turn, from 1, whose answer it was carried from

    @property
    def is_unsupported(self) -> bool:
        return self.source == "unsupported"

    def chain(self) -> list["Evidence"]:
        """This number, and every one that it rests on."""
        return [self, *(link for operand in self.operands for link in operand.chain())]


class Quote(BaseModel):
    """Where words of an answer were read. That is no proof that they answer the question."""

    text: str
    step: int
    article: str
    sentence: str


class Flag(BaseModel):
    kind: FlagKind
    message: str
    step: int | None = None


class Cost(BaseModel):
    """What answering cost. Waiting is left out, and so is reading the page: that is the run's PageCost."""

    model_calls: int = 0
    prompt_tokens: int = 0  # those that the model had to read
    output_tokens: int = 0
    seconds: float = 0.0

    def add(self, calls: list[Call], seconds: float) -> None:
        self.model_calls += len(calls)
        self.prompt_tokens += sum(call.prompt_tokens - call.spared_tokens for call in calls)
        self.output_tokens += sum(call.output_tokens for call in calls)
        self.seconds += seconds


class PageCost(BaseModel):
    """What reading the pages cost, once for all paradigms, even if it was done ahead of the question."""

    text_seconds: float = 0.0  # text recognition, for the tools
    image_seconds: float = 0.0  # a local model's encoding, for the paradigms that are shown the image
    image_tokens: int = 0


class Trace(BaseModel):
    answer: str | None = None
    outcome: Outcome | None = None  # None only while it runs
    detail: str = ""  # why it ended as it did, when that needs saying
    steps: list[Step] = []
    evidence: list[Evidence] = []
    quotes: list[Quote] = []
    flags: list[Flag] = []  # the main reason first
    is_judged: bool = False  # it has been through the checks, which older runs have not
    worked_out: str = ""  # what its tools really did, in one line
    cost: Cost = Cost()
    tally: dict[str, int] = {}  # votes per answer
    correct: bool | None = None  # where the answer is known
    draft: str = ""  # the reply now streaming

    @computed_field  # type: ignore[prop-decorator]
    @property
    def verdict(self) -> Verdict | None:
        """None while it runs, and for an answer without flags that was saved before there were verdicts."""
        if not self.answer:
            return "no_answer" if self.outcome or self.is_judged else None
        return "in_doubt" if self.flags else "checked" if self.is_judged else None


class RunPage(BaseModel):
    """One page, as a run was made from it."""

    image: str | None = None  # a data URL: masked, without metadata
    image_size: tuple[int, int] | None = None
    sheet: str = ""  # the same for every copy of a picture, however it is turned or masked
    page: Page | None = None
    page_number: int = 1  # what the case calls it: see Case.adding
    turn: int = 0  # degrees anticlockwise by which that was turned to give `image`
    masks: list[Box] = []
    corrections: list[Correction] = []  # those that the run used
    corrected_since: list[Correction] | None = None  # all that now stand, if they changed after the run
    focus: Box | None = None  # the region that the question is about

    @property
    def corrections_now(self) -> list[Correction]:
        return self.corrections if self.corrected_since is None else self.corrected_since

    @property
    def page_now(self) -> Page | None:
        """With the corrections that now stand."""
        if self.page is None or self.corrected_since is None:
            return self.page
        return self.page.as_read().corrected(self.corrected_since)


class Run(RunPage):
    """A case's latest turn. The fields of a page are those of its first page."""

    question: str
    model: str
    backend: str = ""
    protocol: str = ""  # taught, free or native; guided in older runs
    adapter: str = ""  # its name and short hash
    notice: str = ""  # such as a tool that the model has not learnt
    offline: bool = False  # search was turned off
    library: str = ""  # the name of what was searched in place of Wikipedia
    created: str = ""  # ISO 8601, UTC
    today: str = ""  # ISO 8601: the date that the tools were given
    expected: str | None = None  # the right answer, where known
    seconds: float = 0.0  # on the clock, start to end; in a branch, with the steps that it kept
    page_cost: PageCost = PageCost()  # nothing for pages that an earlier turn read, and in older runs
    traces: dict[str, Trace] = {}
    hidden: HiddenWords = HiddenWords()  # the words that are masked in the case
    origin: str = Field(default="", exclude=True)  # such as "Recorded run", if it was not made just now
    more_pages: list[RunPage] = []
    added_since: list[RunPage] = []  # pages that joined the case after this turn, which never saw them
    # These two hold no picture and no reading, since the latest turn has them. agent/thread.py lends them.
    earlier: list["Run"] = []  # the turns before this one, oldest first
    branches: list["Run"] = []  # of this turn; each holds the one trace that was edited

    @computed_field  # type: ignore[prop-decorator]
    @property
    def format(self) -> int:
        """The oldest that holds it all, so that an older Fourlens refuses only what it would show wrongly."""
        return 2 if self.more_pages or self.added_since or self.earlier or self.branches else 1

    @property
    def pages(self) -> list[RunPage]:
        """The first is the run itself. None if there is no picture."""
        return [self, *self.more_pages] if self.image or self.image_size else []

    def placed(self, found: Step | Evidence) -> list[tuple[int, Box]]:
        """Each region, after the number of its page."""
        numbers = found.pages or [self.page_number] * len(found.regions)
        return list(zip(numbers, found.regions, strict=True))


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")

"""All that a paradigm is given, how much of the case it may see, and the task in hand."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from PIL.Image import Image

from agent.backends.protocol import ModelInfo
from agent.run import Step
from agent.thread import Earlier
from tools.page.box import Box
from tools.tool import Context, Result, Tool

BLANKED = "The crop is blank."


@dataclass(frozen=True)
class Given:
    model: ModelInfo
    images: tuple[Image, ...]  # what every paradigm is shown
    tools: dict[str, Tool]
    context: Context
    max_steps: int  # for one loop
    turns: list[Earlier]  # its own, earlier in the thread
    crops: dict[int, Image] = field(default_factory=dict)  # by id of the step that made each


@dataclass(frozen=True)
class Task:
    """A question, and the way in which a paradigm wants the model to go about it."""

    question: str
    thinks: bool
    advice: str = ""  # extra text ahead of the question: a page's text, or a hint
    states_progress: bool = False  # each Thought says where things stand against the goal
    temperature: float = 0.0
    seed: int = 0
    so_far: str = ""  # the reasoning that `advice` quotes, for a protocol that can open the reply with it


@dataclass(frozen=True)
class Scope:
    """How much of the case a question may see."""

    page_numbers: Sequence[int] = ()  # of the whole case
    focus: Box | None = None  # the region that the images and the tools are cut to
    focus_page: int = 0  # where the case has several pages, the one that `focus` is on
    blank_crops: bool = False  # a control: what the page tools return is withheld

    def on_page(self, box: Box) -> Box:
        return box.placed_in(self.focus) if self.focus else box


def observe(step: Step, tool: Tool, result: Result, scope: Scope) -> None:
    """Write down what a step's tool returned."""
    step.regions = [scope.on_page(box) for box in result.regions]
    step.pages = [scope.focus_page] * len(step.regions) if scope.focus_page else result.pages
    if scope.blank_crops and (tool.needs == "image" or result.cells):
        step.observation, step.note = BLANKED, "Control: what this returned was withheld."
        return
    step.observation, step.error, step.value = result.text, not result.ok, result.value
    step.answers, step.link, step.seen_by_model = result.answers, result.link, result.seen_by_model
    step.caveat, step.article, step.source = result.caveat, result.article, result.source or tool.source
    step.working = result.working
    step.cells = [cell.moved(scope.on_page) for cell in result.cells]

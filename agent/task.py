"""What a protocol makes a prompt from: all that a paradigm is given, and the task in hand."""

from dataclasses import dataclass, field

from PIL.Image import Image

from agent.backends.protocol import ModelInfo
from agent.lane.earlier import Earlier
from tools.tool import Context, Tool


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

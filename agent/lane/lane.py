"""One paradigm's share of a comparison: it asks the model, uses tools, and records its steps."""

import threading
import uuid
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from PIL.Image import Image

from agent.backends.protocol import Backend, Request, Usage
from agent.events import Event, Stepped, Wrote
from agent.lane.bill import Bill
from agent.lane.earlier import Earlier
from agent.lane.look import CUT_MARK, PLAIN_LOOK, Look
from agent.lane.replay import Replay
from agent.lane.using import Cancelled, remind, run_tool
from agent.run import Step, Trace
from agent.settings import Settings
from tools.page.box import Box
from tools.page.content import Page
from tools.tool import Context, Tool

Mode = Literal["taught", "free", "native"]


@dataclass
class Lane:
    name: str
    backend: Backend
    settings: Settings
    mode: Mode
    images: tuple[Image, ...]  # what every paradigm is shown
    context: Context
    tools: dict[str, Tool]
    emit: Callable[[Event], None]
    cancel: threading.Event
    focus: Box | None = None  # the region that `images` and the tools are cut to
    blank_crops: bool = False
    trace: Trace = field(default_factory=Trace)
    heading: str = ""  # goes on the next step
    crops: dict[int, Image] = field(default_factory=dict)  # by id of the step that made each
    look: Look = PLAIN_LOOK
    replay: Replay = Replay()
    turns: Sequence[Earlier] = ()  # its own, earlier in the thread
    page_numbers: Sequence[int] = ()  # of the whole case
    focus_page: int = 0  # where the case has several pages, the one that `focus` is on
    key: str = field(default_factory=lambda: uuid.uuid4().hex)  # names its cache in the backend

    def __post_init__(self) -> None:
        self.bill = Bill(self.trace.cost, prepaid=bool(self.replay.steps))
        self._read_page = self.context.read_page
        look = self._look if self.backend.info.sees_images else None
        self.context = replace(self.context, look=look, read_page=self.page)

    def page(self) -> Page:
        """The recognised page. A paradigm that uses it pays for it."""
        page = self._read_page()
        self.trace.cost.seconds += self.bill.once(page, page.seconds)
        return page.within(self.focus) if self.focus else page

    def ask(self, request: Request, *, aside: bool = False) -> str:
        """Call the model, stream its reply to the page, and count the cost. An aside is not streamed."""
        text, request = "", request if self.backend.info.sees_images else request.without_images()
        for item in self.backend.generate(replace(request, lane="" if aside else self.key), self.cancel):
            if isinstance(item, Usage):
                self.bill.count(request, text, item)
            else:
                text += item
                if not aside:
                    self.emit(Wrote(self.name, item))
        if self.cancel.is_set():
            raise Cancelled
        return text

    @property
    def cut_off(self) -> bool:
        """Whether the latest reply ran into its token limit."""
        return bool(self.bill.calls) and self.bill.calls[-1].cut_off

    def kept(self) -> Step | None:
        """In a branch, the saved step that comes next, while there is one. The model is not asked for it."""
        ahead = self.replay.steps[len(self.trace.steps) :]
        return ahead[0].model_copy(deep=True) if ahead else None

    @property
    def given_thought(self) -> str:
        """In a branch, the person's thought, if it belongs to the step that comes next."""
        return self.replay.thought if len(self.trace.steps) == len(self.replay.steps) else ""

    def use(self, step: Step) -> None:
        """Run the step's tool and fill in the observation. No model ever writes one."""
        (remind if self.kept() else run_tool)(self, step)

    def record(self, step: Step) -> Step:
        """Close a step, and show it."""
        if kept := self.kept():
            vars(step).update(vars(kept))  # in place, since `crops` knows a step by its id
        else:
            step.heading = " · ".join(filter(None, [self.heading, step.heading]))
        self.bill.close(step, kept=kept is not None)
        self.heading = ""
        self.trace.steps.append(step)
        self.emit(Stepped(self.name, step.model_copy(deep=True), self.trace.cost.model_copy()))
        return step

    def record_unfinished(self) -> None:
        """Keep what was being written when the run was stopped."""
        if any(call.reply for call in self.bill.calls):
            self.record(
                Step(thought=self.bill.calls[0].reply.strip(), note="Stopped before this step ended.")
            )

    def _look(self, image: Image, prompt: str) -> str:
        request = self.look.request(image, prompt, self.backend.info.takes_grammar)
        reading = self.look.read(self.ask(request, aside=True))
        return reading + CUT_MARK if self.cut_off else reading

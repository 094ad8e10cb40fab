"""One paradigm's share of a comparison: its model calls, its tools, its steps and what they cost."""

import threading
import time
import uuid
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Literal

from PIL.Image import Image

from agent.backends.protocol import Backend, BackendError, Message, Request, Usage
from agent.events import Event, Stepped, Wrote
from agent.plain_text import neutralise
from agent.replay import Replay
from agent.run import Call, Step, Trace
from agent.settings import Settings
from tools.page.box import Box
from tools.page.content import Page
from tools.tool import Context, Result, Tool

Mode = Literal["taught", "guided", "free", "native"]
LOOK_TOKENS = 120
CUT_MARK = " [cut off at the token limit]"
BLANKED = "The crop is blank."


class Cancelled(Exception):
    pass


class ToolFault(Exception):
    """A tool broke. That is a fault of ours, not of the paradigm."""


@dataclass(frozen=True)
class Look:
    """How a tool's question about a picture is put to the model, and how the reply is read."""

    request: Callable[[Image, str, bool], Request]  # the last says whether the backend takes grammars
    read: Callable[[str], str] = str.strip


PLAIN_LOOK = Look(
    lambda image, prompt, _: Request((Message("user", neutralise(prompt), (image,)),), LOOK_TOKENS)
)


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
    earlier: list[tuple[str, str]] = field(default_factory=list)  # parts of the question, with their answers
    heading: str = ""  # goes on the next step
    crops: dict[int, Image] = field(default_factory=dict)  # by id of the step that made each
    look: Look = PLAIN_LOOK
    replay: Replay = Replay()

    def __post_init__(self) -> None:
        self._key = uuid.uuid4().hex
        self._calls: list[Call] = []
        self._charged: list[object] = []
        self._charged_steps = 0.0
        self._read_page = self.context.read_page
        self.context = replace(self.context, look=self._look, read_page=self.page)

    def page(self) -> Page:
        """The recognised page. A paradigm that uses it pays for it."""
        page = self._read_page()
        self.trace.cost.seconds += self._once(page, page.seconds)
        return page.within(self.focus) if self.focus else page

    def ask(self, request: Request, *, aside: bool = False) -> str:
        """Call the model, stream its reply to the page, and count the cost. An aside is not streamed."""
        text = ""
        for item in self.backend.generate(replace(request, lane="" if aside else self._key), self.cancel):
            if isinstance(item, Usage):
                self._count(request, text, item)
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
        return bool(self._calls) and self._calls[-1].cut_off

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
        if self.kept():
            self._remind(step)
            return
        tool = self.tools[step.tool or ""]
        step.source = tool.source
        calls, began = len(self._calls), time.perf_counter()
        try:
            result = tool(step.argument, self.context)
            if not isinstance(result, Result):
                raise TypeError("A tool returns a Result.")
        except Cancelled:
            raise
        except Exception as fault:
            named = f"The {tool.name} tool failed ({type(fault).__name__})."
            step.observation, step.error = str(fault) if isinstance(fault, BackendError) else named, True
            self.record(step)
            raise ToolFault(step.observation) from fault
        if len(self._calls) == calls:  # a look at the crop is already counted, without its waiting
            self.trace.cost.seconds += time.perf_counter() - began
        step.regions = [self._on_page(box) for box in result.regions]
        if self.blank_crops and (tool.needs == "image" or result.cells):
            step.observation, step.note = BLANKED, "Control: what this returned was withheld."
            return
        step.observation, step.error, step.value = result.text, not result.ok, result.value
        step.answers, step.link, step.seen_by_model = result.answers, result.link, result.seen_by_model
        step.cells = [cell.model_copy(update={"box": self._on_page(cell.box)}) for cell in result.cells]
        if result.image and self.backend.info.family.sees_crops:
            self.crops[id(step)] = result.image

    def record(self, step: Step) -> Step:
        """Close a step: it takes the calls and the time since the last one."""
        if kept := self.kept():
            vars(step).update(vars(kept))  # in place, since `crops` knows a step by its id
            self._charge(step.calls, step.seconds)
        else:
            step.calls, self._calls = self._calls, []
            step.heading = " · ".join(filter(None, [self.heading, step.heading]))
            step.seconds = self.trace.cost.seconds - self._charged_steps
        self.heading, self._charged_steps = "", self.trace.cost.seconds
        self.trace.steps.append(step)
        self.emit(Stepped(self.name, step.model_copy(deep=True), self.trace.cost.model_copy()))
        return step

    def record_unfinished(self) -> None:
        """Keep what was being written when the run was stopped."""
        if any(call.reply for call in self._calls):
            self.record(Step(thought=self._calls[0].reply.strip(), note="Stopped before this step ended."))

    def _remind(self, step: Step) -> None:
        """Run a kept step's tool again, only for what it leaves behind: a named row, an open article."""
        if tool := self.tools.get(step.tool or ""):
            with suppress(Exception):  # the saved observation stands, whatever the tool makes of it now
                crop = tool(step.argument, replace(self.context, look=None)).image
                seen = step.edited != "observation" and not self.blank_crops
                if crop and seen and self.backend.info.family.sees_crops:
                    self.crops[id(step)] = crop

    def _on_page(self, box: Box) -> Box:
        return box.placed_in(self.focus) if self.focus else box

    def _look(self, image: Image, prompt: str) -> str:
        request = self.look.request(image, prompt, self.backend.info.takes_grammar)
        reading = self.look.read(self.ask(request, aside=True))
        return reading + CUT_MARK if self.cut_off else reading

    def _count(self, request: Request, text: str, usage: Usage) -> None:
        seconds = usage.seconds
        if first_image := next((image for m in request.messages for image in m.images), None):
            seconds += self._once(first_image, usage.image_seconds)
        self._calls.append(
            Call(
                prompt=usage.prompt,
                reply=text,
                prompt_tokens=usage.prompt_tokens,
                output_tokens=usage.output_tokens,
                seconds=seconds,
                log_probability=usage.log_probability,
                cut_off=usage.cut_off,
                least_probability=usage.least_probability,
                wavered=usage.wavered,
            )
        )
        self._charge(self._calls[-1:], seconds)

    def _charge(self, calls: list[Call], seconds: float) -> None:
        cost = self.trace.cost
        cost.model_calls += len(calls)
        cost.prompt_tokens += sum(call.prompt_tokens for call in calls)
        cost.output_tokens += sum(call.output_tokens for call in calls)
        cost.seconds += seconds

    def _once(self, work: object, seconds: float) -> float:
        """Shared work costs each paradigm what it would have cost alone: all of it, once."""
        if self.replay.steps or any(work is charged for charged in self._charged):
            return 0.0  # a kept step holds it already, or an earlier one of this lane
        self._charged.append(work)
        return seconds


def look_at(backend: Backend, image: Image, prompt: str, look: Look = PLAIN_LOOK) -> str:
    """Ask the model about a picture, outside any comparison."""
    items = list(backend.generate(look.request(image, prompt, backend.info.takes_grammar), threading.Event()))
    reading = look.read("".join(item for item in items if isinstance(item, str)))
    return reading + CUT_MARK if any(isinstance(item, Usage) and item.cut_off for item in items) else reading

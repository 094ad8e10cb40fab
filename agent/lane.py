"""One paradigm's share of a comparison: it asks the model, uses tools, and records its steps."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, replace

from PIL.Image import Image

from agent.backends.protocol import Backend, BackendError, Request, Usage
from agent.events import Event, ImageRead, Stepped, Wrote
from agent.faults import Cancelled, HarnessFault
from agent.parser.channels import split_channels, without_marks
from agent.protocols.protocol import Protocol
from agent.protocols.thinking import THINKING_TOKENS, THOUGHT_UNASKED, as_cut_off, has_thought, with_room
from agent.run import Call, Step, Trace
from agent.task import Given, Scope, Task, observe
from tools.page.content import Page
from tools.tool import Result, Tool

CUT_MARK = " [cut off at the token limit]"


@dataclass
class Lane:
    name: str
    backend: Backend
    protocol: Protocol
    given: Given
    scope: Scope
    emit: Callable[[Event], None]
    cancel: threading.Event
    cache_key: str  # names its cache in the backend
    gives_way: Callable[[], bool]  # as in a Request

    def __post_init__(self) -> None:
        self.trace = Trace()
        self._calls: list[Call] = []  # since the last step
        self._heading = self._note = ""  # these go on the next step
        self._needs_room = False  # the model has been seen to use its reasoning channel
        self._read_page = self.given.context.read_page
        look = self._look if self.backend.info.sees_images else None
        self.given = replace(self.given, context=replace(self.given.context, look=look, read_page=self.page))

    def propose(self, task: Task, steps: list[Step], *, must_finish: bool = False) -> Step:
        """Ask the model for its next step. A malformed one comes back with the reason as its observation."""
        request = self.protocol.next_step(self.given, task, steps, must_finish)
        parsed = self.protocol.read_step(self.ask(request), self.given.tools)
        step = Step(thought=parsed.thought, tool=parsed.tool, argument=parsed.argument)
        if step.tool is None:
            step.observation, step.error = parsed.problem, True
        elif step.tool == "finish":
            step.argument += self.cut_mark
        return step

    def take(self, step: Step) -> Step:
        """Run the step's tool, if it calls one, and record it. No model ever writes an observation."""
        if step.tool in self.given.tools and not step.error:
            self._use(self.given.tools[step.tool], step)
        return self.record(step)

    def record(self, step: Step) -> Step:
        """Close a step, and show it. Go on with the step that comes back: in a branch, the saved one."""
        self.open_section(step.heading)
        step.heading = self._heading
        step.note, self._note = f"{step.note} {self._note}".strip(), ""
        step.calls, self._calls = self._calls, []
        step.seconds += sum(call.seconds for call in step.calls)
        return self._show(step)

    def ask(self, request: Request, *, aside: bool = False) -> str:
        """Call the model, stream its reply to the page, and count the cost. An aside is not streamed."""
        info = self.backend.info
        request = request if info.sees_images else request.without_images()
        request = with_room(request) if self._needs_room else request
        text = self._generate(request, aside)
        text = as_cut_off(text, info, request) if self.cut_mark else text
        if has_thought(text) and not request.grammar:
            self._needs_room = True
            if self.cut_mark and request.max_tokens < THINKING_TOKENS:
                return Lane.ask(self, request, aside=aside)  # both calls are counted
        if not (request.thinking or aside) and has_thought(text):
            self._note = THOUGHT_UNASKED
        return text

    def _generate(self, request: Request, aside: bool) -> str:
        text = ""
        request = request if aside else replace(request, lane=self.cache_key, gives_way=self.gives_way)
        for item in self.backend.generate(request, self.cancel):
            if isinstance(item, Usage):
                self._count(text, item)
            else:
                text += item
                if not aside:
                    self.emit(Wrote(self.name, without_marks(item)))
        if self.cancel.is_set():
            raise Cancelled
        return text

    def _count(self, reply: str, usage: Usage) -> None:
        self._calls.append(Call.model_validate({**vars(usage), "reply": reply}))
        if usage.image_tokens:
            self.emit(ImageRead(usage.image_seconds, usage.image_tokens))

    def remark(self, request: Request, note: str = "") -> str:
        """Have the model write something that is neither action nor answer: a plan, a critique."""
        text = split_channels(self.ask(request)).visible.strip().removeprefix("Thought:").strip()
        return self.record(Step(thought=text, note=note)).thought

    def open_section(self, title: str) -> None:
        """Head the next step, keeping any heading that already waits for it."""
        self._heading = " · ".join(filter(None, [self._heading, title]))

    def page(self) -> Page:
        """The recognised page, as far as the question may see it."""
        page = self._read_page()
        return page.within(self.scope.focus) if self.scope.focus else page

    @property
    def cut_mark(self) -> str:
        """Nothing, unless the latest reply ran into its token limit."""
        return CUT_MARK if self._calls and self._calls[-1].cut_off else ""

    def finish(self) -> None:
        """Called once the paradigm has its ending. Raises HarnessFault if that must not stand."""

    def record_unfinished(self) -> None:
        """Keep what was being written when the run was stopped."""
        if any(call.reply for call in self._calls):
            written = without_marks(self._calls[0].reply).strip()
            self.record(Step(thought=written, note="Stopped before this step ended."))
        self.trace.cost.add(self._calls, sum(call.seconds for call in self._calls))

    def _show(self, step: Step) -> Step:
        self._heading = ""
        self.trace.steps.append(step)
        self.trace.cost.add(step.calls, step.seconds)
        self.emit(Stepped(self.name, step.model_copy(deep=True), self.trace.cost.model_copy()))
        return step

    def _use(self, tool: Tool, step: Step) -> None:
        step.source = tool.source
        calls, began = len(self._calls), time.perf_counter()
        try:
            result = tool(step.argument, self.given.context)
            if not isinstance(result, Result):
                raise TypeError("A tool returns a Result.")
        except Cancelled:
            raise
        except Exception as fault:
            named = f"The {tool.name} tool failed ({type(fault).__name__})."
            step.observation, step.error = str(fault) if isinstance(fault, BackendError) else named, True
            raise HarnessFault(self.record(step).observation) from fault
        if len(self._calls) == calls:  # a look at the crop is already counted, without its waiting
            step.seconds = time.perf_counter() - began
        observe(step, tool, result, self.scope)
        self._keep_crop(step, result)

    def _keep_crop(self, step: Step, result: Result) -> None:
        if result.image and self.backend.info.family.sees_crops and not self.scope.blank_crops:
            self.given.crops[id(step)] = result.image

    def _look(self, image: Image, prompt: str) -> str:
        reply = self.ask(self.protocol.look(self.backend.info, image, prompt), aside=True)
        return _reading_in(reply) + self.cut_mark


def look_at(backend: Backend, image: Image, prompt: str, protocol: Protocol) -> str:
    """Ask the model about a picture, outside any comparison."""
    if not backend.info.sees_images:
        return "nothing, as this model takes text only"
    items = list(backend.generate(protocol.look(backend.info, image, prompt), threading.Event()))
    reading = _reading_in("".join(item for item in items if isinstance(item, str)))
    return reading + CUT_MARK if any(isinstance(item, Usage) and item.cut_off for item in items) else reading


def _reading_in(reply: str) -> str:
    return split_channels(reply).visible.strip().removeprefix("Answer:").strip()

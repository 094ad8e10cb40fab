"""The start of a branch. The paradigm runs again from its start, and cannot tell the difference."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from agent.backends.protocol import Message, Request
from agent.faults import HarnessFault
from agent.lane.lane import Lane
from agent.prompts import GO_ON
from agent.protocols.grammar import LINE, with_thought
from agent.run import Step
from agent.text.plain_text import neutralise

OFF_COURSE = "The paradigm no longer follows the saved steps as far as the edit, so there is no branch."


@dataclass(frozen=True)
class Replay:
    steps: Sequence[Step]  # kept from a saved run
    thought: str = ""  # a person's, for the step after them
    was: str = ""  # the thought that it replaces


@dataclass
class ReplayingLane(Lane):
    replay: Replay

    def ask(self, request: Request, *, aside: bool = False) -> str:
        """The model is not asked for a kept step: `record` replaces whatever comes of the empty reply."""
        if self._kept:
            return ""
        return super().ask(self._going_on(request) if self._thought and not aside else request, aside=aside)

    def take(self, step: Step) -> Step:
        """A kept step's tool runs again, only for what it leaves behind: a named row, an open article."""
        if not self._kept:
            return super().take(step)
        step = self.record(step)
        with suppress(Exception):  # the saved observation stands, whatever the tool makes of it now
            result = self.given.tools[step.tool or ""](step.argument, replace(self.given.context, look=None))
            if step.edited != "observation":
                self._keep_crop(step, result)
        return step

    def record(self, step: Step) -> Step:
        if self._kept:
            return self._show(self._kept[0].model_copy(deep=True))
        if self._thought:
            step.thought, step.edited, step.was = self._thought, "thought", {"thought": self.replay.was}
        return super().record(step)

    def finish(self) -> None:
        if self._kept or self._thought:
            raise HarnessFault(OFF_COURSE)

    @property
    def _kept(self) -> Sequence[Step]:
        """Those still to come."""
        return self.replay.steps[len(self.trace.steps) :]

    @property
    def _thought(self) -> str:
        """The person's, if it belongs to the step that comes next."""
        return self.replay.thought if len(self.trace.steps) == len(self.replay.steps) else ""

    def _going_on(self, request: Request) -> Request:
        """A grammar forces the thought as the start of the reply. Without one, it is a turn by itself."""
        thought = neutralise(self._thought)
        # A native call is made of special tokens, which no grammar of text allows.
        if request.tools or not self.backend.info.takes_grammar:
            turns = Message("assistant", f"Thought: {thought}"), Message("user", GO_ON)
            return replace(request, messages=(*request.messages, *turns))
        form = (
            request.grammar or rf" ?Thought: {LINE}\n{'Action' if request.stop_when else 'Answer'}: (.|\n)+"
        )
        return replace(
            request,
            grammar=with_thought(form, thought),
            max_tokens=request.max_tokens + len(thought.encode()),  # the person's words are not the model's
        )

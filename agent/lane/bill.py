"""What one paradigm is charged for, step by step."""

from agent.backends.protocol import Request, Usage
from agent.run import Call, Cost, Step

_COPIED = set(Call.model_fields) - {"reply"}


class Bill:
    def __init__(self, cost: Cost) -> None:
        self.cost = cost
        self.prepaid = False  # in a branch, the kept steps hold the cost of all shared work
        self.calls: list[Call] = []  # since the last step
        self._shared: list[object] = []
        self._seconds_in_steps = 0.0

    def count(self, request: Request, reply: str, usage: Usage) -> None:
        call = Call(reply=reply, **{name: getattr(usage, name) for name in _COPIED})
        if first_image := next((image for m in request.messages for image in m.images), None):
            call.seconds += self.once(first_image, usage.image_seconds)
        self.calls.append(call)
        self._charge([call], call.seconds)

    def once(self, work: object, seconds: float) -> float:
        """Shared work costs each paradigm what it would have cost alone: all of it, once."""
        if self.prepaid or any(work is charged for charged in self._shared):
            return 0.0
        self._shared.append(work)
        return seconds

    def close(self, step: Step) -> None:
        """A new step takes the calls and the time since the last one."""
        step.calls, self.calls = self.calls, []
        step.seconds = self.cost.seconds - self._seconds_in_steps
        self._seconds_in_steps = self.cost.seconds

    def charge_again(self, kept: Step) -> None:
        self._charge(kept.calls, kept.seconds)
        self._seconds_in_steps = self.cost.seconds

    def _charge(self, calls: list[Call], seconds: float) -> None:
        self.cost.model_calls += len(calls)
        self.cost.prompt_tokens += sum(call.prompt_tokens for call in calls)
        self.cost.output_tokens += sum(call.output_tokens for call in calls)
        self.cost.seconds += seconds

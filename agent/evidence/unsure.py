"""A flag from the model's own probabilities. It knows nothing of the question or the page."""

from collections.abc import Iterable, Iterator

from agent.run import Call, Flag, Step

SURE_FROM = 0.3  # chosen on evals/teaching/tuning.jsonl


def unsure(steps: Iterable[tuple[int, Step]]) -> Iterator[Flag]:
    """At most one: the step that holds the least likely token. A menu's or a person's words do not count."""
    doubts = [
        (call.least_probability, index, call)
        for index, step in steps
        if not step.offered and "thought" not in step.edits
        for call in step.calls
        if call.least_probability is not None and call.least_probability < SURE_FROM
    ]
    if doubts:
        _, index, call = min(doubts, key=lambda doubt: doubt[:2])
        yield Flag(kind="unsure", message=_message(call), step=index)


def _message(call: Call) -> str:
    between = f": {call.wavered}" if call.wavered else ""
    return f"The model wavered{between}. It gave its choice {call.least_probability:.0%}."

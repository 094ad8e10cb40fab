"""The prompts of the guided protocol. Its worked examples are in guided_examples.toml."""

from collections.abc import Iterable

from agent.backends.protocol import Message
from agent.task import Task
from agent.text.plain_text import neutralise

IF_ABSENT = " If it is not in the image, say not recorded."
AT_ONCE = "Give a very brief answer."
STEP_BY_STEP = "First note the values you need and reason step by step. Then give a very brief answer."


def asked(question: str, known: str, advice: str = "") -> str:
    return "\n".join(filter(None, [advice, known and f"Known: {known}", f"Question: {question}"]))


def worked(question: str, known: str, example: Iterable[tuple[str, str, str]], task: Task) -> list[Message]:
    steps, found = [], list[str]()
    for thought, action, observation in example:
        if task.states_progress:
            thought = f"I have {' and '.join(found) or 'nothing yet'}. {thought}"
        steps.append((thought if task.thinks else "", action, observation))
        found += [observation.rpartition(" = ")[2] if " = " in observation else "looked"]
    return conversation(asked(question, known), steps)


def conversation(question: str, steps: Iterable[tuple[str, ...]]) -> list[Message]:
    """Steps are numbered: it is how a small model finds its place in the example."""
    messages = [Message("user", question)]
    for number, (thought, action, observation) in enumerate(steps, 1):
        thinking = f"Thought {number}: {neutralise(thought)}\n" if thought else ""
        messages.append(Message("assistant", f"{thinking}Action {number}: {action}"))
        if observation:
            messages.append(Message("user", f"Observation {number}: {neutralise(observation)}"))
    return messages

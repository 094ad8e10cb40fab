"""The start of a branch: steps that are kept from a saved run, and a person's thought to follow them."""

from collections.abc import Sequence
from dataclasses import dataclass

from agent.run import Step


@dataclass(frozen=True)
class Replay:
    """The paradigm runs again from its start, and is handed these steps in place of the model's."""

    steps: Sequence[Step] = ()
    thought: str = ""  # for the step after them

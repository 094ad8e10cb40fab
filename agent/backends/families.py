"""What differs between model families, in one place."""

from dataclasses import dataclass

from tools.tool import BoxConvention


@dataclass(frozen=True)
class Family:
    name: str
    boxes: BoxConvention = "auto"
    thinks: bool = False  # has a reasoning channel, switched by `enable_thinking`
    end_of_turn: tuple[str, ...] = ()
    longest_side: int = 1536  # the image budget, in pixels
    guided: bool = False  # too small for the free-text protocol
    sees_crops: bool = True  # gets each crop in its context


SMOLVLM = Family("smolvlm", end_of_turn=("<end_of_utterance>",), longest_side=1024, guided=True, sees_crops=False)

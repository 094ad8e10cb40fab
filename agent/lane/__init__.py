"""What a paradigm works through. Start at lane.py."""

from agent.lane.lane import Lane, Mode
from agent.lane.look import CUT_MARK, LOOK_TOKENS, PLAIN_LOOK, Look, look_at
from agent.lane.using import BLANKED, Cancelled, ToolFault

__all__ = [
    "BLANKED",
    "CUT_MARK",
    "LOOK_TOKENS",
    "PLAIN_LOOK",
    "Cancelled",
    "Lane",
    "Look",
    "Mode",
    "ToolFault",
    "look_at",
]

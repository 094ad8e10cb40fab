"""What a paradigm works through. Start at lane.py."""

from agent.lane.lane import Lane, Mode
from agent.lane.look import CUT_MARK, LOOK_TOKENS, look_at
from agent.lane.using import BLANKED, Cancelled, ToolFault

__all__ = ["BLANKED", "CUT_MARK", "LOOK_TOKENS", "Cancelled", "Lane", "Mode", "ToolFault", "look_at"]

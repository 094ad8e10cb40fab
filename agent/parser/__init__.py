"""Reads replies as models really write them. docs/architecture.md lists the forms."""

from agent.parser.answers import parse_answer
from agent.parser.steps import Parsed, action_is_complete, parse_step

__all__ = ["Parsed", "action_is_complete", "parse_answer", "parse_step"]

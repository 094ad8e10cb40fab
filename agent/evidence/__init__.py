"""Code, not the model, says where each number in an answer came from. docs/evidence.md gives the rules."""

from agent.evidence.labelling import label

__all__ = ["label"]

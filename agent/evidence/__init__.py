"""Code, not the model, says where each number in an answer came from. docs/architecture.md has the rules."""

from agent.evidence.labelling import label

__all__ = ["label"]

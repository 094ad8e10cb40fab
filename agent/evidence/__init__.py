"""Code, not the model, says where an answer came from and whether it fits. See docs/architecture.md."""

from agent.evidence.across import flags_of, label, weigh

__all__ = ["flags_of", "label", "weigh"]

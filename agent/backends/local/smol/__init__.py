"""SmolVLM on a CPU, tuned by hand: shared image and prefix, batched columns, int8 products."""

from agent.backends.local.smol.backend import SmolBackend

__all__ = ["SmolBackend"]

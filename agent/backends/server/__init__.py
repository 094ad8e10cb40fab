"""A model behind an OpenAI-compatible server."""

from tools.moved import names_in

__getattr__ = names_in("agent.backends.server.backend")

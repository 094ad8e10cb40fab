"""The model's own function calling. Only a step with tools differs from free text."""

from dataclasses import replace

from agent.protocols import free

PROTOCOL = replace(free.PROTOCOL, name="native")

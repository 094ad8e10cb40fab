"""The ways of asking for a step, one a file, and which of them a model gets."""

from agent.backends.protocol import ModelInfo
from agent.protocols import free, native, taught
from agent.protocols.protocol import Protocol
from agent.settings import Settings

PROTOCOLS = {protocol.name: protocol for protocol in (taught.PROTOCOL, free.PROTOCOL, native.PROTOCOL)}


def choose_protocol(info: ModelInfo, settings: Settings) -> Protocol:
    if settings.protocol == "auto":
        return taught.PROTOCOL if info.adapter else free.PROTOCOL
    return PROTOCOLS[settings.protocol]

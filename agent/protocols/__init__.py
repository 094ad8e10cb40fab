"""The ways of asking for a step, one a file, and which of them a model gets."""

from agent.backends.protocol import ModelInfo
from agent.lane import Lane, Mode
from agent.protocols import free, guided, native, taught
from agent.protocols.protocol import Protocol
from agent.settings import Settings
from tools.errors import InputError

PROTOCOLS: dict[Mode, Protocol] = {
    protocol.name: protocol for protocol in (taught.PROTOCOL, guided.PROTOCOL, free.PROTOCOL, native.PROTOCOL)
}


def protocol_of(lane: Lane) -> Protocol:
    return PROTOCOLS[lane.mode]


def choose_protocol(info: ModelInfo, settings: Settings) -> Protocol:
    if settings.protocol == "auto":
        if info.adapter:
            return taught.PROTOCOL
        return guided.PROTOCOL if info.family.guided and info.takes_grammar else free.PROTOCOL
    protocol = PROTOCOLS[settings.protocol]
    if protocol.needs_grammar and not info.takes_grammar:
        raise InputError(
            f"{protocol.name.capitalize()} steps need grammars. "
            "If the server takes them, say so with --server-grammar."
        )
    return protocol

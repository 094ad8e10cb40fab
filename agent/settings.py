"""The choices that the operator makes at launch. A visitor can change none of them."""

from dataclasses import dataclass
from typing import Literal, get_args
from urllib.parse import urlsplit

from tools.errors import InputError
from tools.tool import BoxConvention

ProtocolName = Literal["auto", "taught", "free", "native"]


@dataclass(frozen=True)
class Settings:
    backend: Literal["auto", "mlx", "onnx", "transformers", "server"] = "auto"
    model: str | None = None  # None: the default for this machine
    base_url: str | None = None
    server_grammar: Literal["none", "regex", "gbnf"] = "none"  # the kind of grammar that the server takes
    protocol: ProtocolName = "auto"
    boxes: BoxConvention | None = None  # None: the convention of the model's family
    offline: bool = False  # turns the Wikipedia tools off
    wikipedia: bool = False  # searches are sent even with a page that is not one of the samples
    wiki_url: str | None = None
    max_steps: int = 12  # for one loop
    time_limit: float = 600.0  # seconds for one comparison
    adapter: str | None = None  # a folder, or "none". None: the shipped one, where it applies
    tools: str | None = None  # a Python file with tools of one's own
    aliases: str | None = None  # a CSV file of one's own names for a page's labels
    measures: str | None = None  # a TOML file of one's own measures
    library: str | None = None  # articles on this machine, searched in place of Wikipedia, offline or not
    text_only: bool = False  # the model is sent no image

    def __post_init__(self) -> None:
        if str(self.protocol) == "guided":
            raise InputError("The guided protocol is gone. Use taught for SmolVLM-500M, or else free.")
        if self.protocol not in (names := get_args(ProtocolName)):
            raise InputError(f"There is no protocol {self.protocol!r}. Choose from {', '.join(names)}.")

    @property
    def on_a_server(self) -> bool:
        return self.backend == "server" or (self.backend == "auto" and bool(self.base_url))


def is_web_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False


def host_of(url: str | None) -> str:
    """Host and port, without any password or key that the URL holds."""
    return urlsplit(url or "").netloc.rpartition("@")[2]

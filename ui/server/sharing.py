"""Who can reach the page, what they may send, and what we tell them about it."""

import ipaddress
from dataclasses import dataclass, field

from agent.backends.protocol import ModelInfo
from agent.settings import Settings, host_of

UPLOADS_OFF = "Uploads are turned off here. Please choose one of the examples."


@dataclass(frozen=True)
class Sharing:
    host: str = "127.0.0.1"
    port: int | None = None  # None: the first free one from 7860
    share: bool = False  # through a public gradio.live link
    auth: tuple[str, str] | None = field(default=None, repr=False)
    examples_only: bool = False
    keep_minutes: float = 30  # how long an upload is kept
    max_upload_mb: int = 50
    queue_size: int = 24  # how many may wait, besides those being served
    space: bool = False  # running as a Hugging Face Space
    zero_gpu: bool = False

    @property
    def public(self) -> bool:
        """Whether anyone beyond this machine can reach the page."""
        return self.share or self.space or not is_loopback(self.host)

    @property
    def warning(self) -> str | None:
        if not self.public or self.auth:
            return None
        may = "use the model" if self.examples_only else "upload images and use the model"
        return (
            f"Warning: the page is reachable beyond this machine and has no login, so anyone can {may}. "
            "Add --auth USER:PASSWORD, or set FOURLENS_AUTH."
        )


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def privacy_statement(settings: Settings, sharing: Sharing, info: ModelInfo | None) -> list[str]:
    """Plain sentences, each true of this very launch."""
    return [
        _where_the_model_runs(settings, sharing, info),
        *(["The public link passes all traffic through Gradio's relay servers."] if sharing.share else []),
        _what_is_searched(settings),
        _what_is_kept(sharing),
        "There are no analytics, and neither the logs nor your browser keep questions or page text.",
    ]


def _where_the_model_runs(settings: Settings, sharing: Sharing, info: ModelInfo | None) -> str:
    if sharing.space:
        home = "Hugging Face's servers"
    else:
        home = "the computer that serves this page" if sharing.public else "this computer"
    by_server = info.backend == "server" if info else settings.backend == "server" or bool(settings.base_url)
    if by_server:
        server = host_of(settings.base_url) or "the address set at launch"
        return (
            f"Text is recognised on {home}. Your question and your image, after masking, "
            f"are sent on to the model server at {server}."
        )
    if sharing.public:
        return f"Your image and your question are sent to {home}, where the model runs."
    return "The model runs on this computer, and your image does not leave it."


def _what_is_searched(settings: Settings) -> str:
    if settings.library:
        return "Searches read a library of articles kept beside Fourlens, so no search is sent anywhere."
    if settings.offline:
        return "Wikipedia is turned off, so no search is sent anywhere."
    wiki = f"the wiki at {host_of(settings.wiki_url)}" if settings.wiki_url else "Wikipedia"
    starts = "" if settings.wikipedia else "With a page of your own it is off until you turn it on. "
    return (
        f"While the Wikipedia switch is on, the model's search words are sent to {wiki}. {starts}"
        "Each search shows in its column, and one that holds masked words, or a name, record number or "
        "birth date found on the page, is refused."
    )


def _what_is_kept(sharing: Sharing) -> str:
    if sharing.examples_only:
        return "Uploads are turned off: only the examples can be used."
    unit = "minute" if sharing.keep_minutes == 1 else "minutes"
    return (
        "Your image, your question and your run are kept so that this tab can be reloaded, and are deleted "
        f"after {sharing.keep_minutes:g} {unit} without use; "
        "an open tab with an unsaved lesson counts as in use. "
        "Until then, Undo can bring back what you removed or masked. "
        "What was read from the latest images stays in memory until newer ones replace it or Fourlens stops."
    )

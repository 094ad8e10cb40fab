"""`fourlens serve`"""

import os
from typing import Annotated

from agent.backends.defaults import on_zero_gpu
from agent.settings import Settings
from tools.errors import InputError
from ui.cli.options import option, takes_settings
from ui.server.sharing import Sharing

HOST = option(
    "host",
    "Where to listen. Left out: 127.0.0.1, or 0.0.0.0 on a Space.",
    envvar=["FOURLENS_HOST", "GRADIO_SERVER_NAME"],
)
PORT = option(
    "port",
    "Left out: the first free port from 7860.",
    envvar=["FOURLENS_PORT", "GRADIO_SERVER_PORT"],
    min=1,
    max=65535,
)


@takes_settings
def serve(
    settings: Settings,
    host: Annotated[str | None, HOST] = None,
    port: Annotated[int | None, PORT] = None,
    share: Annotated[bool, option("share", "Also open a public gradio.live link.")] = False,
    auth: Annotated[str | None, option("auth", "Ask for this login.", metavar="USER:PASSWORD")] = None,
    examples_only: Annotated[bool, option("examples_only", "Turn uploads off, in the API too.")] = False,
    keep_minutes: Annotated[
        int, option("keep_minutes", "Delete uploads after this long.", min=1)
    ] = Sharing.keep_minutes,  # type: ignore[assignment]
    max_upload_mb: Annotated[
        int, option("max_upload_mb", "The largest file taken.", min=1, max=50)
    ] = Sharing.max_upload_mb,
    queue_size: Annotated[
        int, option("queue_size", "How many questions may wait.", min=0, max=1000)
    ] = Sharing.queue_size,
) -> None:
    """Serve the page and the /compare API. This is the default command."""
    space = bool(os.environ.get("SPACE_ID"))
    sharing = Sharing(
        host=host or ("0.0.0.0" if space else Sharing.host),
        port=port,
        share=share,
        auth=None if auth is None else _login(auth),
        examples_only=examples_only,
        keep_minutes=keep_minutes,
        max_upload_mb=max_upload_mb,
        queue_size=queue_size,
        space=space,
        zero_gpu=on_zero_gpu(),
    )
    _serve(settings, sharing)


def _serve(settings: Settings, sharing: Sharing) -> None:
    from ui.server.serve import serve

    serve(settings, sharing)


def _login(auth: str) -> tuple[str, str]:
    user, _, password = auth.partition(":")
    if not user.strip() or not password:
        raise InputError("--auth (or FOURLENS_AUTH) must be USER:PASSWORD, with neither part empty.")
    return user.strip(), password

"""Closes what Gradio leaves open to every visitor: fetching a URL, and uploading when uploads are off."""

import json
import re
from contextlib import suppress

from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ui.server.sharing import UPLOADS_OFF, Sharing

CLOSED = re.compile(
    r"/gradio_api/(proxy=|file[=/]https?:|process_recording|deep_link|dev/)|^/monitoring", re.I
)
UPLOAD = re.compile(r"/gradio_api/upload/?$")
NO_URLS = "This server fetches no URL. Upload the file instead."


class Guard:
    def __init__(self, app: ASGIApp, sharing: Sharing) -> None:
        self.app, self.sharing = app, sharing

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await (await self._choose(scope, receive))(scope, receive, send)

    async def _choose(self, scope: Scope, receive: Receive) -> ASGIApp:
        if scope["type"] != "http":
            return self.app
        if CLOSED.search(scope["path"]):
            return _refusal(403, "This server does not offer that.")
        if scope["method"] != "POST":
            return self.app
        request = Request(scope, receive)
        limit = self.sharing.max_upload_mb * 2**20
        too_large = _refusal(413, f"That is larger than the limit of {self.sharing.max_upload_mb} MB.")
        if UPLOAD.search(scope["path"]):
            if self.sharing.examples_only:
                return _refusal(403, UPLOADS_OFF)
            # Gradio limits each file, but takes a thousand in one request.
            return too_large if int(request.headers.get("content-length", 0)) > 2 * limit else self.app
        body = bytearray()
        try:
            async for chunk in request.stream():
                body += chunk
                if len(body) > 2 * limit:  # a file grows by a third as a data URL
                    return too_large
        except ClientDisconnect:
            return _refusal(400, "The request was cut off.")
        return _refusal(422, NO_URLS) if names_a_url_as_file(body) else _replaying(bytes(body), self.app)


def names_a_url_as_file(body: bytes | bytearray) -> bool:
    """Gradio downloads any file object whose `path` is a URL, before a handler sees it."""
    objects: list[dict] = []
    with suppress(ValueError, RecursionError):  # not JSON, such as the login form
        json.loads(body, object_hook=objects.append)
    paths = (found.get("path") for found in objects)
    return any(isinstance(path, str) and path.lower().startswith(("http:", "https:")) for path in paths)


def _refusal(status: int, message: str) -> ASGIApp:
    return JSONResponse({"detail": message, "error": message}, status)


def _replaying(body: bytes, app: ASGIApp) -> ASGIApp:
    async def replay(scope: Scope, receive: Receive, send: Send) -> None:
        unread: list[Message] = [{"type": "http.request", "body": body}]

        async def body_first() -> Message:
            return unread.pop() if unread else await receive()

        await app(scope, body_first, send)

    return replay

"""Replaces the wikipedia package's requests, which use plain HTTP with no timeout and no status check."""

import json
import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from email.utils import parsedate_to_datetime
from functools import lru_cache
from typing import Any
from urllib.parse import urlsplit

import requests
import urllib3

from tools.tool import ToolError

WIKIPEDIA = "https://en.wikipedia.org/w/api.php"
CONNECT_SECONDS = 3.0
VISIT_SECONDS = 10.0  # for all the requests of one tool call
LONGEST_WAIT = 4.0  # a longer Retry-After is reported, and remembered, but not waited for
_MOST_REQUESTS = 12  # ends a loop of redirects
_LARGEST_REPLY = 4_000_000  # bytes
_ADVICE = "Answer without it."
_UNINTRODUCED = (
    "It allows 10 requests a minute until FOURLENS_WIKI_CONTACT is set to an e-mail or web address."
)


class Unavailable(ToolError):
    def __init__(self, reason: str, *, is_limited: bool = False) -> None:
        remedy = f" {_UNINTRODUCED}" if is_limited and not _contact() else ""
        super().__init__(f"Wikipedia {reason}.{remedy} {_ADVICE}")


@dataclass
class _Site:
    """What all visitors owe one wiki: at most three requests at once, and none before it has asked."""

    slots: threading.Semaphore = field(default_factory=lambda: threading.Semaphore(3))
    not_before: float = 0.0
    is_limited: bool = False  # the wait is for our rate, and not for its own load


@dataclass
class _Visit:
    url: str
    deadline: float
    requests: int = 0

    def seconds_left(self) -> float:
        if (left := self.deadline - time.monotonic()) <= 0:
            raise Unavailable("did not answer in time")
        return left


_visit: ContextVar[_Visit] = ContextVar("visit")


@contextmanager
def visiting(url: str | None) -> Iterator[None]:
    """Send this thread's requests to that wiki. The package's own address is a global, shared by all."""
    token = _visit.set(_Visit(api_url(url), time.monotonic() + VISIT_SECONDS))
    try:
        yield
    finally:
        _visit.reset(token)


def api_url(url: str | None) -> str:
    if not url:
        return WIKIPEDIA
    if not is_web_address(url):
        raise Unavailable("has a bad address: --wiki-url must look like https://host/w/api.php")
    return url if urlsplit(url).path.strip("/") else f"{url.rstrip('/')}/w/api.php"


def is_web_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
    except ValueError:
        return False
    return parts.scheme in ("http", "https") and bool(parts.hostname) and url.split() == [url]


def _contact() -> list[str]:
    """A Space has a page of its own, where its owner can be reached."""
    space = os.environ.get("SPACE_ID", "")
    contact = os.environ.get("FOURLENS_WIKI_CONTACT") or (space and f"https://huggingface.co/spaces/{space}")
    return contact.encode("ascii", "ignore").decode().split()


def user_agent() -> str:
    about = "; ".join(filter(None, ["a teaching app that compares prompting methods", *_contact()]))
    return f"Fourlens/0.1 ({about}) python-requests/{requests.__version__}"


def request(parameters: dict[str, Any]) -> dict[str, Any]:
    visit = _visit.get()
    visit.requests += 1
    if visit.requests > _MOST_REQUESTS:
        raise Unavailable("redirects that title in a circle")
    return _reply(visit.url, tuple(sorted({"action": "query", **parameters, "format": "json"}.items())))


@lru_cache(maxsize=8)
def _site(url: str) -> _Site:
    return _Site()


@lru_cache(maxsize=64)  # failures raise, so they are never cached
def _reply(url: str, parameters: tuple[tuple[str, Any], ...]) -> dict[str, Any]:
    try:
        reply = json.loads(_body(url, dict(parameters)))
    except (ValueError, RecursionError):
        reply = None
    if not isinstance(reply, dict):
        raise Unavailable("sent a reply that is not from a MediaWiki API")
    if error := reply.get("error"):
        code = str(error.get("code") if isinstance(error, dict) else error)
        raise Unavailable(f"reported an error ({' '.join(code.split())[:60]})")
    return reply


def _body(url: str, parameters: dict[str, Any]) -> bytes:
    site, visit = _site(url), _visit.get()
    for _ in range(2):
        wait = site.not_before - time.monotonic()
        if wait > min(LONGEST_WAIT, visit.seconds_left()):
            break
        time.sleep(max(wait, 0))
        if not site.slots.acquire(timeout=visit.seconds_left()):
            raise Unavailable("did not answer in time")
        try:
            response, body = _get(url, parameters, visit)
        finally:
            site.slots.release()
        if response.status_code == 200:
            return body
        if response.is_redirect:  # never followed: the query goes only where the operator said
            raise Unavailable("has moved: --wiki-url must be the address of its api.php")
        if response.status_code not in (429, 503):
            raise Unavailable(
                f"refused the request (HTTP {response.status_code})", is_limited=response.status_code == 403
            )
        site.is_limited = response.status_code == 429
        site.not_before = time.monotonic() + _retry_after(response.headers.get("Retry-After", ""))
    seconds = max(1, round(site.not_before - time.monotonic()))
    raise Unavailable(f"is busy and asks us to wait {seconds} s", is_limited=site.is_limited)


def _get(url: str, parameters: dict[str, Any], visit: _Visit) -> tuple[requests.Response, bytes]:
    left = visit.seconds_left()
    try:
        with requests.get(
            url,
            params=parameters,
            headers={"User-Agent": user_agent()},
            timeout=(min(CONNECT_SECONDS, left), left),
            allow_redirects=False,
            stream=True,
        ) as response:
            body = bytearray()
            while response.status_code == 200 and (piece := response.raw.read1(65536, decode_content=True)):
                body += piece
                visit.seconds_left()
                if len(body) > _LARGEST_REPLY:
                    raise Unavailable("sent a page that is too large")
            return response, bytes(body)
    except (requests.ReadTimeout, urllib3.exceptions.ReadTimeoutError):
        raise Unavailable("did not answer in time") from None
    except (requests.RequestException, urllib3.exceptions.HTTPError):
        raise Unavailable("cannot be reached") from None


def _retry_after(header: str) -> float:
    """Seconds to wait. The header is a count of seconds or a date."""
    try:
        seconds = int(header) if header.isdigit() else parsedate_to_datetime(header).timestamp() - time.time()
    except (ValueError, OverflowError):
        return 1.0
    return min(max(seconds, 0), 3600)

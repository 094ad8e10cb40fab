"""A small MediaWiki API on loopback, so that the real search tools can run with no network.

with LocalWiki({"Peru": "Peru is a country."}) as wiki:
    Settings(wiki_url=wiki.url)
"""

import json
import threading
import uuid
from collections.abc import Mapping
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self
from urllib.parse import parse_qsl, quote, urlsplit

_COMMON = {"a", "an", "and", "in", "of", "on", "the"}


class Handler(BaseHTTPRequestHandler):
    server: Any  # carries its `wiki`

    def do_GET(self) -> None:
        self.answer(dict(parse_qsl(urlsplit(self.path).query, keep_blank_values=True)))

    def answer(self, asked: dict[str, str]) -> None:
        self.send(200, {}, json.dumps({"query": self.server.wiki.query(asked)}))

    def send(self, status: int, headers: Mapping[str, str], body: str) -> None:
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_: Any) -> None:
        pass


class LocalWiki:
    handler = Handler

    def __init__(self, articles: Mapping[str, str]) -> None:
        self.articles = dict(articles)

    def __enter__(self) -> Self:
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), self.handler)
        self._server.wiki = self  # type: ignore[attr-defined]
        self.origin = f"http://127.0.0.1:{self._server.server_port}"
        # Ports recur, and replies are cached by address.
        self.url = f"{self.origin}/{uuid.uuid4().hex}/api.php"
        self._thread = threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._server.shutdown()
        self._server.server_close()
        self._thread.join()

    def query(self, asked: dict[str, str]) -> dict[str, Any]:
        if asked.get("list") == "search":
            titles = self.likely_titles(asked["srsearch"])[: int(asked["srlimit"])]
            return {"search": [{"title": title} for title in titles]}
        written = asked["titles"]
        title = written[:1].upper() + written[1:]
        reply = {"normalized": [{"from": written, "to": title}]} if title != written else {}
        return reply | self.titled(title, asked)

    def likely_titles(self, query: str) -> list[str]:
        """Titles that share words with the query, best first; failing that, articles that hold them all."""
        wanted = _words(query)
        overlap = {
            title: len(wanted & _words(title)) / len(wanted | _words(title) or "-") for title in self.articles
        }
        titles = sorted(filter(overlap.get, overlap), key=lambda title: -overlap[title])
        return titles or [title for title, text in self.articles.items() if wanted and wanted <= _words(text)]

    def titled(self, title: str, asked: dict[str, str]) -> dict[str, Any]:
        if title not in self.articles:
            return {"pages": {"-1": {"title": title, "missing": ""}}}
        return {"pages": {"1": self.page(title, asked)}}

    def page(self, title: str, asked: dict[str, str]) -> dict[str, Any]:
        page = {"title": title, "fullurl": f"{self.origin}/wiki/{quote(title.replace(' ', '_'))}"}
        if "extracts" in asked["prop"].split("|"):
            text = self.articles.get(title, "")
            page["extract"] = text.partition("\n\n==")[0] if "exintro" in asked else text
        return page


def _words(text: str) -> set[str]:
    return {word.strip(".,;:()") for word in text.casefold().split()} - _COMMON

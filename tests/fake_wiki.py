"""A MediaWiki API on loopback, with the faults that the real one has.

with FakeWiki() as wiki:
    Settings(wiki_url=wiki.url)
"""

import json
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, quote, urlsplit

ARTICLES = {
    "Finland": "Finland is a Nordic country. Its capital is Helsinki.\n\n== History ==\n"
    "Turku was the capital until 1812. Finland became independent in 1917.",
    "Island": "An island is land with water all round it.",
    "Linus Torvalds": "Linus B. Torvalds created the Linux kernel. He was born in Finland.",
    "Mercury (planet)": "Mercury is the planet nearest to the Sun.",
    "Mercury (element)": "Mercury is a metal that is liquid at room temperature.",
}


class FakeWiki:
    def __init__(self, articles=ARTICLES, *, extracts=True):
        self.articles = dict(articles)
        self.redirects = {"Suomi": "Finland"}
        self.ambiguous = {"Mercury": ["Mercury (planet)", "Mercury (element)"]}
        self.extracts = extracts  # a stock MediaWiki lacks them
        self.faults = []  # answered first, in order: (status, headers, body), "stall" or "drip"
        self.requests = []  # the parameters of each
        self.user_agents = set()
        self.closing = threading.Event()

    def __enter__(self):
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.wiki = self
        self.origin = f"http://127.0.0.1:{self._server.server_port}"
        self.url = (
            f"{self.origin}/{uuid.uuid4().hex}/api.php"  # ports recur, and replies are cached by address
        )
        self._thread = threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()
        self._thread.join()

    def query(self, asked):
        if asked.get("list") == "search":
            words = asked["srsearch"].lower().split()
            hits = [title for title, text in self.articles.items() if all(w in text.lower() for w in words)]
            hits += [title for title in self.articles if title.lower().split() == words and title not in hits]
            found = [{"title": title} for title in hits[: int(asked["srlimit"])]]
            return {"search": found} | ({"searchinfo": {"suggestion": "island"}} if "srinfo" in asked else {})
        written = asked["titles"]
        title = written[:1].upper() + written[1:]
        reply = {"normalized": [{"from": written, "to": title}]} if title != written else {}
        if title in self.redirects:
            return reply | {"redirects": [{"from": title, "to": self.redirects[title]}], "pages": {"1": {}}}
        if title not in self.articles and title not in self.ambiguous:
            return reply | {"pages": {"-1": {"title": title, "missing": ""}}}
        return reply | {"pages": {"1": self._page(title, asked)}}

    def _page(self, title, asked):
        page = {"title": title, "fullurl": f"{self.origin}/wiki/{quote(title.replace(' ', '_'))}"}
        text = self.articles.get(title, "")
        if title in self.ambiguous:
            page["pageprops"] = {"disambiguation": ""}
        if asked["prop"] == "extracts" and self.extracts:
            page["extract"] = text.partition("\n\n==")[0] if "exintro" in asked else text
        if asked["prop"] == "revisions":
            lines = [
                f"<h2>{line}</h2>" if line[:2] == "==" else f"<p>{line}</p>" for line in text.split("\n")
            ]
            options = [f"<li><a>{option}</a></li>" for option in self.ambiguous.get(title, [])]
            page["revisions"] = [{"*": "".join(lines + options)}]
        return page


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        wiki = self.server.wiki
        asked = dict(parse_qsl(urlsplit(self.path).query, keep_blank_values=True))
        wiki.requests.append(asked)
        wiki.user_agents.add(self.headers["User-Agent"])
        answer = wiki.faults.pop(0) if wiki.faults else (200, {}, json.dumps({"query": wiki.query(asked)}))
        if answer == "stall":
            wiki.closing.wait()
            return
        status, headers, body = (200, {}, "") if answer == "drip" else answer
        try:
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body.encode())
            while answer == "drip" and not wiki.closing.wait(0.02):
                self.wfile.write(b" ")
        except ConnectionError:
            pass  # the client gave up, as it should

    def log_message(self, *_):
        pass

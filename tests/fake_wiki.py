"""A MediaWiki API on loopback, with the faults that the real one has.

with FakeWiki() as wiki:
    Settings(wiki_url=wiki.url)
"""

import contextlib
import threading

from tests.local_wiki import Handler, LocalWiki

ARTICLES = {
    "Finland": "Finland is a Nordic country. Its capital is Helsinki.\n\n== History ==\n"
    "Turku was the capital until 1812. Finland became independent in 1917.",
    "Island": "An island is land with water all round it.",
    "Linus Torvalds": "Linus B. Torvalds created the Linux kernel. He was born in Finland.",
    "Mercury (planet)": "Mercury is the planet nearest to the Sun.",
    "Mercury (element)": "Mercury is a metal that is liquid at room temperature.",
}


class _FaultyHandler(Handler):
    def answer(self, asked):
        wiki = self.server.wiki
        wiki.requests.append(asked)
        wiki.user_agents.add(self.headers["User-Agent"])
        fault = wiki.faults.pop(0) if wiki.faults else None
        with contextlib.suppress(ConnectionError):  # the client gave up, as it should
            if fault is None:
                super().answer(asked)
            elif fault == "stall":
                wiki.closing.wait()
            elif fault == "drip":
                self.send(200, {}, "")
                while not wiki.closing.wait(0.02):
                    self.wfile.write(b" ")
            else:
                self.send(*fault)


class FakeWiki(LocalWiki):
    handler = _FaultyHandler

    def __init__(self, articles=ARTICLES, *, extracts=True):
        super().__init__(articles)
        self.redirects = {"Suomi": "Finland"}
        self.ambiguous = {"Mercury": ["Mercury (planet)", "Mercury (element)"]}
        self.extracts = extracts  # a stock MediaWiki lacks them
        self.faults = []  # answered first, in order: (status, headers, body), "stall" or "drip"
        self.requests = []  # the parameters of each
        self.user_agents = set()
        self.closing = threading.Event()

    def __exit__(self, *_):
        self.closing.set()
        super().__exit__()

    def query(self, asked):
        return super().query(asked) | ({"searchinfo": {"suggestion": "island"}} if "srinfo" in asked else {})

    def titled(self, title, asked):
        if title in self.redirects:
            return {"redirects": [{"from": title, "to": self.redirects[title]}], "pages": {"1": {}}}
        if title in self.ambiguous:
            return {"pages": {"1": self.page(title, asked) | {"pageprops": {"disambiguation": ""}}}}
        return super().titled(title, asked)

    def page(self, title, asked):
        page = super().page(title, asked)
        if not self.extracts:
            page.pop("extract", None)
        if asked["prop"] == "revisions":
            text = self.articles.get(title, "")
            lines = [
                f"<h2>{line}</h2>" if line[:2] == "==" else f"<p>{line}</p>" for line in text.split("\n")
            ]
            options = [f"<li><a>{option}</a></li>" for option in self.ambiguous.get(title, [])]
            page["revisions"] = [{"*": "".join(lines + options)}]
        return page

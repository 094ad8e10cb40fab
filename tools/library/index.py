"""Articles held in memory: found by title, and ranked by SQLite's full-text search when no title fits."""

import re
import sqlite3
import threading
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from difflib import get_close_matches
from typing import NamedTuple

from tools.wiki.reading import MOST_CANDIDATES, Article, ambiguous, no_such_title

_TITLE_WEIGHT = 4.0  # a word in the title counts as this many in the text
_COMMON = re.compile(r"an?|and|are|as|at|by|did|for|in|is|it|of|on|or|s|that|the|to|was|what|which|who")
_QUALIFIER = re.compile(r"\s*\([^()]*\)$")


class Entry(NamedTuple):
    title: str
    text: str  # a line like "== Heading ==" opens a section


class Index:
    def __init__(self, entries: Iterable[Entry]) -> None:
        self._rows: dict[str, int] = {}
        self._spelt_alike: dict[str, list[str]] = defaultdict(list)
        self._qualified: dict[str, list[str]] = defaultdict(list)  # "Jaws (film)" under "jaws"
        self._lock = threading.Lock()  # one connection serves every visitor's thread
        self._database = sqlite3.connect(":memory:", check_same_thread=False)
        self._database.execute(
            "CREATE VIRTUAL TABLE articles USING"
            " fts5(title, text, tokenize='porter unicode61 remove_diacritics 2')"
        )
        texts: dict[str, list[str]] = defaultdict(list)
        for title, text in entries:
            texts[title].append(text)
        for row, (title, parts) in enumerate(texts.items()):
            whole = "\n".join(dict.fromkeys(parts))  # entries of one title are one article
            self._database.execute(
                "INSERT INTO articles (rowid, title, text) VALUES (?, ?, ?)", (row, title, whole)
            )
            self._rows[title] = row
            self._spelt_alike[_plain(title)].append(title)
            if _QUALIFIER.search(title):
                self._qualified[_plain(_QUALIFIER.sub("", title))].append(title)

    def __len__(self) -> int:
        return len(self._rows)

    def find(self, query: str) -> Article:
        plain = _plain(query)
        titles = self._spelt_alike.get(plain) or self._qualified.get(plain, [])
        titles = [query] if query in self._rows else titles
        if len(titles) > 1:
            raise ambiguous(query, titles)
        if not titles:
            raise no_such_title(query, self._similar(query))
        [(text,)] = self._select("SELECT text FROM articles WHERE rowid = ?", self._rows[titles[0]])
        return Article.whole(titles[0], text)

    def _similar(self, query: str) -> list[str]:
        near = get_close_matches(_plain(query), self._spelt_alike, n=2, cutoff=0.85)
        titles = [title for plain in near for title in self._spelt_alike[plain]]
        # Each word is quoted, so that nothing in a query is read as FTS5's own syntax.
        words = [f'"{word}"' for word in re.findall(r"\w+", query.lower()) if not _COMMON.fullmatch(word)]
        if words:
            ranked = "SELECT title FROM articles(?) ORDER BY bm25(articles, ?, 1) LIMIT ?"
            found = self._select(ranked, " OR ".join(words), _TITLE_WEIGHT, MOST_CANDIDATES)
            titles += [title for (title,) in found]
        return list(dict.fromkeys(titles))[:MOST_CANDIDATES]

    def _select(self, statement: str, *values: object) -> list[tuple[str]]:
        with self._lock:
            return self._database.execute(statement, values).fetchall()


def _plain(title: str) -> str:
    """Without what Wikipedia's redirects forgive: capitals, accents, punctuation and a leading "the"."""
    letters = re.sub(r"[\u0300-\u036f'’]", "", unicodedata.normalize("NFKD", title.casefold()))
    return " ".join(re.findall(r"[^\W_]+[+#]*", letters)).removeprefix("the ") or letters

"""Articles held in memory: found by title, and ranked by SQLite's full-text search when no title fits."""

import html
import re
import sqlite3
import threading
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from rapidfuzz import fuzz, process

from tools.text import well_formed
from tools.wiki.reading import Article
from tools.wiki.refusals import MOST_CANDIDATES, ambiguous, no_such_title

_TITLE_WEIGHT = 4.0  # a word in the title counts as this many in the text
_COMMON = re.compile(r"an?|and|are|as|at|by|did|for|in|is|it|of|on|or|s|that|the|to|was|what|which|who")
_QUALIFIER = re.compile(r"\s*\([^()]*\)$")


class Entry(NamedTuple):
    title: str
    text: str  # a line like "== Heading ==" opens a section
    origin: str = ""  # tells it from another of the same title
    alias: str = ""  # such as its file's name


class Index:
    def __init__(self, entries: Iterable[Entry]) -> None:
        self._rows: dict[str, int] = {}
        self._spelt_alike: dict[str, list[str]] = defaultdict(list)
        self._known_as: dict[str, list[str]] = defaultdict(list)  # "Jaws (film)" under "jaws"
        self._lock = threading.Lock()  # one connection serves every visitor's thread
        self._database = sqlite3.connect(":memory:", check_same_thread=False)
        self._database.execute(
            "CREATE VIRTUAL TABLE articles USING"
            " fts5(title, text, tokenize='porter unicode61 remove_diacritics 2')"
        )
        for row, entry in enumerate(_told_apart(entries)):
            title, text = (well_formed(part) for part in entry[:2])
            self._database.execute(
                "INSERT INTO articles (rowid, title, text) VALUES (?, ?, ?)", (row, title, text)
            )
            self._rows[title] = row
            self._spelt_alike[plain(title)].append(title)
            for name in {plain(_QUALIFIER.sub("", title)), plain(entry.alias)} - {""}:
                self._known_as[name].append(title)

    def __len__(self) -> int:
        return len(self._rows)

    def find(self, query: str) -> Article:
        titles = self._spelt_alike.get(plain(query)) or self._known_as.get(plain(query), [])
        titles = [query] if query in self._rows else titles
        if len(titles) > 1:
            raise ambiguous(query, titles)
        if not titles:
            raise no_such_title(query, self._similar(query))
        [(text,)] = self._select("SELECT text FROM articles WHERE rowid = ?", self._rows[titles[0]])
        return Article.whole(titles[0], text)

    def _similar(self, query: str) -> list[str]:
        near = process.extract(
            plain(query), list(self._spelt_alike), scorer=fuzz.ratio, limit=2, score_cutoff=85
        )
        titles = [title for name, *_ in near for title in self._spelt_alike[name]]
        # Each word is quoted, so that nothing in a query is read as FTS5's own syntax.
        words = [f'"{word}"' for word in key_words(query)]
        if words:
            ranked = "SELECT title FROM articles(?) ORDER BY bm25(articles, ?, 1) LIMIT ?"
            found = self._select(ranked, " OR ".join(words), _TITLE_WEIGHT, MOST_CANDIDATES)
            titles += [title for (title,) in found]
        return list(dict.fromkeys(titles))[:MOST_CANDIDATES]

    def _select(self, statement: str, *values: object) -> list[tuple[str]]:
        with self._lock:
            return self._database.execute(statement, values).fetchall()


def _told_apart(entries: Iterable[Entry]) -> Iterator[Entry]:
    """Two texts under one title both stay, so that neither is read in mistake for the other."""
    by_title: dict[str, dict[str, Entry]] = defaultdict(dict)
    for entry in entries:
        by_title[entry.title].setdefault(entry.text, entry)
    for title, texts in by_title.items():
        for entry in texts.values():
            yield entry._replace(title=f"{title} ({entry.origin})", alias=title) if len(texts) > 1 else entry


def key_words(query: str) -> list[str]:
    return [word for word in re.findall(r"[^\W_]+", query.lower()) if not _COMMON.fullmatch(word)]


def plain(title: str) -> str:
    """Without what Wikipedia's redirects forgive: capitals, accents, punctuation and a leading "the"."""
    letters = re.sub(r"[\u0300-\u036f'’]", "", unicodedata.normalize("NFKD", html.unescape(title).casefold()))
    return " ".join(re.findall(r"[^\W_]+[+#]*", letters)).removeprefix("the ") or letters

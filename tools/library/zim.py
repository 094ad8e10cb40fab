"""A Kiwix ZIM file. It may hold all of Wikipedia, so it is searched in place, through its own indexes."""

import html
import posixpath
import re
import threading
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from tools.errors import InputError
from tools.library.index import key_words, plain
from tools.library.markup import from_html, from_plain
from tools.tool import ToolError
from tools.wiki.reading import Article
from tools.wiki.refusals import MOST_CANDIDATES, no_such_title

_SUGGESTIONS = 20  # among which a title is sought whatever its letter case
_REFRESH = re.compile(rb"""<meta http-equiv=["']refresh["'][^>]*?url='?([^#"]+?)'?[#"]""", re.IGNORECASE)


class Zim:
    def __init__(self, file: Path) -> None:
        try:
            from libzim.reader import Archive
        except ImportError as error:
            raise InputError("a ZIM file needs libzim. Install it with: pip install libzim") from error
        try:
            self._archive = Archive(file)
            self._count = self._archive.article_count or self._archive.entry_count
        except RuntimeError as error:
            raise InputError("it is damaged, cut short or not a ZIM file. Download it again.") from error
        self._lock = threading.Lock()  # its searchers are not safe to share between threads

    def __len__(self) -> int:
        return self._count

    def find(self, query: str) -> Article:
        try:
            with self._lock:
                item = self._titled(query)
                if item is None:
                    raise no_such_title(query, self._similar(query))
                title, content, is_html = item.title, bytes(item.content), "html" in item.mimetype
        except (RuntimeError, KeyError, UnicodeError) as error:
            raise ToolError("The library's file is damaged here. Answer without it.") from error
        text = content.decode(errors="replace")
        return Article.whole(title, (from_html if is_html else from_plain)(text)[1])

    def _titled(self, query: str) -> Any:
        """The article's item, past any redirect."""
        archive = self._archive
        spellings = dict.fromkeys([query, query[:1].upper() + query[1:], query.title()])
        entries = [archive.get_entry_by_title(one) for one in spellings if archive.has_entry_by_title(one)]
        entries = entries or [one for one in self._suggested(query) if plain(one.title) == plain(query)]
        items = (self._past_stub(entry.get_item()) for entry in entries)
        return next((item for item in items if item.mimetype.startswith(("text/html", "text/plain"))), None)

    def _past_stub(self, item: Any) -> Any:
        """Kiwix writes a redirect to a section as an empty page that sends the browser on."""
        if refresh := _REFRESH.search(bytes(item.content[:2000])):
            target = unquote(html.unescape(refresh[1].decode()))
            path = posixpath.normpath(posixpath.join(posixpath.dirname(item.path), target))
            if self._archive.has_entry_by_path(path):
                return self._archive.get_entry_by_path(path).get_item()
        return item

    def _similar(self, query: str) -> list[str]:
        words = key_words(query)
        # The file's indexes want every word, so a query that finds nothing is tried a word at a time.
        for wanted in filter(None, [" ".join(words), *sorted(words, key=len, reverse=True)[:3]]):
            if entries := [*self._suggested(wanted), *self._holding(wanted)]:
                return list(dict.fromkeys(entry.get_item().title for entry in entries))[:MOST_CANDIDATES]
        return []

    def _suggested(self, query: str) -> list[Any]:
        from libzim.suggestion import SuggestionSearcher

        paths = SuggestionSearcher(self._archive).suggest(query).getResults(0, _SUGGESTIONS)
        return list(map(self._archive.get_entry_by_path, paths))

    def _holding(self, words: str) -> list[Any]:
        from libzim.search import Query, Searcher

        if not self._archive.has_fulltext_index:
            return []
        paths = Searcher(self._archive).search(Query().set_query(words)).getResults(0, MOST_CANDIDATES)
        return list(map(self._archive.get_entry_by_path, paths))

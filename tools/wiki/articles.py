"""Finds and reads articles through the wikipedia package."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from typing import Any

from bs4 import BeautifulSoup, Tag

from tools.wiki import transport
from tools.wiki.reading import Article
from tools.wiki.refusals import MOST_CANDIDATES, ambiguous, no_such_title

_ABOUT = {"prop": "info|pageprops", "inprop": "url", "ppprop": "disambiguation", "redirects": ""}
_WITH_OPENING = {"prop": "info|pageprops|extracts", "explaintext": "", "exintro": ""}


def _request(parameters: dict[str, Any]) -> dict[str, Any]:
    """Wikipedia counts requests, so the one that finds a page also fetches its opening, into the cache."""
    is_about = parameters.get("prop") == _ABOUT["prop"]
    return transport.request(parameters | _WITH_OPENING if is_about else parameters)


# The package's inner module holds the names that its functions really use.
_package: Any = import_module("wikipedia.wikipedia")
_package._wiki_request = _request
_package.BeautifulSoup = partial(BeautifulSoup, features="html.parser")


def find_article(query: str, url: str | None) -> Article:
    """The article of exactly that title, whatever its letter case; otherwise a refusal that lists others."""
    with _visiting(url):
        page = _page(query[:1].upper() + query[1:] if url is None else query)  # as Wikipedia will write it
        if page is None:
            titles = _candidates(query, in_text_too=url is not None)
            same = [title for title in titles if title.casefold() == query.casefold()]
            page = _page(same[0]) if same else None
            if page is None:
                raise no_such_title(query, titles)
        link = page.url if transport.is_web_address(page.url) else None
        return Article(page.title, link, _text(page.title, introduction=True))


def whole_text(title: str, url: str | None) -> str:
    with _visiting(url):
        return _text(title, introduction=False)


@contextmanager
def _visiting(url: str | None) -> Iterator[None]:
    with transport.visiting(url):
        try:
            yield
        except (LookupError, TypeError, AttributeError, StopIteration, _package.WikipediaException):
            raise transport.Unavailable("sent a reply that cannot be read") from None


def _page(title: str) -> Any:
    if re.search(r"[#<>\[\]|{}]", title):  # no title holds these, and | would ask for two
        return None
    try:
        return _package.page(title, auto_suggest=False)
    except _package.DisambiguationError as several:
        options = [option for option in several.options if option.casefold() != title.casefold()]
        raise ambiguous(title, options) from None
    except (_package.PageError, KeyError, AssertionError):  # the last two: invalid titles, odd redirects
        return None


def _candidates(query: str, *, in_text_too: bool) -> list[str]:
    titles = _package.search.fn(query, results=MOST_CANDIDATES)  # .fn: past its unbounded cache
    if titles or not in_text_too:
        return titles
    # A stock MediaWiki searches only titles unless it is told otherwise.
    in_text = {"list": "search", "srwhat": "text", "srprop": "", "srlimit": MOST_CANDIDATES}
    return [hit["title"] for hit in transport.request({**in_text, "srsearch": query})["query"]["search"]]


def _text(title: str, *, introduction: bool) -> str:
    page = _only_page(
        {"titles": title} | (_ABOUT if introduction else {"prop": "extracts", "explaintext": ""})
    )
    if "extract" in page:
        return page["extract"].strip() or (_text(title, introduction=False) if introduction else "")
    # A stock MediaWiki has no TextExtracts extension, so read the rendered page.
    page = _only_page(
        {"prop": "revisions", "rvprop": "content", "rvparse": "", "rvlimit": 1, "titles": title}
    )
    soup = BeautifulSoup(page["revisions"][0]["*"], "html.parser")
    for clutter in soup.select("style, script, table, sup.reference, .mw-editsection, .toc, .references"):
        clutter.extract()
    blocks: list[Tag] = list(soup.select("p, li, dd")) or [soup]
    if introduction and (heading := soup.find("h2")):
        below = set(map(id, heading.find_all_next()))
        blocks = [block for block in blocks if id(block) not in below] or blocks
    return "\n".join(" ".join(block.get_text().split()) for block in blocks)


def _only_page(parameters: dict[str, Any]) -> dict[str, Any]:
    return next(iter(_request(parameters)["query"]["pages"].values()))

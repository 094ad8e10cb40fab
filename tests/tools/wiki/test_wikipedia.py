from concurrent.futures import ThreadPoolExecutor

import pytest
from PIL import Image

from tests.fake_wiki import FakeWiki
from tests.tool_cases import call
from tools.page.box import Box
from tools.page.content import Cell, Line, Page
from tools.tool import Context
from tools.wiki import transport
from tools.wiki.reading import sentences_of

pytestmark = pytest.mark.filterwarnings("error::bs4.GuessedAtParserWarning")


@pytest.fixture
def wiki():
    with FakeWiki() as fake:
        yield fake


@pytest.fixture
def context(wiki):
    return Context(wiki_url=wiki.url)


@pytest.mark.parametrize("query", ["Finland", "finland", "FINLAND", "suomi"])
def test_the_exact_title_comes_first_and_is_linked(wiki, context, query):
    result = call("search", query, context)
    assert result.link == f"{wiki.origin}/wiki/Finland"
    assert result.text == f"Finland: Finland is a Nordic country. Its capital is Helsinki. ({result.link})"
    assert all(agent.startswith("Fourlens/") for agent in wiki.user_agents)


@pytest.mark.parametrize(
    ("query", "advice"),
    [
        ("Linux kernel", "Search one of: Linus Torvalds."),
        ("Mercury", "ambiguous. Search one of: Mercury (planet); Mercury (element)."),
        ("Finland|Island", "Try a shorter name."),
        ("", "Write like"),
    ],
)
def test_a_miss_lists_candidates(context, query, advice):
    result = call("search", query, context)
    assert not result.ok
    assert advice in result.text


@pytest.mark.parametrize("extracts", [True, False])
def test_lookup_walks_through_the_whole_article(wiki, context, extracts):
    wiki.extracts = extracts
    assert "Turku" not in call("search", "Finland", context).text
    assert [call("lookup", "Capital", context).text for _ in range(3)] == [
        "Finland, match 1 of 2: Its capital is Helsinki.",
        "Finland, match 2 of 2: Turku was the capital until 1812.",
        "No more sentences hold 'capital' in Finland. Try another keyword.",
    ]
    assert "No sentence holds" in call("lookup", "(.*", context).text
    assert "capital" not in str(wiki.requests).lower()


def test_lookup_reads_only_this_paradigm_s_last_search(wiki, context):
    call("search", "Finland", context)
    assert "search[title] first" in call("lookup", "capital", Context(wiki_url=wiki.url)).text
    call("search", "Atlantis", context)
    assert not call("lookup", "capital", context).ok


def test_nothing_is_cut_without_a_mark(wiki, context):
    wiki.articles["Long"] = "This is one of many. " * 80 + "Then " + "on and " * 200 + "needle " + "on " * 200
    assert "one of many. […] lookup[keyword]" in call("search", "Long", context).text
    sentence = call("lookup", "needle", context).answers[0]
    assert sentence.startswith("[…] ") and sentence.endswith(" […]") and "needle" in sentence


def test_sentences_survive_abbreviations():
    text = "Dr. J. Smith saw 3.5 cases, e.g. Flu. It was 38 °C. It fell.\n== Next ==\nEnd"
    assert sentences_of(text) == ["Dr. J. Smith saw 3.5 cases, e.g. Flu.", "It was 38 °C.", "It fell.", "End"]


@pytest.mark.parametrize(
    ("fault", "why"),
    [
        ((403, {}, "Please set a user agent"), "HTTP 403"),
        ((500, {}, ""), "HTTP 500"),
        ((301, {"Location": "/elsewhere"}, ""), "has moved"),
        ((200, {}, "<html>Sign in</html>"), "not from a MediaWiki"),
        ((200, {}, '{"error": {"code": "maxlag", "info": "Lagged"}}'), "maxlag"),
        ((200, {}, " " * 5_000_000), "too large"),
        ("stall", "in time"),
        ("drip", "in time"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_fault_is_a_plain_observation_and_is_not_cached(wiki, context, monkeypatch, fault, why):
    wiki.faults.append(fault)
    with monkeypatch.context() as patch:
        patch.setattr(transport, "VISIT_SECONDS", 0.5 if isinstance(fault, str) else 10)
        result = call("search", "Finland", context)
    assert not result.ok
    assert why in result.text
    assert call("search", "Finland", context).ok


@pytest.mark.parametrize("body", ["{}", '{"query": {"pages": []}}', '{"query": 1}'])
def test_a_reply_of_the_wrong_shape(wiki, context, body):
    wiki.faults += [(200, {}, body)] * 2
    assert "cannot be read" in call("search", "Finland", context).text


def test_a_short_retry_after_is_waited_for(wiki, context, monkeypatch):
    waits = []
    monkeypatch.setattr(transport.time, "sleep", waits.append)
    wiki.faults.append((429, {"Retry-After": "3"}, "<html>Slow down</html>"))
    assert call("search", "Finland", context).ok
    assert 0 < max(waits) <= 3


@pytest.mark.parametrize("header", ["120", "Fri, 01 Jan 2100 00:00:00 GMT"])
def test_a_long_retry_after_holds_back_later_searches(wiki, context, header):
    wiki.faults.append((429, {"Retry-After": header}, ""))
    assert all("busy" in call("search", query, context).text for query in ("Finland", "Island"))
    assert len(wiki.requests) == 1


def test_a_circle_of_redirects_ends(wiki, context):
    wiki.redirects |= {"Ping": "Pong", "Pong": "Ping"}
    assert "circle" in call("search", "Ping", context).text


def test_no_network(wiki):
    with FakeWiki() as gone:
        pass
    result = call("search", "Finland", Context(wiki_url=gone.url))
    assert result.text == "Wikipedia cannot be reached. Answer without it."


def test_addresses():
    assert transport.api_url(None).startswith("https://")
    assert transport.api_url("http://127.0.0.1:81/") == "http://127.0.0.1:81/w/api.php"
    assert "--wiki-url" in call("search", "Finland", Context(wiki_url="not an address")).text


def test_a_repeated_search_is_answered_from_the_cache(wiki, context):
    first, asked = call("search", "Finland", context), len(wiki.requests)
    assert call("search", "Finland", context) == first
    assert len(wiki.requests) == asked


def test_two_wikis_at_once_are_not_mixed(wiki):
    with FakeWiki({"Finland": "Another text."}) as other, ThreadPoolExecutor(8) as pool:
        urls = [wiki.url, other.url] * 8
        results = pool.map(lambda url: call("search", "Finland", Context(wiki_url=url)), urls)
        assert ["Another" in result.text for result in results] == [False, True] * 8


def test_an_identifier_from_the_page_never_leaves(wiki):
    facts = [
        ("Name", "Ingrid Halvorsen", Box(0.1, 0.1, 0.5, 0.12)),
        ("MRN", "48213377", Box(0.1, 0.2, 0.4, 0.22)),
    ]
    page = Page(
        lines=[Line(text=f"{label}: {text}", box=box) for label, text, box in facts],
        cells=[Cell(label=label, text=text, box=box) for label, text, box in facts],
    )
    context = Context(wiki_url=wiki.url, image=Image.new("RGB", (8, 8)), read_page=lambda: page)
    for query in ("ingrid halvorsen", "patient 48213377"):
        assert call("search", query, context).text.startswith("Not sent")
    assert wiki.requests == []
    assert call("search", "Finland", context).ok


@pytest.mark.parametrize(
    ("query", "requests"), [("Finland", 1), ("finland", 1), ("Suomi", 2), ("Atlantis", 2)]
)
def test_a_search_of_wikipedia_spends_few_of_its_requests(wiki, monkeypatch, query, requests):
    monkeypatch.setattr(transport, "WIKIPEDIA", wiki.url)
    assert call("search", query, Context()).ok == (query != "Atlantis")
    assert len(wiki.requests) == requests


@pytest.mark.parametrize(
    ("status", "contact", "is_named"),
    [(429, "", True), (403, "", True), (503, "", False), (429, "a@b.example", False)],
)
def test_a_rate_limit_names_the_setting_that_lifts_it(wiki, context, monkeypatch, status, contact, is_named):
    monkeypatch.setenv("FOURLENS_WIKI_CONTACT", contact)
    wiki.faults.append((status, {"Retry-After": "50"}, ""))
    assert ("FOURLENS_WIKI_CONTACT" in call("search", "Finland", context).text) == is_named


def test_a_space_gives_its_own_page_as_the_contact(monkeypatch):
    monkeypatch.delenv("FOURLENS_WIKI_CONTACT", raising=False)
    monkeypatch.setenv("SPACE_ID", "ann/fourlens")
    assert "https://huggingface.co/spaces/ann/fourlens" in transport.user_agent()

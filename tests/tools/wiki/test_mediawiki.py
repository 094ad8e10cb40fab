"""search and lookup against a real MediaWiki, installed afresh on loopback.

apt install mediawiki php-cli php-sqlite3
FOURLENS_TEST_MEDIAWIKI=/usr/share/mediawiki pytest tests/tools/wiki/test_mediawiki.py
"""

import os
import socket
import subprocess
import time
from pathlib import Path

import pytest

from tests.conftest import free_port
from tests.tool_cases import call
from tools.tool import Context

MEDIAWIKI = os.environ.get("FOURLENS_TEST_MEDIAWIKI", "")
PAGES = {
    "Finland": "'''Finland''' is a Nordic country. Its capital is [[Helsinki]].\n\n"
    "== History ==\nTurku was the capital until 1812.",
    "Island": "An island is land with water all round it.",
    "Suomi": "#REDIRECT [[Finland]]",
}

pytestmark = pytest.mark.skipif(not MEDIAWIKI, reason="set FOURLENS_TEST_MEDIAWIKI to a MediaWiki folder")


@pytest.fixture(scope="module", params=["stock", "TextExtracts"])
def url(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("mediawiki")
    port = free_port()
    origin, settings = f"http://127.0.0.1:{port}", folder / "LocalSettings.php"
    environment = os.environ | {"MW_CONFIG_FILE": str(settings)}

    def maintain(script, *arguments, text=""):
        command = ["php", Path(MEDIAWIKI, "maintenance", script), *arguments]
        subprocess.run(command, input=text, text=True, env=environment, check=True, timeout=120)

    places = [f"--dbpath={folder}", f"--confpath={folder}", f"--server={origin}", "--scriptpath="]
    maintain("install.php", "--dbtype=sqlite", *places, "--pass=only-for-this-test", "Test", "Admin")
    if request.param != "stock":
        settings.write_text(f"{settings.read_text()}\nwfLoadExtension('{request.param}');\n")
    for title, text in PAGES.items():
        maintain("edit.php", title, text=text)
    with subprocess.Popen(["php", "-S", f"127.0.0.1:{port}", "-t", MEDIAWIKI], env=environment) as server:
        try:
            _wait_for(port)
            yield f"{origin}/api.php"
        finally:
            server.terminate()


def _wait_for(port):
    for _ in range(200):
        try:
            return socket.create_connection(("127.0.0.1", port)).close()
        except ConnectionRefusedError:
            time.sleep(0.1)
    pytest.fail("php did not start")


@pytest.mark.parametrize("query", ["Finland", "suomi"])
def test_search_then_lookup(url, query):
    context = Context(wiki_url=url)
    result = call("search", query, context)
    assert result.answers == ["Finland is a Nordic country.", "Its capital is Helsinki."]
    assert result.link.endswith("Finland")
    assert call("lookup", "Turku", context).answers == ["Turku was the capital until 1812."]


@pytest.mark.parametrize("query", ["Atlantis", "Special:Random", "a%20b", "Finland|Island"])
def test_titles_that_are_no_article(url, query):
    assert call("search", query, Context(wiki_url=url)).text.startswith("No article")


def test_a_miss_lists_candidates(url):
    assert call("search", "finLAND country", Context(wiki_url=url)).text.endswith("Search one of: Finland.")

"""search and lookup in a library on this machine."""

import json
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from bs4 import Tag
from hypothesis import given, settings
from hypothesis import strategies as st
from libzim.writer import Creator, Hint, Item, StringProvider

from tools.errors import InputError
from tools.library import opening
from tools.library.markup import from_html, from_markdown, from_plain
from tools.library.opening import open_library
from tools.tool import Context
from tools.toolbox import get_tool

ARTICLES = {
    "Peru": ("Peru is a country in South America. Its capital is Lima.", "Its currency is the sol."),
    "Mario Vargas Llosa": (
        "Mario Vargas Llosa was a novelist from Arequipa.",
        "He won a Nobel Prize in 2010.",
    ),
}


class Page(Item):
    def __init__(self, title, html):
        self.title, self.html = title, html

    def get_path(self):
        return self.title.replace(" ", "_")

    def get_title(self):
        return self.title

    def get_mimetype(self):
        return "text/html"

    def get_contentprovider(self):
        return StringProvider(self.html)

    def get_hints(self):
        return {Hint.FRONT_ARTICLE: True}


def as_html(title, first, later):
    box = '<table class="infobox"><tr><td>Clutter</td></tr></table>'
    note = '<sup class="reference">[1]</sup>'
    return f"<title>{title}</title><h1>{title}</h1>{box}<p>{first}{note}</p><h2>More</h2><p>{later}</p>"


def write_zim(path, articles, indexed=True):
    with Creator(path).config_indexing(indexed, "eng") as creator:
        for title, parts in articles.items():
            creator.add_item(Page(title, as_html(title, *parts)))
        if articles:
            creator.add_redirection("Piruw", "Piruw", "Peru", {Hint.FRONT_ARTICLE: True})
    return path


@pytest.fixture(scope="module")
def libraries(tmp_path_factory):
    root = tmp_path_factory.mktemp("libraries")
    for kind in ("md", "txt", "html"):
        (root / kind / "inner").mkdir(parents=True)
    records = [{"Title": title, "text": "\n== More ==\n".join(parts)} for title, parts in ARTICLES.items()]
    for number, (title, (first, later)) in enumerate(ARTICLES.items()):
        wrapped = first.replace(" a ", "\r\na ")
        (root / f"md/inner/{number}.MD").write_text(f"# {title}\n\n{wrapped}\n\n## More\n\n- **{later}**")
        (root / f"txt/{title.replace(' ', '_')}.txt").write_text(f"\ufeff{wrapped}\n\n== More ==\n{later}")
        (root / f"html/{number}.html").write_text(as_html(title, wrapped, later))
    (root / "lines.jsonl").write_text("\r\n\r\n".join(map(json.dumps, records)))
    (root / "list.json").write_text(json.dumps(records, indent=1))
    write_zim(root / "wiki.zim", ARTICLES)
    return root


def reader(path):
    context = Context(library=open_library(path))
    return lambda tool, argument: get_tool(tool)(argument, context)


def folder(tmp_path, files):
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return tmp_path


@pytest.mark.parametrize("kind", ["md", "txt", "html", "lines.jsonl", "list.json", "wiki.zim"])
def test_every_kind_of_library_reads_alike(libraries, kind):
    call = reader(libraries / kind)
    assert call("search", "pERU").text == f"Peru: {ARTICLES['Peru'][0]} […] lookup[keyword] reads more."
    found = call("lookup", "currency")
    assert (found.text, found.article) == ("Peru, match 1 of 1: Its currency is the sol.", "Peru")
    assert "No more sentences" in call("lookup", "currency").text
    for query in ("Llosa", "the novelist from Arequipa", "Arequipa zebra"):
        missed = call("search", query)
        assert not missed.ok and missed.text.endswith("Search one of: Mario Vargas Llosa.")
    assert "No article is open" in call("lookup", "born").text
    assert call("search", "zebra").text == "No article is titled 'zebra'. Try a shorter name."
    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(lambda _: reader(libraries / kind)("search", "Peru").ok, range(8)))


def test_a_zim_file_follows_redirects_and_needs_no_text_index(tmp_path):
    call = reader(write_zim(tmp_path / "bare.zim", ARTICLES, indexed=False))
    assert call("search", "Piruw").article == "Peru"
    assert call("search", "Mario").text.endswith("Search one of: Mario Vargas Llosa.")


def test_a_zim_files_redirect_to_a_section_gives_its_article(tmp_path):
    stub = """<html><head><meta http-equiv="refresh" content="0;URL='./Per%C3%BA#More'" /></head></html>"""
    with Creator(tmp_path / "stubs.zim") as creator:
        creator.add_item(Page("Perú", as_html("Perú", *ARTICLES["Peru"])))
        creator.add_item(Page("Sol", stub))
    found = reader(tmp_path / "stubs.zim")("search", "Sol")
    assert found.article == "Perú" and "South America" in found.text


def test_a_title_is_forgiven_what_a_redirect_would_be(tmp_path):
    titles = ["Jaws (film)", "The Hague", "Málaga", "C", "C++", "Mercury (planet)", "Mercury (element)"]
    call = reader(folder(tmp_path, {"a.json": json.dumps(dict.fromkeys(titles, "Words."))}))
    for query, title in {
        "jaws": "Jaws (film)",
        "Hague": "The Hague",
        '"malaga"': "Málaga",
        "c++": "C++",
    }.items():
        assert call("search", query).article == title
    assert call("search", "Mercury").text.endswith("one of: Mercury (planet); Mercury (element).")
    assert call("search", "Malagga").text.endswith("one of: Málaga.")


def test_two_guidelines_of_one_title_are_never_taken_for_each_other(tmp_path):
    call = reader(
        folder(tmp_path, {"adult/a.md": "# Fluids\nGive 500 mL", "child/a.md": "# Fluids\nGive 10 mL/kg"})
    )
    assert call("search", "fluids").text.endswith("one of: Fluids (adult/a.md); Fluids (child/a.md).")
    assert call("search", "Fluids (child/a.md)").answers == ["Give 10 mL/kg."]


def test_a_row_keeps_its_headings_and_a_power_stays_a_power(tmp_path):
    table = "# Doses\n\n| Drug | Dose |\n|--|--|\n| Examplin | 2 g |\n\nHold below 50 × 10<sup>9</sup>/L."
    found = reader(folder(tmp_path, {"ward_7.md": table}))("search", "ward 7")
    assert found.answers == ["Drug: Examplin; Dose: 2 g.", "Hold below 50 × 10^9/L."]


def test_a_changed_file_is_read_again_and_other_kinds_are_named(tmp_path):
    folder(tmp_path, {"a.txt": "Old.", "b.pdf": "%PDF", "c.txt": " ", ".DS_Store": b"\0"})
    assert open_library(tmp_path) is open_library(tmp_path)
    assert open_library(tmp_path).left_out == ("b.pdf", "c.txt")
    assert reader(folder(tmp_path, {"a.txt": "Newer."}))("search", "a").answers == ["Newer."]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", "", "holds no articles"),
        ("a.jsonl", '{"title": "A", "text": " "}', "holds no articles"),
        ("a.pdf", "%PDF", "holds no articles"),
        ("a.jsonl", '{"title": "A", "text": "B"}\n\n{"title": "C", "te', "line 3 is not whole JSON"),
        ("a.jsonl", '{"title": "A", "body": "B"}', "line 1 needs a title and a text"),
        ("a.json", '[{"title": "A", "text": "B"}, 3]', "article 2 needs a title and a text"),
        ("a.json", "[" * 100_000, "not whole JSON"),
        ("a.txt", "é".encode("latin-1"), "a.txt is not UTF-8"),
        ("a.txt", "a".encode("utf-16-le"), "a.txt is not UTF-8"),
        ("a.zim", "", "damaged"),
        ("a.zim", "not a ZIM file" * 20, "damaged"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_bad_library_is_refused_with_its_cause(tmp_path, name, content, message):
    with pytest.raises(InputError, match=message):
        open_library(folder(tmp_path, {name: content}) / name)


def test_missing_empty_cut_and_oversized_libraries(tmp_path, libraries, monkeypatch):
    with pytest.raises(InputError, match="nowhere cannot be read: No such file"):
        open_library(tmp_path / "nowhere")
    for empty in (lambda: tmp_path, lambda: write_zim(tmp_path / "empty.zim", {})):
        with pytest.raises(InputError, match="holds no articles"):
            open_library(empty())
    folder(tmp_path, {"cut.zim": (libraries / "wiki.zim").read_bytes()[:-2000], "a.txt": "Words."})
    with pytest.raises(InputError, match="cut short"):
        open_library(tmp_path / "cut.zim")
    monkeypatch.setitem(sys.modules, "libzim.reader", None)
    with pytest.raises(InputError, match="pip install libzim"):
        open_library(tmp_path / "cut.zim")
    monkeypatch.setattr(opening, "MOST_MEGABYTES", 0)
    with pytest.raises(InputError, match="must be a ZIM file"):
        open_library(tmp_path)


def test_damage_inside_a_zim_file_is_a_refusal(tmp_path, libraries):
    data = bytearray((libraries / "wiki.zim").read_bytes())
    at = data.index(b"\x28\xb5\x2f\xfd")  # the first compressed cluster
    data[at : at + 40] = bytes(40)
    folder(tmp_path, {"hurt.zim": bytes(data)})
    try:
        message = reader(tmp_path / "hurt.zim")("search", "Peru").text
    except InputError as refusal:
        message = str(refusal)
    assert "damaged" in message


PIECES = [*'"*():^-_|#\n \0\ud800é', "NEAR", "OR", "Peru", "<table>", "<tr>", "<th>", "<td>", "<h2>", "<!--"]


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_any_query_gets_a_reply_and_any_markup_gives_lines(libraries, text):
    for kind in ("md", "wiki.zim"):
        found = reader(libraries / kind)("search", text)
        assert found.ok or found.text.startswith(("No article is titled", "search needs"))
    for read in (from_html, from_markdown, from_plain):
        assert all(line.strip() for line in read(text.replace("\ud800", ""))[1].splitlines())


def test_no_section_is_sought_among_all_the_others(monkeypatch):
    sought, index = [], Tag.index
    monkeypatch.setattr(Tag, "index", lambda tag, child: sought.append(len(tag)) or index(tag, child))
    text = from_markdown("## Part\n\nOne\nline.\n\n| a |\n|--|\n| b |\n\n" * 200)[1]
    assert text.splitlines() == ["== Part ==", "One line.", "a: b."] * 200 and max(sought) < 20

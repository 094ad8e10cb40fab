"""Turns HTML, Markdown and plain text into an article: a paragraph a line, under "== Heading ==" lines."""

import re

from bs4 import BeautifulSoup, Tag
from markdown_it import MarkdownIt

_CLUTTER = (
    "title, style, script, nav, sup.reference, sup.mw-ref, .references, .mw-editsection, .toc, "
    ".infobox, .navbox, .sidebar, .hatnote, .shortdescription, .ambox, .thumb, figure"
)
_BLOCKS = "p, div, li, dt, dd, br, pre, blockquote, section, caption"
_BREAK = "\u2029"  # ends a paragraph, which a line break in the markup does not
_BULLET = re.compile(r"[-*•]|\d+[.)] |==")
_FULL_LINE = 55  # characters; a shorter line ended where its writer chose


def from_html(markup: str | bytes) -> tuple[str, str]:
    """The title, which may be empty, and the text."""
    soup = BeautifulSoup(markup, "html.parser")
    named = soup.find("h1") or soup.find("title")
    title = _words(named.extract()) if named else ""
    # Elements are emptied and refilled in place: to take one out, its place among its siblings is sought.
    for clutter in soup.select(_CLUTTER):
        clutter.clear()
    for power in soup.select("sup"):  # or 10⁹ would read 109
        power.insert(0, "^" * bool(re.fullmatch(r"[-−]?\d+", power.get_text())))
    for block in soup.select(_BLOCKS):
        block.insert(0, _BREAK)
        block.append(_BREAK)
    for table in reversed(soup.select("table")):  # inner ones first
        table.string = _BREAK.join(["", *_rows(table), ""])
    for heading in soup.select("h1, h2, h3, h4, h5, h6"):
        heading.string = f"{_BREAK}== {_words(heading)} =={_BREAK}"
    lines = (" ".join(line.split()) for line in soup.get_text().split(_BREAK))
    return title, "\n".join(map(_ended, filter(None, lines)))


def from_markdown(text: str) -> tuple[str, str]:
    without_front_matter = re.sub(r"\A---\n.*?\n---\n", "", text, flags=re.DOTALL)
    return from_html(MarkdownIt().enable("table").render(without_front_matter))


def from_plain(text: str) -> tuple[str, str]:
    """A sentence that an editor wrapped over several lines is joined again."""
    paragraphs: list[list[str]] = []
    before = ""
    for line in map(str.strip, text.splitlines()):
        runs_on = line[:1].islower() or (len(before) >= _FULL_LINE and before[-1] not in ".!?:=")
        if before and line and runs_on and not _BULLET.match(line):
            paragraphs[-1].append(line)
        elif line:
            paragraphs.append([line])
        before = line
    return "", "\n".join(_ended(" ".join(lines)) for lines in paragraphs)


def _rows(table: Tag) -> list[str]:
    """A row is read alone, so each cell takes its column's heading along."""
    rows = [row.select("th, td") for row in table.select("tr")]
    has_heads = len(rows) > 1 and all(cell.name == "th" for cell in rows[0])
    heads = list(map(_words, rows[0])) if has_heads else []
    lines = [_words(caption) for caption in table.select("caption")]
    for row in rows[has_heads:]:
        names = heads if len(heads) == len(row) else [""] * len(row)
        cells = zip(names, map(_words, row), strict=True)
        lines.append("; ".join(f"{name}: {text}" if name else text for name, text in cells if text))
    return lines


def _words(tag: Tag) -> str:
    return " ".join(tag.get_text().split())


def _ended(line: str) -> str:
    """Items of a list are shown one after another, and must not run together."""
    return f"{line}." if line[-1].isalnum() or line[-1] in "%)" else line

"""Opens the library that --library names. It is read once, and again only if its files change."""

import os
from dataclasses import dataclass
from functools import lru_cache
from importlib.resources import files
from pathlib import Path

from tools.errors import InputError
from tools.library.index import Index
from tools.tool import ToolError
from tools.wiki.reading import Article, Library

EXAMPLES = "examples"  # names the library that ships
MOST_MEGABYTES = 200  # of text, which is held in memory. A ZIM file has no limit
_KINDS = "a ZIM file, a JSONL file, or a folder of .txt, .md or .html files"


@dataclass(frozen=True)
class Opened:
    name: str  # without its folders, since a saved run holds it
    articles: Library
    left_out: tuple[str, ...] = ()  # files of other kinds, and files with no text

    def find(self, query: str) -> Article:
        return self.articles.find(query)


def open_library(given: str | os.PathLike[str] | None) -> Opened | None:
    """Raises InputError."""
    if not given:
        return None
    path = Path(given).expanduser()
    is_shipped = given == EXAMPLES
    if is_shipped:
        path = Path(str(files("sample_images") / "articles.json"))
    try:
        path = path.resolve(strict=True)
        stamps = tuple((file, (stat := file.stat()).st_size, stat.st_mtime_ns) for file in _files_under(path))
        return _opened(path, EXAMPLES if is_shipped else path.name, stamps)
    except OSError as error:
        what = f"The library {given}" if not path.is_dir() else error.filename
        raise InputError(f"{what} cannot be read: {error.strerror}.") from error
    except InputError as error:
        raise InputError(f"The library {given} cannot be used: {error}") from error


@dataclass(frozen=True)
class Damaged:
    name: str
    why: str

    def find(self, query: str) -> Article:
        raise ToolError("Search is unavailable: the library is damaged or gone. Answer without it.")


def library_or_damaged(given: str | os.PathLike[str] | None) -> Opened | Damaged | None:
    """For answering: a library that cannot be opened fails its searches, and nothing else."""
    try:
        return open_library(given)
    except InputError as error:
        return Damaged(Path(given or "").name, str(error))


def _files_under(path: Path) -> list[Path]:
    """Hidden files, and the lock files of editors, are no articles."""
    if not path.is_dir():
        return [path]

    def refuse(error: OSError) -> None:
        raise error

    found = []
    for folder, inner, names in os.walk(path, onerror=refuse):
        inner[:] = [name for name in inner if not name.startswith((".", "__MACOSX"))]
        found += [Path(folder, name) for name in names if not name.startswith((".", "~$"))]
    return sorted(filter(Path.is_file, found))


@lru_cache(maxsize=2)
def _opened(path: Path, name: str, stamps: tuple[tuple[Path, int, int], ...]) -> Opened:
    from tools.library.files import SUFFIXES, entries_in  # the parsers load on first use
    from tools.library.zim import Zim

    articles: Index | Zim
    if path.suffix.lower() == ".zim" and path.is_file():
        articles, left_out = Zim(path), []
    else:
        sizes = {file: size for file, size, _ in stamps if file.suffix.lower() in SUFFIXES}
        if sum(sizes.values()) > MOST_MEGABYTES * 1e6:
            raise InputError(f"it holds over {MOST_MEGABYTES} MB of text. A larger one must be a ZIM file.")
        root = path if path.is_dir() else path.parent
        names = {file: file.relative_to(root).as_posix() for file, *_ in stamps}
        entries = {file: [e for e in entries_in(file, names[file]) if e.text.strip()] for file in sizes}
        left_out = [names[file] for file in names if not entries.get(file)]
        articles = Index(entry for some in entries.values() for entry in some)
    if not len(articles):
        raise InputError(f"it holds no articles. Give {_KINDS}.")
    return Opened(name, articles, tuple(left_out))

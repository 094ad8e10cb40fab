"""The options that several commands share, defined once."""

import inspect
import math
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, get_type_hints

import typer

from agent.comparison import check_request
from agent.settings import Settings, is_web_address
from tools.clinical.measures import read_measures
from tools.errors import InputError
from tools.library.opening import Damaged, library_or_damaged
from tools.page.lookup.aliases import load_aliases
from tools.toolbox import own_tools
from ui.cli.terminal import complain

SETTINGS_HELP = {
    "backend": "What runs the model. auto: the server if given, MLX on Apple silicon, onnx for SmolVLM on a "
    "CPU, else transformers.",
    "model": "A Hugging Face id, a folder, or a name on the server. Left out: the default for this machine.",
    "base_url": "An OpenAI-compatible server, such as http://127.0.0.1:8000/v1.",
    "server_grammar": "The kind of grammar that the server takes, to hold a small model to form.",
    "protocol": "How the model writes its steps. auto: taught with an adapter, else free.",
    "boxes": "How the model writes coordinates. Left out: as its family does.",
    "offline": "Send no search anywhere. Only a --library can then be searched.",
    "wikipedia": "Send searches to Wikipedia even when the question is about a page of your own.",
    "text_only": "Send the model no image. The tools still read the page for it.",
    "wiki_url": "The api.php of a MediaWiki to search in place of Wikipedia.",
    "max_steps": "The most steps that an acting paradigm may take.",
    "time_limit": "Seconds that one comparison may take.",
    "adapter": "A LoRA adapter, as `fourlens teach` writes. Left out: the shipped one, for SmolVLM-500M.",
    "tools": "A Python file whose TOOL or TOOLS join the built-in tools. It is run as code.",
    "aliases": "A CSV file of your own names for labels. Each row lists names that mean the same.",
    "measures": "A TOML file of your own measures, each a formula over a page's labels.",
    "library": "A ZIM file, a JSONL file or a folder of articles, searched in place of Wikipedia. "
    "examples: the small one that ships.",
}
PANEL = "Model (each also as FOURLENS_<NAME>, such as FOURLENS_BASE_URL)"
METAVARS = {
    "model": "ID_OR_FOLDER",
    "protocol": "auto|taught|free|native",
    "base_url": "URL",
    "wiki_url": "URL",
    "time_limit": "SECONDS",
    "adapter": "DIR|none",
    "tools": "FILE.py",
    "aliases": "FILE.csv",
    "measures": "FILE.toml",
    "library": "PATH|examples",
}

ImageFiles = Annotated[
    list[Path] | None, typer.Option("--image", metavar="FILE", help="A picture or a PDF. Repeat it for more.")
]
PageChoice = Annotated[
    str | None, typer.Option("--pages", metavar="1-3|all", help="Several pages of each PDF or TIFF.")
]
PageNumber = Annotated[int, typer.Option("--page", min=1, metavar="N", help="The page of a PDF or TIFF.")]
AsJson = Annotated[bool, typer.Option("--json", help="Write JSON, and nothing else, to standard output.")]
RunFile = Annotated[Path | None, typer.Option("--out", metavar="RUN.json", help="Save the run here.")]
ParadigmNames = Annotated[str, typer.Option("--paradigms", metavar="NAMES", help="Names joined by commas.")]
THE_FOUR = "direct,cot,act,react"


def option(name: str, help: str, **more: Any) -> Any:
    """`--some-name`, also read from FOURLENS_SOME_NAME."""
    more.setdefault("envvar", f"FOURLENS_{name.upper()}")
    return typer.Option(f"--{name.replace('_', '-')}", help=help, show_envvar=False, **more)


def takes_settings(command: Callable[..., None]) -> Callable[..., None]:
    """Replace a command's `settings` parameter with one option for each field of Settings."""
    kinds = get_type_hints(Settings) | {"protocol": str}  # Settings has its own words for a wrong one
    shared = [
        inspect.Parameter(
            name,
            inspect.Parameter.KEYWORD_ONLY,
            default=getattr(Settings, name),
            annotation=Annotated[
                kind, option(name, SETTINGS_HELP[name], metavar=METAVARS.get(name), rich_help_panel=PANEL)
            ],
        )
        for name, kind in kinds.items()
    ]

    @wraps(command)
    def with_settings(**given: Any) -> None:
        settings = Settings(**{name: given.pop(name) for name in kinds})
        command(settings=_checked(settings), **given)

    own = [p for p in inspect.signature(command).parameters.values() if p.name != "settings"]
    with_settings.__signature__ = inspect.Signature(own + shared)  # type: ignore[attr-defined]
    with_settings.__annotations__ = {parameter.name: parameter.annotation for parameter in own + shared}
    return with_settings


def paradigm_names(joined: str) -> tuple[str, ...]:
    names = tuple(dict.fromkeys(joined.lower().replace(",", " ").split()))
    check_request("any question", names)
    return names


def _checked(settings: Settings) -> Settings:
    for flag, url in (("--base-url", settings.base_url), ("--wiki-url", settings.wiki_url)):
        if url is not None and not is_web_address(url):
            raise InputError(f"{flag} must be a web address that starts with http:// or https://.")
    if settings.backend == "server" and not settings.base_url:
        raise InputError("--backend server needs --base-url, such as http://127.0.0.1:8000/v1.")
    if settings.max_steps < 1:
        raise InputError("--max-steps must be at least 1.")
    if not 0 < settings.time_limit < math.inf:
        raise InputError("--time-limit must be a number of seconds above 0.")
    own_tools(settings.tools)  # a broken file is found before the model loads
    load_aliases(settings.aliases)
    read_measures(settings.measures)
    if settings.library and settings.wiki_url:
        raise InputError("Give --library or --wiki-url, not both: only one of them is searched.")
    library = library_or_damaged(settings.library)
    if isinstance(library, Damaged):
        if not Path(settings.library or "").expanduser().exists():
            raise InputError(library.why)
        complain(f"{library.why} Searches will be refused.")
    elif library and (left := library.left_out):
        named = ", ".join(left[:3]) + (f" and {len(left) - 3} more" if left[3:] else "")
        complain(f"Left out of the library, as empty or not text, Markdown, HTML or JSON: {named}.")
    return settings

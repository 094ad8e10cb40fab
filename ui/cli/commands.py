"""The command line. Each command imports what it needs when it runs, so that the others start quickly."""

import os
import sys
from collections.abc import Sequence
from typing import Annotated, NoReturn

import typer

from agent.backends.protocol import BackendError
from tools.errors import InputError
from ui.cli import ask, branch, check, doctor, evals, export, serve, teach
from ui.cli.terminal import INTERRUPTED, complain

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
COMMANDS = (
    serve.serve,
    ask.ask,
    branch.branch,
    check.check,
    ask.tool,
    evals.evaluate,
    evals.generate,
    evals.record,
    export.export,
    evals.site,
    evals.bench,
    teach.teach,
    teach.drills,
    doctor.doctor,
)
for command in COMMANDS:
    # `fourlens tool calc -5+3` has an argument that looks like an option.
    lenient = {"ignore_unknown_options": command is ask.tool}
    app.command({"evaluate": "eval"}.get(command.__name__), context_settings=lenient)(command)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import PackageNotFoundError, version

        try:
            print(f"fourlens {version('fourlens')}")
        except PackageNotFoundError:
            print("fourlens, from its source folder")
        raise typer.Exit


@app.callback()
def fourlens(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """One vision-language model answers four ways: Direct, chain of thought, Act-only and ReAct.

    Without a command, it serves the page. For teaching, not for patient care.
    """


def run(arguments: Sequence[str]) -> int:
    """Run a command line, and return its exit status."""
    arguments = ["--help"] if list(arguments) == ["-h"] else list(arguments)
    if not arguments or (arguments[0].startswith("-") and arguments[0] not in ("--help", "--version")):
        arguments.insert(0, "serve")
    try:
        return app(arguments, prog_name="fourlens", standalone_mode=False) or 0
    except typer.TyperException as misuse:
        complain(f"{misuse.format_message().rstrip('.')}. See fourlens --help.".replace("?.", "?"))
        return 2
    except InputError as refusal:
        complain(str(refusal))
        return 2
    except BackendError as fault:
        complain(str(fault))
        return 1
    except OSError as fault:
        complain(f"{fault.filename}: {fault.strerror}." if fault.filename else str(fault))
        return 1
    except (KeyboardInterrupt, typer.Abort):
        return INTERRUPTED


def main() -> NoReturn:
    status = run(sys.argv[1:])
    if status == INTERRUPTED:
        sys.stdout.flush()
        os._exit(status)  # an orderly exit would wait for a download, or for the model's current pass
    sys.exit(status)

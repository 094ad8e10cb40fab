"""The command line. What is slow to import waits for the command that needs it."""

import os
import sys
from collections.abc import Sequence
from typing import Annotated, NoReturn

import typer

from agent.backends.protocol import BackendError
from tools.errors import InputError
from ui.cli import ask, evals, export, serve, teach, tool
from ui.cli.terminal import INTERRUPTED, complain

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
for command in (serve.serve, ask.ask, ask.branch, ask.check, export.export, export.site, evals.doctor):
    app.command()(command)
app.command(context_settings={"ignore_unknown_options": True})(tool.tool)  # as in `tool calc -5+3`
app.command("eval")(evals.evaluate)
for command in (evals.generate, evals.record, evals.bench, teach.teach, teach.drills):
    app.command()(command)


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

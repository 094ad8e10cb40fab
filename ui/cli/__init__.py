"""The command line."""

from tools.moved import names_in

__getattr__ = names_in("ui.cli.commands")

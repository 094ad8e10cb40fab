"""The ways of answering. Every `Paradigm` that a file here defines is on offer, with no list to join."""

from importlib import import_module
from pkgutil import iter_modules

from agent.paradigm import Paradigm

FOUR = ("direct", "cot", "act", "react")  # the default view; the rest are challengers

_FOUND = {
    value.name: value
    for module in iter_modules(__path__)
    for value in vars(import_module(f"{__name__}.{module.name}")).values()
    if isinstance(value, Paradigm)
}
PARADIGMS = {name: _FOUND[name] for name in FOUR} | _FOUND

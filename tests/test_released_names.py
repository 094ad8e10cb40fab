"""Programs written against release 25c8113 keep working. The fixture lists what that release offered."""

import inspect
import json
import subprocess
import sys
from importlib import import_module
from operator import attrgetter

import pytest

from tests import ROOT
from tools.moved import MOVED

RELEASED = json.loads((ROOT / "tests/fixtures/released-names.json").read_text(encoding="utf-8"))


def call_as_released(function, parameters):
    """Bind the old arguments by name, and again by place. A `*` stands before those that have no place."""
    signature = inspect.signature(inspect.unwrap(function))
    signature = signature.replace(parameters=[p for p in signature.parameters.values() if p.name != "self"])
    placed, _, named = (part.split() for part in parameters.partition("*"))
    named = [name for name in named if name not in getattr(function, "model_computed_fields", ())]
    signature.bind(**dict.fromkeys([*placed, *named]))
    assert list(signature.parameters)[: len(placed)] == placed


@pytest.mark.parametrize("module", RELEASED)
def test_a_released_module_keeps_its_names_and_arguments(module):
    broken = []
    for entry in RELEASED[module]:
        name, bracket, parameters = entry.removesuffix(")").partition("(")
        try:
            found = attrgetter(name)(import_module(module))
            if bracket:
                call_as_released(found, parameters)
        except (AttributeError, TypeError, AssertionError, ValueError) as fault:
            broken.append(f"{entry}: {fault}")
    assert broken == []


@pytest.mark.parametrize("old", MOVED)
def test_an_old_path_gives_the_very_same_module(old):
    assert import_module(old) is import_module(MOVED[old])


@pytest.mark.parametrize(
    "first_line",
    ["from agent.guided.parts import split_question", "import evals.summary", "from ui import export"],
)
def test_an_old_path_works_as_a_programs_first_import(first_line):
    subprocess.run([sys.executable, "-c", first_line], cwd=ROOT, check=True)

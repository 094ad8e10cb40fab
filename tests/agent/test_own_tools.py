"""A tool of one's own, made from the recipe in docs/architecture.md."""

import json
import re
import shlex
from dataclasses import replace

import pytest

from agent import collect, compare
from agent.parser import action_is_complete, parse_step
from agent.settings import Settings
from tests import ROOT
from tests.agent.protocols.test_taught_protocol import taught
from tests.scripted import playing
from tests.ui.cli.conftest import fourlens  # noqa: F401 (a fixture)
from tools.errors import InputError
from tools.toolbox import load_tools

DOCS = (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8")
RECIPE, COMMANDS = re.findall(r"```\w+\n(.*?)```", DOCS.partition("## A tool")[2], re.DOTALL)[:2]
CALL = "anion_gap[140, 100, 18]"


@pytest.fixture
def file(tmp_path):
    (tmp_path / "anion_gap.py").write_text(RECIPE, encoding="utf-8")
    return tmp_path / "anion_gap.py"


def ask(backend, tools, protocol="auto", question="Na 140, Cl 100, HCO3 18. Gap?"):
    settings = Settings(offline=True, protocol=protocol)
    return collect(compare(question, backend=backend, settings=settings, paradigms=["act"], tools=tools))


def test_the_recipe_works_as_written(fourlens, file):  # noqa: F811
    fourlens.backend = playing(f"Action: {CALL}", "Action: finish[22 mmol/L]")
    for command in COMMANDS.splitlines():
        status, out, _ = fourlens(*shlex.split(command)[1:])
        assert status == 0 and "Anion gap = 22 mmol/L" in out
    [tool] = load_tools(file)
    assert any(tool.doc in request.messages[0].text for request in fourlens.backend.requests)


@pytest.mark.parametrize("protocol", ["free", "native", "taught"])
def test_it_runs_under_every_open_protocol(file, protocol):
    script = (CALL, "finish[22]")
    backend = taught(*script) if protocol == "taught" else playing(*(f"Action: {one}" for one in script))
    step = ask(backend, load_tools(file), protocol, f"Gap? {CALL}").traces["act"].steps[0]
    assert (step.value, step.source) == (22, "calculated")
    request = backend.requests[0]
    assert "Gap? anion_gap (140, 100, 18)" in request.messages[0].text
    assert "anion_gap" in (request.grammar or json.dumps(request.tools) + request.messages[0].text[:-40])


@pytest.mark.parametrize(
    "reply",
    [
        CALL,
        "Action: anion_gap: 140, 100, 18\n",
        '{"name": "anion_gap", "arguments": {"chloride": 100, "bicarbonate": 18, "sodium": 140}}',
        '{"tool": "anion_gap", "bicarbonate": 18, "sodium": 140, "chloride": 100}',
        'Action: anion_gap(bicarbonate="18", sodium="140", chloride="100")\n',
    ],
)
def test_the_parser_knows_it(file, reply):
    tools = {tool.name: tool for tool in load_tools(file)}
    step = parse_step(reply, tools)
    assert f"{step.tool}[{step.argument}]" == CALL and action_is_complete(reply, tools)


def test_a_run_says_when_the_model_cannot_use_it(file):
    backend = taught("finish[1]")
    assert re.search("not learnt to use anion_gap.*fourlens teach", ask(backend, file).notice)
    assert ask(backend, file, "free").notice == ""
    backend.info = replace(backend.info, taught_tools=("calc", "anion_gap"))
    assert ask(backend, file).notice == ""


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("def (", "SyntaxError"),
        ("\nimport no_such_module", "ModuleNotFoundError in line 2"),
        ("raise SystemExit", "SystemExit"),
        ("TOOL = 3", "must define TOOL"),
        (RECIPE.replace('name="anion_gap"', 'name="calc"'), "clashes with calc"),
        (RECIPE.replace('name="anion_gap"', 'name="finish"'), "clashes with finish"),
        (RECIPE.replace('name="anion_gap"', 'name="Anion Gap"'), "lower-case"),
        (RECIPE.replace('"calculated"', '"guessed"'), "its source"),
    ],
    ids=range(8),
)
def test_a_broken_file_gets_one_message(file, code, words):
    file.write_text(code, encoding="utf-8")
    with pytest.raises(InputError, match=words):
        load_tools(file)


def test_faults_reach_the_command_line_as_one_message(fourlens, file):  # noqa: F811
    status, _, err = fourlens("ask", "Why?", "--tools", "absent.py")
    assert (status, fourlens.loads) == (2, []) and "absent.py cannot be read" in err
    file.write_text(RECIPE.replace("gap = sodium", "gap = 1 / 0 + sodium"), encoding="utf-8")
    status, _, err = fourlens("tool", "anion_gap", "1, 2, 3", "--tools", file)
    assert status == 1 and "ZeroDivisionError in line 11" in err

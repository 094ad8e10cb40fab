"""What the tests of the text tools and the parser share."""

import json
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

from tools.tool import Context
from tools.toolbox import get_tool

QUICK = settings(
    max_examples=250, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)


def cases(name):
    lines = (Path(__file__).parent / "cases" / f"{name}.jsonl").read_text(encoding="utf-8").splitlines()
    return [pytest.param(case, id=case["id"]) for case in map(json.loads, lines)]


def call(name, argument, context=None):
    result = get_tool(name)(argument, context or Context())
    assert result.text
    assert all(answer in result.text for answer in result.answers)
    assert result.ok or (result.value is None and not result.answers)
    return result


def jumbles(*pieces):
    """Random text, and random runs of pieces that mean something to the code under test."""
    return st.text(max_size=60) | st.lists(st.sampled_from(pieces), max_size=14).map("".join)

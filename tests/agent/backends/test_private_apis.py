"""The private parts of Python and torch that we use. Run these before lifting a cap in pyproject.toml."""

import tomllib
from re import _parser

import pytest
import torch
from torch.nn import functional

from teach.training.kernels import Dense, fastest_dtype
from tests import ROOT


def test_both_are_capped():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    [torch_range] = [
        needed for needed in project["optional-dependencies"]["torch"] if needed.startswith("torch>")
    ]
    assert "<" in torch_range
    assert "<" in project["requires-python"]


def test_pythons_parser_names_its_operators_as_gbnf_expects():
    parsed = list(_parser.parse(r"a[^b].[c-d\d](e)(?:fg|hi)j*"))
    names = ["LITERAL", "NOT_LITERAL", "ANY", "IN", "SUBPATTERN", "BRANCH", "MAX_REPEAT"]
    assert [str(operator) for operator, _ in parsed] == names
    assert parsed[-1][1][:2] == (0, _parser.MAXREPEAT)


@pytest.fixture
def layer():
    torch.manual_seed(0)
    return torch.nn.Linear(64, 32).requires_grad_(False), torch.randn(3, 64)


@pytest.mark.parametrize("gelu", [False, True])
def test_the_packed_product_equals_the_public_one(layer, gelu):
    linear, x = layer
    wanted = functional.gelu(linear(x), approximate="tanh") if gelu else linear(x)
    got = Dense(linear.to(fastest_dtype()), gelu=gelu)(x)
    torch.testing.assert_close(got.float(), wanted, atol=0.03, rtol=0)

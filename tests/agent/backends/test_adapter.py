"""Made-up adapters on a tiny model: merging them, choosing them, and refusing them."""

import json
import threading
from contextlib import closing
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file, save_file

from agent.backends import adapter as adapters
from agent.backends import load
from agent.backends.adapter import CONFIG, WEIGHTS, read_adapter
from agent.backends.defaults import LAST_RESORT, Machine
from agent.backends.local.torch_engine import load_model
from agent.backends.protocol import BackendError, Message, Request
from agent.protocols import choose_protocol
from agent.settings import Settings
from tests import tiny_models

WEIGHT = "model.text_model.layers.1.self_attn.q_proj"
A, B = (f"base_model.model.{WEIGHT}.lora_{factor}.weight" for factor in "AB")


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return tiny_models.build("idefics3", tmp_path_factory.mktemp("model"))


@pytest.fixture(autouse=True)
def small_machine(monkeypatch):
    monkeypatch.setattr(load, "this_machine", lambda: Machine(2, 8))


@pytest.fixture
def folder(tmp_path, model):
    torch.manual_seed(1)
    folder = tmp_path / "mine"
    folder.mkdir()
    save_file({A: torch.randn(2, 64).bfloat16(), B: torch.randn(64, 2).bfloat16()}, folder / WEIGHTS)
    (folder / CONFIG).write_text(json.dumps({"r": 2, "lora_alpha": 4, "base_model_name_or_path": model}))
    (folder / "teaching.json").write_text('{"tools": ["calc"]}')
    return folder


def usage(backend):
    with closing(backend):
        return list(backend.generate(Request((Message("user", "ab ac"),), 6), threading.Event()))[-1]


def test_merging_adds_the_scaled_product(model, folder):
    adapter = read_adapter(folder)
    plain, merged = (load_model(model, "cpu", torch.float32, one)[0] for one in (None, adapter))
    change = merged.get_submodule(WEIGHT).weight - plain.get_submodule(WEIGHT).weight
    torch.testing.assert_close(change, torch.tensor(2 * adapter.tensors[B] @ adapter.tensors[A]))


def test_every_engine_uses_it_and_reports_its_doubt(model, folder):
    backend = load.load_backend(Settings(model=model, adapter=str(folder)))
    assert backend.info.adapter.startswith("mine@") and backend.info.taught_tools == ("calc",)
    pairs = [
        (backend, load.load_backend(Settings(model=model))),
        (load.load_backend(Settings("transformers", model, adapter=one)) for one in (str(folder), None)),
    ]
    for with_it, without in (map(usage, pair) for pair in pairs):
        assert with_it.log_probability != without.log_probability
        assert 0 < with_it.least_probability < 1 and " or " in with_it.wavered


@pytest.mark.parametrize(
    ("options", "adapter", "protocol"),
    [
        ({}, "shipped", "taught"),
        ({"protocol": "free"}, "", "free"),
        ({"adapter": "none"}, "", "free"),
        ({"adapter": "none", "protocol": "taught"}, "", "taught"),
    ],
)
def test_the_shipped_one_is_only_for_taught_steps(model, folder, monkeypatch, options, adapter, protocol):
    monkeypatch.setattr("agent.backends.adapter.SHIPPED", folder)
    monkeypatch.setattr(adapters, "is_taught_model", lambda *_: True)
    settings = Settings(model=model, **options)
    with closing(load.load_backend(settings)) as backend:
        assert backend.info.adapter.partition("@")[0] == adapter
        assert choose_protocol(backend.info, settings).name == protocol


def test_the_shipped_one_is_only_for_its_own_model(tmp_path):
    def taught(model, kind="idefics3", width=960):
        config = {"model_type": kind, "text_config": {"hidden_size": width, "num_hidden_layers": 32}}
        return adapters.is_taught_model(str(model), config)

    assert taught(LAST_RESORT) and taught(tmp_path)
    assert not (taught("acme/SmolVLM-500M") or taught(tmp_path, "smolvlm") or taught(tmp_path, width=576))


def with_tensors(change):
    return lambda folder: save_file(load_file(folder / WEIGHTS) | change, folder / WEIGHTS)


def with_config(**fields):
    return lambda folder: (folder / CONFIG).write_text(json.dumps({"r": 2, "lora_alpha": 4} | fields))


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda folder: folder.rename(folder.with_name("gone")), "no adapter folder"),
        (lambda folder: (folder / WEIGHTS).unlink(), "is missing"),
        (lambda folder: (folder / WEIGHTS).write_bytes((folder / WEIGHTS).read_bytes()[:-9]), "cut short"),
        (lambda folder: (folder / CONFIG).write_text("{"), "not a JSON object"),
        (with_tensors({A: torch.full((2, 64), torch.nan)}), "not finite"),
        (with_tensors({A: torch.zeros(2, 96)}), "does not fit"),
        (with_tensors({"stray": torch.zeros(1)}), "pair"),
        (with_config(r=4), "rank"),
        (with_config(lora_alpha="4"), "lora_alpha"),
        (with_config(use_dora=True), "plain LoRA"),
        (with_config(base_model_name_or_path=LAST_RESORT), "was made for"),
    ],
)
def test_a_bad_one_is_refused_before_the_model_loads(model, folder: Path, monkeypatch, spoil, words):
    monkeypatch.setattr(load, "_start", None)
    spoil(folder)
    with pytest.raises(BackendError, match=words):
        load.load_backend(Settings(model=model, adapter=str(folder)))


@pytest.mark.parametrize("options", [{"backend": "mlx"}, {"backend": "server"}])
def test_neither_mlx_nor_a_server_takes_one(folder, options):
    with pytest.raises(BackendError, match="cannot be used"):
        load.load_backend(Settings(adapter=str(folder), **options))

"""Families, defaults, downloads, and falling from one default to the next."""

import json
import os
import subprocess
import sys
from types import SimpleNamespace

import huggingface_hub
import pytest
from PIL import Image

from agent.backends import load
from agent.backends.defaults import (
    GIB,
    LAST_RESORT,
    WORK_BYTES,
    Machine,
    default_models,
    room_for_states,
    this_machine,
)
from agent.backends.download import fetch
from agent.backends.families import GEMMA4, QWEN2, QWEN3, SMOLVLM, family_of, fit
from agent.backends.protocol import BackendError, ModelInfo, Usage
from agent.settings import Settings


@pytest.mark.parametrize(
    ("model", "model_type", "name", "boxes", "small"),
    [
        ("mlx-community/gemma-4-31b-it-4bit", None, "gemma4", "yx1000", False),
        ("gemma4:e2b", None, "gemma4", "yx1000", False),
        ("google/gemma-3-4b-it", None, "gemma3", "yx1000", False),
        ("mlx-community/Qwen3.8-27B-4bit", None, "qwen3", "xy1000", False),
        ("Qwen/Qwen3-VL-30B-A3B-Instruct", None, "qwen3", "xy1000", False),
        ("Qwen/Qwen3.5-0.8B", None, "qwen3", "xy1000", True),
        ("qwen2.5vl:3b", None, "qwen2.5", "pixels", False),
        ("models/gemma-4/SmolVLM-500M-Instruct-Q8_0.gguf", None, "smolvlm", "auto", True),
        ("./my-finetune", "qwen2_5_vl", "qwen2.5", "pixels", False),
        ("distilled-from-gemma-4", "qwen3_5", "qwen3", "xy1000", False),
        ("google/medgemma-4b-it", "gemma3", "gemma3", "yx1000", False),
        ("medgemma-4b-it", None, "unknown", "auto", False),
    ],
)
def test_a_family_is_known_from_the_config_or_else_the_name(model, model_type, name, boxes, small):
    family = family_of(model, {"model_type": model_type} if model_type else None)
    assert (family.name, family.boxes, family.small) == (name, boxes, small)


@pytest.mark.parametrize(
    ("size", "family", "shown"),
    [
        ((3000, 1500), SMOLVLM, (1024, 512)),
        ((300, 200), GEMMA4, (300, 200)),
        ((1200, 1600), QWEN2, (952, 1260)),
        ((9000, 2), QWEN3, (1280, 32)),
    ],
)
def test_an_image_is_fitted_once(size, family, shown):
    fitted = fit(Image.new("L", size), family)
    assert (fitted.size, fitted.mode) == (shown, "RGB")
    assert fit(fitted, family) is fitted


@pytest.mark.parametrize(
    ("machine", "backend", "model"),
    [
        (Machine(12, 32, mlx=True), "mlx", "mlx-community/gemma-4-31b-it-4bit"),
        (Machine(12, 32, mlx=True, working_set=21.3), "mlx", "mlx-community/gemma-4-31b-it-4bit"),
        (Machine(12, 32, mlx=True, working_set=19), "mlx", "mlx-community/Qwen3.5-9B-4bit"),
        (Machine(12, 24, mlx=True, working_set=21), "mlx", "mlx-community/gemma-4-31b-it-4bit"),
        (Machine(8, 16, mlx=True), "mlx", "mlx-community/Qwen3.5-9B-4bit"),
        (Machine(8, 8, mlx=True), "mlx", "mlx-community/Qwen3.5-2B-4bit"),
        (Machine(4, 32, gpu_memory=23.6), "transformers", "Qwen/Qwen3.5-9B"),
        (Machine(8, 15.5), "transformers", "Qwen/Qwen3.5-2B"),
        (Machine(8, 8), "onnx", LAST_RESORT),
        (Machine(4, 64), "onnx", LAST_RESORT),
        (Machine(16, 64, torch=False), "onnx", LAST_RESORT),
    ],
)
def test_the_default_follows_the_machine(machine, backend, model):
    models = default_models(machine)
    assert (models[0], models[-1]) == (model, LAST_RESORT)
    config = {"vision_config": {}, "model_type": "idefics3" if model == LAST_RESORT else "other"}
    assert load._library_for(model, config, machine, "auto", adapted=False) == backend


def test_saved_states_stay_within_a_macs_working_set():
    weights, working_set = 18_400_000_000, 22_900_000_000
    room = room_for_states(32 * GIB, working_set, weights)
    assert room > GIB and weights + WORK_BYTES + room == working_set
    assert room_for_states(128 * GIB, 96 * GIB, weights) == 128 * GIB // 10
    assert room_for_states(24 * GIB, 16 * GIB, weights) == 0


@pytest.fixture
def opened(monkeypatch):
    """A 16 GB Mac where the 9B model cannot be fetched, and the 4B one loads but writes nothing."""
    backends = []

    def open_model(model, *_):
        if "9B" in model:
            raise BackendError(f"{model} could not be downloaded.")
        reply = [*([] if "4B" in model else ["Red"]), Usage("", 1, 1, 0.0)]
        backend = SimpleNamespace(info=ModelInfo(model, "mlx", QWEN3, True, "here"), closed=False)
        backend.generate = lambda request, _: setattr(backend, "asked", request) or iter(reply)
        backend.close = lambda: setattr(backend, "closed", True)
        backends.append(backend)
        return backend

    monkeypatch.setattr(load, "this_machine", lambda: Machine(8, 16, mlx=True))
    monkeypatch.setattr(load, "_open", open_model)
    return backends


def test_a_default_gives_way_and_says_why(opened):
    info = load.load_backend(Settings()).info
    assert info.model == "mlx-community/Qwen3.5-2B-4bit"
    assert "9B-4bit could not be downloaded" in info.notice and "4B-4bit failed its start-up" in info.notice
    assert [backend.closed for backend in opened] == [True, False]
    assert opened[0].asked.messages[0].images[0].width == QWEN3.longest_side


def test_a_named_model_is_never_swapped(opened):
    with pytest.raises(BackendError, match="could not be downloaded"):
        load.load_backend(Settings(model="mlx-community/Qwen3.5-9B-4bit"))
    assert not opened


def test_nothing_is_generated_at_start_up_on_zero_gpu(opened, monkeypatch):
    monkeypatch.setenv("SPACES_ZERO_GPU", "true")
    assert "4B" in load.load_backend(Settings()).info.model


@pytest.mark.parametrize(
    ("config", "words"),
    [
        (None, "no config.json"),
        ("{", "cannot be read"),
        (json.dumps({"model_type": "llama"}), "not a vision"),
    ],
)
def test_a_folder_that_is_no_vision_model_is_named(tmp_path, monkeypatch, config, words):
    monkeypatch.setattr(load, "this_machine", lambda: Machine(2, 8))
    if config:
        (tmp_path / "config.json").write_text(config)
    with pytest.raises(BackendError, match=words):
        load.load_backend(Settings(model=str(tmp_path)))


@pytest.fixture
def library_for(tmp_path, monkeypatch):
    def library_for(machine, model_type, asked):
        (tmp_path / "config.json").write_text(json.dumps({"model_type": model_type, "vision_config": {}}))
        monkeypatch.setattr(load, "this_machine", lambda: machine)
        monkeypatch.setattr(load, "_engine_in", lambda *_: None)
        monkeypatch.setattr(
            load,
            "_start",
            lambda library, *_: SimpleNamespace(info=ModelInfo("", library, SMOLVLM, True, "")),
        )
        return load.load_backend(Settings(asked, str(tmp_path))).info.backend

    return library_for


@pytest.mark.parametrize(
    ("machine", "model_type", "asked", "library"),
    [
        (Machine(2, 8, torch=False), "idefics3", "auto", "onnx"),
        (Machine(2, 8), "idefics3", "auto", "onnx"),
        (Machine(2, 8), "idefics3", "transformers", "transformers"),
        (Machine(2, 8), "qwen3_5", "auto", "transformers"),
        (Machine(2, 8, gpu_memory=8), "idefics3", "auto", "transformers"),
        (Machine(2, 8, gpu_memory=8), "idefics3", "onnx", "onnx"),
        (Machine(8, 16, mlx=True, torch=False), "qwen3_5", "auto", "mlx"),
    ],
)
def test_the_library_follows_the_model_and_the_machine(library_for, machine, model_type, asked, library):
    assert library_for(machine, model_type, asked) == library


@pytest.mark.parametrize(
    ("model_type", "asked", "words"),
    [
        ("idefics3", "transformers", "pip install '.[torch]'"),
        ("qwen3_5", "auto", "pip install '.[torch]'"),
        ("qwen3_5", "onnx", "runs SmolVLM alone"),
    ],
)
def test_without_torch_one_line_says_what_is_needed(library_for, model_type, asked, words):
    with pytest.raises(BackendError) as refusal:
        library_for(Machine(2, 8, torch=False), model_type, asked)
    assert words in str(refusal.value) and "\n" not in str(refusal.value)


def test_zero_gpu_without_torch_runs_smolvlm_on_the_cpu(library_for, monkeypatch):
    monkeypatch.setenv("SPACES_ZERO_GPU", "true")
    monkeypatch.setattr("agent.backends.defaults.has_torch", lambda: False)
    machine = this_machine()
    assert default_models(machine) == [LAST_RESORT]
    assert library_for(machine, "idefics3", "auto") == "onnx"


def test_a_missing_folder_is_not_looked_for_on_the_hub(tmp_path):
    with pytest.raises(BackendError, match="neither a folder nor a model id"):
        fetch(str(tmp_path / "absent"))


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """The hub's client, replaced by one that writes into a cache of the real layout."""
    shards = {f"model-0000{number}-of-00002.safetensors": 600_000_000 for number in (1, 2)}
    small = dict.fromkeys(["config.json", "tokenizer.json", "preprocessor_config.json"], 10)
    hub = SimpleNamespace(files=shards | small | {"model.onnx": 10**9}, fetched=[], calls=0, fail_at=None)
    repository = tmp_path / "models--acme--vision"
    (snapshot := repository / "snapshots" / "abc").mkdir(parents=True)
    (repository / "refs").mkdir()
    (repository / "refs" / "main").write_text("abc")

    def listing(*_):
        hub.calls += 1
        return [huggingface_hub.RepoFile(path=name, size=size, oid="") for name, size in hub.files.items()]

    def download(model, name, tqdm_class):
        if name == hub.fail_at:
            raise ConnectionError
        with tqdm_class(total=hub.files[name], initial=0) as bar:
            bar.update(hub.files[name] // 2)
        hub.fetched.append(name)
        (snapshot / name).write_text('{"model_type": "acme", "vision_config": {}}')
        return str(snapshot / name)

    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(huggingface_hub.HfApi, "model_info", lambda *_, **__: None)
    monkeypatch.setattr(huggingface_hub.HfApi, "list_repo_tree", listing)
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    monkeypatch.setattr("shutil.disk_usage", lambda _: SimpleNamespace(free=5 * 10**9))
    return hub


def test_a_download_shows_its_size_and_is_made_once(hub):
    progress = []
    folder = fetch("acme/vision", progress.append)
    done = [step.done_bytes for step in progress]
    assert done == sorted(done) and 300_000_030 in done
    assert progress[-1] == load.Progress("Downloading acme/vision (1.2 GB)", 1_200_000_030, 1_200_000_030)
    assert "model.onnx" not in hub.fetched
    assert fetch("acme/vision") == folder and hub.calls == 1


def test_an_interrupted_download_is_not_taken_for_a_whole_one(hub):
    hub.fail_at = "model-00002-of-00002.safetensors"
    with pytest.raises(BackendError, match="cannot be reached"):
        fetch("acme/vision")
    hub.fail_at = None
    assert (fetch("acme/vision") / "model-00002-of-00002.safetensors").exists()


def test_a_model_that_needs_torch_is_refused_before_its_weights_are_fetched(hub, monkeypatch):
    monkeypatch.setattr(load, "this_machine", lambda: Machine(2, 8, torch=False))
    with pytest.raises(BackendError, match="acme/vision needs the torch extra"):
        load.load_backend(Settings(model="acme/vision"))
    assert hub.fetched == ["config.json"]


def test_a_broken_mlx_is_named_before_any_weights_are_fetched(hub, monkeypatch):
    monkeypatch.setattr(load, "this_machine", lambda: Machine(8, 32, mlx=True))
    monkeypatch.setitem(sys.modules, "agent.backends.local.mlx_engine", None)
    with pytest.raises(BackendError, match="on the mlx backend"):
        load.load_backend(Settings(model="acme/vision"))
    assert hub.fetched == ["config.json"]


def test_a_full_disk_is_named_before_the_download(hub):
    hub.files["model-00001-of-00002.safetensors"] = 18 * 10**9
    with pytest.raises(BackendError, match="needs 18.6 GB of disk, and 5.0 GB is free"):
        fetch("acme/vision")
    assert not hub.fetched


@pytest.mark.parametrize(("chosen", "policy"), [({}, "PASSIVE"), ({"OMP_WAIT_POLICY": "ACTIVE"}, "ACTIVE")])
def test_torch_is_told_not_to_spin_before_it_is_imported(chosen, policy):
    code = "import os, sys, agent.backends; print(os.environ['OMP_WAIT_POLICY'], 'torch' in sys.modules)"
    env = {name: value for name, value in os.environ.items() if name != "OMP_WAIT_POLICY"} | chosen
    assert subprocess.check_output([sys.executable, "-c", code], env=env, text=True) == f"{policy} False\n"

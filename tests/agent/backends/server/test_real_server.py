"""A comparison through a real OpenAI-compatible server: `transformers serve`, on loopback."""

import os
import socket
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from PIL import Image

from agent import compare
from agent.backends.download import fetch
from agent.backends.load import load_backend
from agent.events import collect
from agent.settings import Settings
from tests.conftest import free_port, wait_until

MODEL = "HuggingFaceTB/SmolVLM-256M-Instruct"


@pytest.fixture
def served(tmp_path):
    """The server's address, and the model's name there. It keeps the real weights, but looks at one tile."""
    folder, port = tmp_path / "SmolVLM-256M-Instruct", free_port()
    folder.mkdir()
    for file in fetch(MODEL).iterdir():
        if file.name == "preprocessor_config.json":
            (folder / file.name).write_text(file.read_text().replace("2048", "512"))
        else:
            (folder / file.name).symlink_to(file.resolve())
    command = [Path(sys.executable).with_name("transformers"), "serve", folder, "--dtype", "float32"]
    command += ["--host", "127.0.0.1", "--port", str(port)]
    log = tmp_path / "server.log"
    with log.open("w") as output:
        server = subprocess.Popen(
            command, stdout=output, stderr=output, env=os.environ | {"HF_HUB_OFFLINE": "1"}
        )

    def listening():
        assert server.poll() is None, log.read_text()
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    try:
        wait_until(listening, 240)
        yield f"http://127.0.0.1:{port}/v1", str(folder)
    finally:
        server.kill()
        server.wait()


@pytest.mark.model
@pytest.mark.slow
def test_a_comparison_runs_through_transformers_serve(served, monkeypatch):
    monkeypatch.setattr("agent.protocols.free.MAX_TOKENS", 16)  # or this model rambles for minutes
    url, model = served
    settings = Settings(backend="server", base_url=url, model=model, offline=True, max_steps=1)
    with closing(load_backend(settings)) as backend:
        red = Image.new("RGB", (256, 256), "red")
        run = collect(compare("What colour is this image?", red, backend=backend, settings=settings))
    assert (run.backend, run.protocol) == ("server", "free")
    assert "red" in run.traces["direct"].answer.lower()
    for trace in run.traces.values():  # so small a model may well fail the format, but the harness must not
        assert trace.outcome not in ("error", "cancelled"), trace.detail
        assert trace.cost.prompt_tokens > 64 and trace.cost.output_tokens > 0

"""What Fourlens leaves on the machine that runs it."""

import os
import subprocess
import sys

import pytest

from tests import ROOT
from ui.server.uploads import private_upload_folder

KILLED = """
import os
from ui.server.uploads import private_upload_folder
with private_upload_folder() as folder:
    (folder / "chart.png").touch()
    os._exit(0)
"""


def test_a_restart_removes_the_uploads_of_a_killed_server_and_no_other(tmp_path, monkeypatch):
    monkeypatch.setenv("GRADIO_TEMP_DIR", str(tmp_path))
    (alive := tmp_path / f"fourlens-uploads-{os.getppid()}-x").mkdir()
    subprocess.run([sys.executable, "-c", KILLED], cwd=ROOT, check=True)
    assert len(list(tmp_path.rglob("chart.png"))) == 1
    with private_upload_folder() as own:
        assert set(tmp_path.iterdir()) == {alive, own}


@pytest.mark.parametrize("package", ["agent", "tools"])
def test_onnxruntime_writes_no_device_id(tmp_path, package):
    home = {"HOME": str(tmp_path), "PATH": os.environ["PATH"]}
    code = f"import {package}, os; assert os.environ['ORT_DISABLE_TELEMETRY'] == '1'; import onnxruntime"
    subprocess.run([sys.executable, "-c", code], cwd=ROOT, env=home, check=True)
    assert list(tmp_path.iterdir()) == []

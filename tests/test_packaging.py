"""What an installed copy and a Space need."""

import os
import re
import shutil
import subprocess
import sys
import tomllib
import zipfile
from importlib.metadata import packages_distributions
from pathlib import Path

import grimp
import pytest
import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parent.parent
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
REQUIRED = {requirement.name: requirement for requirement in map(Requirement, PROJECT["dependencies"])}
FOR_A_GPU = PROJECT["optional-dependencies"]["torch"]
PACKAGES = ("agent", "evals", "sample_images", "synth", "teach", "tools", "ui")


def test_requirements_txt_is_in_step_with_pyproject():
    lines = (ROOT / "requirements.txt").read_text(encoding="utf-8").splitlines()
    assert [line for line in lines if not line.startswith("#")] == PROJECT["dependencies"]
    assert [line.removeprefix("# ") for line in lines[-len(FOR_A_GPU) :]] == FOR_A_GPU


def test_torch_is_left_to_its_extra():
    assert not REQUIRED.keys() & {Requirement(line).name for line in FOR_A_GPU}


@pytest.mark.parametrize(
    ("system", "gpu_status", "asked", "installed"),
    [
        ("Linux x86_64", 9, [], "'.'"),
        ("Linux x86_64", 0, [], "'.[torch]'"),
        ("Darwin arm64", 127, [], "'.[torch]'"),
        ("Linux x86_64", 127, ["EXTRAS=torch"], "'.[torch]'"),
    ],
)
def test_make_adds_torch_for_a_gpu(tmp_path, system, gpu_status, asked, installed):
    for name, body in {"uname": f"echo {system}", "nvidia-smi": f"exit {gpu_status}"}.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{body}\n")
        (tmp_path / name).chmod(0o755)
    command = ["make", "--dry-run", "setup", f"VENV={tmp_path / 'venv'}", *asked]
    path = {"PATH": f"{tmp_path}{os.pathsep}{os.environ['PATH']}"}
    assert f"--editable {installed}\n" in subprocess.check_output(command, cwd=ROOT, text=True, env=path)


def test_mlx_is_required_on_apple_silicon_only():
    machines = [("darwin", "arm64"), ("darwin", "x86_64"), ("linux", "aarch64")]
    marker = REQUIRED["mlx-vlm"].marker
    applies = [marker.evaluate({"sys_platform": system, "platform_machine": cpu}) for system, cpu in machines]
    assert applies == [True, False, False]


def test_every_imported_library_is_required():
    graph = grimp.build_graph(*PACKAGES, include_external_packages=True, cache_dir=None)
    # mlx comes with mlx-vlm, spaces with the platform, and matplotlib and libzim with extras.
    provided = {*PACKAGES, *sys.stdlib_module_names, "mlx", "mlx_vlm", "spaces", "matplotlib", "libzim"}
    provided |= {Requirement(line).name for line in FOR_A_GPU}
    homes = packages_distributions()
    imported = {module.partition(".")[0] for module in graph.modules} - provided
    assert {name for name in imported if not REQUIRED.keys() & map(canonicalize_name, homes[name])} == set()


def test_the_readme_opens_with_the_front_matter_of_a_gradio_space():
    space = yaml.safe_load(re.match(r"---\n(.*?)\n---\n", (ROOT / "README.md").read_text("utf-8"), re.S)[1])
    assert space["sdk"] == "gradio" and (ROOT / space["app_file"]).is_file()
    assert space["sdk_version"] in REQUIRED["gradio"].specifier
    assert space["python_version"] in Requirement("python" + PROJECT["requires-python"]).specifier
    assert len(space["short_description"]) <= 60


def test_the_wheel_holds_every_module_and_data_file(tmp_path):
    source = tmp_path / "source"
    for package in PACKAGES:
        shutil.copytree(ROOT / package, source / package, ignore=shutil.ignore_patterns("__pycache__", ".*"))
    expected = {path.relative_to(source).as_posix() for path in source.rglob("*") if path.is_file()}
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, source]
    subprocess.run(build, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert {name for name in wheel.namelist() if ".dist-info/" not in name} == expected


def refusal_of_make(folder, programs):
    for name, body in programs.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(f"#!/bin/sh\n{body}\n")
        (folder / name).chmod(0o755)
    command = ["make", "setup", f"PYTHON={folder / 'python'}", f"VENV={folder / 'venv'}"]
    path = {"PATH": f"{folder}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, env=path)
    assert done.returncode != 0
    return done.stderr


@pytest.mark.parametrize("minor", [9, 15])
def test_make_names_the_python_that_it_needs(tmp_path, minor):
    pretend = f'exec {sys.executable} -c "import platform, sys; sys.version_info = 3, {minor}, 0; $2"'
    python = f'[ "$1" = --version ] && echo Python 3.{minor}.0 || {pretend}'
    assert f"3.11 to 3.14, and found: Python 3.{minor}.0" in refusal_of_make(tmp_path, {"python": python})
    assert not (tmp_path / "venv").exists()
    assert "Delete that folder" in refusal_of_make(tmp_path, {"venv/bin/python": python, "venv/bin/pip": ""})


@pytest.mark.parametrize(
    ("cpu", "system", "fits"), [("x86_64", "15.1", False), ("arm64", "13.6", False), ("arm64", "14.0", True)]
)
def test_make_refuses_a_mac_that_has_no_wheels(tmp_path, cpu, system, fits):
    refusal = refusal_of_make(tmp_path, {"uname": f"echo Darwin {cpu}", "sw_vers": f"echo {system}"})
    assert ("needs Python" if fits else "Apple silicon, macOS 14 or newer") in refusal

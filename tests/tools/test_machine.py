"""A container's quota, on a host of 32 cores and 128 GiB."""

from types import SimpleNamespace

import pytest

from tools import machine

GIB = 2**30
FIRST_VERSION = "4:memory:/docker/a\n2:cpu,cpuacct:/docker/a\n0::/"


@pytest.mark.parametrize(
    ("groups", "files", "cores", "memory"),
    [
        ("", {}, 32, 128),
        ("0::/", {"cpu.max": "max 100000", "memory.max": "max"}, 32, 128),
        ("0::/", {"cpu.max": "200000 100000", "memory.max": 4 * GIB}, 2, 4),
        ("0::/pod/app", {"pod/app/cpu.max": "50000 100000", "pod/memory.max": 8 * GIB}, 1, 8),
        (FIRST_VERSION, {"cpu/cpu.cfs_quota_us": -1, "cpu/cpu.cfs_period_us": 100000}, 32, 128),
        (FIRST_VERSION, {"cpu/cpu.cfs_quota_us": 350000, "cpu/cpu.cfs_period_us": 100000}, 3, 128),
        (FIRST_VERSION, {"memory/memory.limit_in_bytes": 2 * GIB}, 32, 2),
    ],
)
def test_a_quota_is_respected(tmp_path, monkeypatch, groups, files, cores, memory):
    files = {"proc/self/cgroup": groups} | {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(str(text))
    monkeypatch.setattr(machine, "ROOT", tmp_path)
    monkeypatch.setattr("psutil.cpu_count", lambda logical: 32)
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(total=128 * GIB))
    monkeypatch.setattr("os.sched_getaffinity", lambda _: range(64), raising=False)
    assert (machine.usable_cores(), machine.usable_memory()) == (cores, memory * GIB)

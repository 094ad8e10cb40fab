"""The cores and the memory that this process may use. A container sees its whole host, but gets a quota."""

import ctypes
import os
import platform
from collections.abc import Iterator
from pathlib import Path

import psutil

ROOT = Path("/")


def usable_cores() -> int:
    limits: list[float] = [psutil.cpu_count(logical=False) or os.cpu_count() or 1]
    if hasattr(os, "sched_getaffinity"):
        limits.append(len(os.sched_getaffinity(0)))
    if "CPU_CORES" in os.environ and "SPACE_ID" in os.environ:
        limits.append(float(os.environ["CPU_CORES"]))
    for group in _control_groups("cpu"):
        share = _numbers(group, "cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us")
        if len(share) == 2:  # with no quota, there is only the period
            limits.append(share[0] / share[1])
    return max(1, int(min(limits)))


def usable_memory() -> int:
    """In bytes."""
    limits = [psutil.virtual_memory().total]
    for group in _control_groups("memory"):
        limits += _numbers(group, "memory.max", "memory.limit_in_bytes")
    return min(limits)


def release_memory() -> None:
    """glibc keeps the holes that tensors of many sizes leave, and a process would grow with each image."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL("libc.so.6").malloc_trim(0)


def _control_groups(controller: str) -> Iterator[Path]:
    """This process's group and those above it, in either version of Linux's cgroups."""
    for line in _text(ROOT / "proc/self/cgroup").splitlines():
        _, controllers, name = line.split(":", 2)
        if not controllers or controller in controllers.split(","):
            top, own = ROOT / "sys/fs/cgroup" / (controllers and controller), Path(name.lstrip("/"))
            yield from (top / group for group in (own, *own.parents))


def _numbers(group: Path, *files: str) -> list[int]:
    """No limit is written as "max" or as -1."""
    return [int(word) for file in files for word in _text(group / file).split() if word.isdecimal()]


def _text(file: Path) -> str:
    try:
        return file.read_text(encoding="utf-8", errors="replace")
    except OSError:
        return ""

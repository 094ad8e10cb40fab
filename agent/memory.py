"""Handing freed memory back to the system."""

import ctypes
import platform


def release_memory() -> None:
    """glibc keeps the holes that tensors of many sizes leave, and a process would grow with each image."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL("libc.so.6").malloc_trim(0)

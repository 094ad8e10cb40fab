"""Keeps visitors' files in a folder of their own, and no longer than the page says."""

import os
import shutil
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

_PREFIX = "fourlens-uploads-"


@contextmanager
def private_upload_folder() -> Iterator[Path]:
    """Gradio's default folder is shared with every Gradio app on the machine, and outlives them."""
    parent = Path(os.environ.get("GRADIO_TEMP_DIR") or tempfile.gettempdir())
    parent.mkdir(parents=True, exist_ok=True)
    for left in parent.glob(f"{_PREFIX}*"):  # by a server that was killed
        owner = left.name.removeprefix(_PREFIX).partition("-")[0]
        if owner.isdecimal() and not _is_another_process(int(owner)):
            shutil.rmtree(left, ignore_errors=True)
    folder = Path(tempfile.mkdtemp(prefix=f"{_PREFIX}{os.getpid()}-", dir=parent)).resolve()
    os.environ["GRADIO_TEMP_DIR"] = str(folder)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _is_another_process(pid: int) -> bool:
    """A restarted container gives its server the same number again."""
    try:
        return pid != os.getpid() and psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.Error as error:
        return not isinstance(error, psutil.NoSuchProcess)


@contextmanager
def sweeping(folder: Path, keep_seconds: float) -> Iterator[None]:
    """For the length of a `with` block, delete files by the time they are `keep_seconds` old."""
    own = frozenset(folder.rglob("*"))  # what the page put there before any visitor came
    every, stop = min(keep_seconds / 10, 30), threading.Event()

    def loop() -> None:
        while not stop.wait(every):
            sweep(folder, time.time() - keep_seconds + every, own)

    threading.Thread(target=loop, name="fourlens-sweep", daemon=True).start()
    try:
        yield
    finally:
        stop.set()


def sweep(folder: Path, older_than: float, spare: frozenset[Path] = frozenset()) -> None:
    for parent, folders, files in os.walk(folder, topdown=False):
        for path in (Path(parent, name) for name in files + folders):
            with suppress(OSError):  # gone already, or a folder that is still in use
                if path not in spare and path.lstat().st_mtime < older_than:
                    path.rmdir() if path.is_dir() else path.unlink()

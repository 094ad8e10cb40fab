"""Runs the small ONNX models so that they share the processor with the language model."""

import threading
from pathlib import Path
from typing import Any

from cachetools import cached


def session_options(threads: int) -> Any:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4
    options.intra_op_num_threads = threads
    return options


def run(path: Path, *inputs: Any, threads: int = 1) -> list[Any]:
    opened = session(path, threads)
    return opened.run(None, {slot.name: one for slot, one in zip(opened.get_inputs(), inputs, strict=True)})


@cached({}, condition=threading.Condition())
def session(path: Path, threads: int) -> Any:
    import onnxruntime

    options = session_options(threads)
    options.enable_cpu_mem_arena = False  # an arena keeps the largest page's memory for good
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return onnxruntime.InferenceSession(str(path), options, providers=["CPUExecutionProvider"])

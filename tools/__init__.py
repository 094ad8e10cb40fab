"""The tools that the acting paradigms call, and the page reading behind them."""

import os

# onnxruntime writes a device id and queues telemetry as it is imported, so no call into it is early enough.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

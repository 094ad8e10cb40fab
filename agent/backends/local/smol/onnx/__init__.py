"""SmolVLM in onnxruntime, which needs no torch. The graphs are built from the checkpoint as it loads."""

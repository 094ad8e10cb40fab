"""SmolVLM on a CPU in onnxruntime, with no torch. The graphs are built from the checkpoint as it loads."""

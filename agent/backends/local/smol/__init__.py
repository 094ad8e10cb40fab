"""SmolVLM on a CPU, tuned by hand: shared image and prefix, batched columns, int8 products."""

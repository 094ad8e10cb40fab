"""Any vision-language model on this machine: one backend, over a transformers or an MLX engine."""

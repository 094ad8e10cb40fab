"""Writes lessons in all four paradigms, and teaches them to the small model as one LoRA adapter."""

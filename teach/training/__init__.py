"""Trains one LoRA adapter for the small model on a file of drills, as fast as a CPU allows."""

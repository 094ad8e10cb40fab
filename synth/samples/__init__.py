"""Draws the pictures in sample_images: `python -m synth.samples`."""

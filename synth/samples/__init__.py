"""Draws the pictures in sample_images and writes their questions: `python -m synth.samples`."""

"""Synthetic pictures, their questions and answers, and recorded runs. `synth.samples` draws them."""

from pathlib import Path

FOLDER = Path(__file__).parent

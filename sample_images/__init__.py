"""Synthetic pictures, their questions and answers, and recorded runs. `evals.draw_samples` draws them."""

"""Scores the page reader alone, by calling `crop` with no model: `python -m evals.reader --help`."""

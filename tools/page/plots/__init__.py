"""Plots and charts: marks, lines and bars are measured against the numbers of their axis."""

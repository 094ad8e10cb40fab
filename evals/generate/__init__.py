"""Writes the folders of cases that `fourlens generate` gives."""

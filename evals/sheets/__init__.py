"""Seeded observation sheets with known values, and questions about them."""

from evals.sheets.write import SPLITS, write_cases

__all__ = ["SPLITS", "write_cases"]

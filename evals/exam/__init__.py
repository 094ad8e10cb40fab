"""The test split for a taught model: its own pages and wordings, and kinds that no lesson has."""

from evals.exam.write import write_exam

__all__ = ["write_exam"]

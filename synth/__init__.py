"""Draws pages whose values are known: the samples, and pages for teaching, evaluation and tests."""

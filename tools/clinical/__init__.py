"""Vital signs and the NEWS2 score, shared by the clinical tools."""

"""Guided steps: short, narrow decisions for a model that reads well and plans badly."""

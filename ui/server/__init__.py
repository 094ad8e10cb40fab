"""Visitors, limits and the API."""

"""A Run as HTML."""

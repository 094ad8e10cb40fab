"""Trains the small digit reader of tools/page/ocr/digits.py, and compares recognisers."""

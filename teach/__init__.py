"""Teaches the small model: questions as data, the drills that are written from them, and the trainer."""

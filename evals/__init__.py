"""Test questions, scoring, reports and the speed benchmark."""

"""What a question asks, worked out by code for the checks. No model sees it."""

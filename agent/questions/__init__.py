"""What a question asks, worked out by code for the flags. No model sees it."""

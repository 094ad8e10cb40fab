"""The text that the model is given."""

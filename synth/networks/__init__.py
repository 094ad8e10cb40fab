"""Trains the reader's two small networks, for digits and for a plot's marks, on pictures drawn for them."""

"""Trains the network that finds a plot's marks, on scraps of plots that are drawn for it."""

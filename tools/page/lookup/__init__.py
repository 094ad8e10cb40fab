"""From what a tool was asked to the cells that answer it."""

"""Whether an answer is right, and whether its boxes lie on the cells."""

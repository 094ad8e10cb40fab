"""Whether an answer is right, and whether its boxes lie on the cells."""

from tools.moved import names_in

__getattr__ = names_in("evals.scoring.rules")

"""The ways to run a model, behind one protocol."""

import os

# Torch reads this as it is imported. Its idle threads would spin, and crawl on shared cores.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")

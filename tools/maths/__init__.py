"""Numbers, units and arithmetic, shared by the calculating tools."""

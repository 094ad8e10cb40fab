"""Articles on this machine, which search and lookup read in place of Wikipedia."""

"""The speed benchmark: our comparisons, against the very same model requests with nothing reused."""

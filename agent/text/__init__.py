"""Reading numbers and claims in text, and keeping outside text plain."""

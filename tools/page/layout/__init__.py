"""From words to cells."""

"""From words to cells and plots."""

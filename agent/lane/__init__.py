"""What a paradigm works through. Start at lane.py."""

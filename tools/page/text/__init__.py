"""What printed words mean: times, units and names."""

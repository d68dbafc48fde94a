"""Score rows in batches, within a budget, and watch them for drift."""

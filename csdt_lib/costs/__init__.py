"""What each decision costs, row by row."""

"""A module for each criterion of the textbook trees. It is found by its name."""

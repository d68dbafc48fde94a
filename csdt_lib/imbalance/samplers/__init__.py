"""A module for each value of the setting `imbalance`. It is found by its name."""

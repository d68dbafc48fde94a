"""The textbook trees: tests with many branches, shared-out rows, pruning, and rule sets."""

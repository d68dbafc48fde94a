"""One module for each command. It imports what computes only when it runs, to start quickly."""

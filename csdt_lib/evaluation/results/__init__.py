"""Held-out results as plain data: no rows, and None wherever a figure is undefined."""

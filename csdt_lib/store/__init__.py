"""Runs on disk, their history, and which of them is live."""

"""Runs on disk, their history, and scoring with the live model."""

"""Resampling of a rare class, and the way back to the true base rate."""

"""Many trees or models that decide together."""

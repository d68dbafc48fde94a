"""The histogram grower behind every model."""

"""What a recipe saves on rows that it has not seen."""

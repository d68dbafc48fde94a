"""What a table must be like: infer it, store it and check it."""

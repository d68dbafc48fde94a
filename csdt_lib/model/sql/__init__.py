"""A model as one SELECT that decides as `predict` does."""

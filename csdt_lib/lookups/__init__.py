"""Growing and pruning trees whose columns have prices, and billing any model for them."""

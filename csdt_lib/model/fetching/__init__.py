"""Which values a row should fetch next, and what a model says until it has them."""

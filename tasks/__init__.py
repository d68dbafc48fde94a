"""One thin Prefect task for each stage, with its retries and its cache key."""

"""Every feature beside the fastest peer that does the same job. Run it with `python -m speed`."""

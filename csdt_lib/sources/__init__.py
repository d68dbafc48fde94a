"""Where rows come from: files, queries, late labels, and features of each card's past."""

"""The trees of the textbooks and the papers, by name."""

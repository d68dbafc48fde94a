"""Tables as users have them: reading, labels, private columns and writing."""

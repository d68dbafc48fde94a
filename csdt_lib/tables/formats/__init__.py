"""From the bytes of a file to blocks of rows, with a reader for each format."""

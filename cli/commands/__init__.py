"""One module for each command, named as it is. Its docstring is its line in `csdt --help`."""

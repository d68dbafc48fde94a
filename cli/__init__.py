"""The `csdt` command: arguments, progress, messages and exit codes."""

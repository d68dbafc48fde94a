"""The files that people fed to C5.0."""

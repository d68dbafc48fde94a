"""Rough-set reducts: fewer columns that tell the classes apart as well."""

"""The Model: what the names, types, constants and calls of a file mean."""
